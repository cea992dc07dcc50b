#include "backend/unpool.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/pool.hpp"
#include "backend/opencl/run.hpp"
#include "backend/portable/pool_plan.h"

namespace tercet::impl::opencl {

extern const char* const kUnpoolSource;

namespace {

View from_plane(View planes, std::int64_t first) {
  planes.offset += first * planes.shape[1] * planes.shape[2];
  return planes;
}

struct Unpool final : UnpoolKernels {
  void max_pool_backward(Launch& launch, const View& grads, const View& indices, const View& images,
                         const Tiling& tiling) const override {
    spread(launch, grads, &indices, images, tiling, tiling);
  }

  void max_unpool(Launch& launch, const View& values, const View& indices,
                  const View& images) const override {
    const Program program{kUnpoolSource,
                          define_word("Word", values.dtype) +
                              define("INDEX", integer_as_wide_as(indices.dtype, true))};
    const std::int64_t planes = images.shape[0];
    const std::int64_t count = values.size() / planes, pixels = images.size() / planes;
    const std::int64_t batch = std::min<std::int64_t>(unpooled_planes_at_once(pixels), planes);
    const View owners = launch.scratch({batch, pixels}, DType::int32);
    for (std::int64_t first = 0; first < planes; first += batch) {
      const std::int64_t taken = std::min(batch, planes - first);
      launch.queue().fill_zero(owners);
      run(launch, program, "claim_pixels", Items{taken * count}, from_plane(indices, first), owners,
          divider_of(count), pixels, taken * count);
      run(launch, program, "fetch_values", Items{taken * pixels}, from_plane(values, first), owners,
          from_plane(images, first), divider_of(pixels), count, taken * pixels);
    }
  }
};

}  // namespace

const UnpoolKernels& unpool_kernels() { return instance<Unpool>(); }

}  // namespace tercet::impl::opencl
