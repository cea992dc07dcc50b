#include "backend/average.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/pool.hpp"

namespace tercet::impl::opencl {
namespace {

struct Average final : AverageKernels {
  void average_pool(Launch& launch, const View& images, const View& means, const Tiling& tiling,
                    const Tiling& counted) const override {
    pool(launch, images, means, std::nullopt, tiling, &counted);
  }

  void average_pool_backward(Launch& launch, const View& grads, const View& images,
                             const Tiling& tiling, const Tiling& counted) const override {
    spread(launch, grads, nullptr, images, tiling, counted);
  }
};

}  // namespace

const AverageKernels& average_kernels() { return instance<Average>(); }

}  // namespace tercet::impl::opencl
