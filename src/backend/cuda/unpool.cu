// Unpooling first lets each value claim its pixel with an integer maximum, so that the last wins in
// any order, and then gathers. Of a run of equal indices only the last makes a claim.
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/pool.cuh"
#include "backend/unpool.hpp"

namespace tercet::impl::cuda {
namespace {

// An owner is one more than the place of a value in its plane.
template <class Index>
__global__ void __launch_bounds__(kThreads)
    claim_pixels(const Index* __restrict__ indices, int* owners, Divider by_values,
                 std::int64_t pixels, std::int64_t threads) {
  for (std::int64_t at = thread_number(); at < threads; at += thread_total()) {
    const Division place = divide(at, by_values);
    const Index index = indices[at];
    const bool is_last = place.remainder + 1 == by_values.divisor || indices[at + 1] != index;
    if (is_last && index >= 0 && index < pixels) {
      atomicMax(owners + place.quotient * pixels + index, static_cast<int>(place.remainder) + 1);
    }
  }
}

template <class Word>
__global__ void __launch_bounds__(kThreads)
    fetch_values(const Word* __restrict__ values, const int* __restrict__ owners,
                 Word* __restrict__ images, Divider by_pixels, std::int64_t count,
                 std::int64_t threads) {
  for (std::int64_t at = thread_number(); at < threads; at += thread_total()) {
    const int owner = owners[at];
    images[at] = owner > 0 ? values[divide(at, by_pixels).quotient * count + owner - 1] : Word{};
  }
}

struct Unpool final : UnpoolKernels {
  void max_pool_backward(Launch& launch, const View& grads, const View& indices, const View& images,
                         const Tiling& tiling) const override {
    visit_dtype<kReal>(grads.dtype, [&]<class T>() {
      if (indices.dtype == DType::int32) {
        spread<T, false>(launch, grads, indices.data<std::int32_t>(), images, tiling, tiling);
      } else {
        spread<T, false>(launch, grads, indices.data<std::int64_t>(), images, tiling, tiling);
      }
    });
  }

  void max_unpool(Launch& launch, const View& values, const View& indices,
                  const View& images) const override {
    const std::int64_t planes = images.shape[0];
    const std::int64_t count = values.size() / planes, pixels = images.size() / planes;
    const std::int64_t batch = std::min<std::int64_t>(unpooled_planes_at_once(pixels), planes);
    const View owners = launch.scratch({batch, pixels}, DType::int32);
    for (std::int64_t first = 0; first < planes; first += batch) {
      const std::int64_t taken = std::min(batch, planes - first);
      const auto claim = [&]<class Index>(const Index* all) {
        run(launch, grid_for(taken * count), claim_pixels<Index>, all + first * count,
            owners.data<int>(), divider_of(count), pixels, taken * count);
      };
      launch.queue().fill_zero(owners);
      if (indices.dtype == DType::int32) {
        claim(indices.data<std::int32_t>());
      } else {
        claim(indices.data<std::int64_t>());
      }
      visit_word(values.dtype, [&]<class Word>() {
        run(launch, grid_for(taken * pixels), fetch_values<Word>,
            values.data<Word>() + first * count, owners.data<int>(),
            images.data<Word>() + first * pixels, divider_of(pixels), count, taken * pixels);
      });
    }
  }
};

}  // namespace

const UnpoolKernels& unpool_kernels() { return instance<Unpool>(); }

}  // namespace tercet::impl::cuda
