#include "backend/cuda/kernels.cuh"
#include "backend/cuda/pool.cuh"
#include "backend/pool.hpp"

namespace tercet::impl::cuda {
namespace {

struct Pool final : PoolKernels {
  void max_pool(Launch& launch, const View& images, const View& values,
                const std::optional<View>& indices, const Tiling& tiling) const override {
    std::int32_t* narrow_indices = nullptr;
    std::int64_t* wide_indices = nullptr;
    if (indices && indices->dtype == DType::int32) narrow_indices = indices->data<std::int32_t>();
    if (indices && indices->dtype == DType::int64) wide_indices = indices->data<std::int64_t>();
    visit_dtype<kOrdered>(images.dtype, [&]<class T>() {
      pool<T, false>(launch, images, {values.data<T>(), narrow_indices, wide_indices}, tiling,
                     tiling);
    });
  }
};

}  // namespace

const PoolKernels& pool_kernels() { return instance<Pool>(); }

}  // namespace tercet::impl::cuda
