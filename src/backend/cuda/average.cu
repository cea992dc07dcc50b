#include "backend/average.hpp"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/pool.cuh"

namespace tercet::impl::cuda {
namespace {

struct Average final : AverageKernels {
  void average_pool(Launch& launch, const View& images, const View& means, const Tiling& tiling,
                    const Tiling& counted) const override {
    visit_pixel(images.dtype, [&]<class T>() {
      pool<T, true>(launch, images, {means.data<T>(), nullptr, nullptr}, tiling, counted);
    });
  }

  void average_pool_backward(Launch& launch, const View& grads, const View& images,
                             const Tiling& tiling, const Tiling& counted) const override {
    visit_dtype<kReal>(grads.dtype, [&]<class T>() {
      spread<T, true, std::int32_t>(launch, grads, nullptr, images, tiling, counted);
    });
  }
};

}  // namespace

const AverageKernels& average_kernels() { return instance<Average>(); }

}  // namespace tercet::impl::cuda
