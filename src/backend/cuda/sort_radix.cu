// A long row becomes keys and positions, which CUB's radix sort orders by the bits that the dtype
// has. Two instantiations of it serve every dtype, both directions and either output.
#include <cub/device/device_radix_sort.cuh>

#include "backend/common/sort.hpp"
#include "backend/cuda/runtime.cuh"
#include "backend/cuda/sort.cuh"

namespace tercet::impl::cuda {
namespace {

constexpr int kElementsPerThread = 4;

template <class Word>
__global__ void __launch_bounds__(kThreads)
    make_pairs(const Word* __restrict__ x, KeyFor<Word>* __restrict__ keys,
               std::uint32_t* __restrict__ positions, Ordering ordering, std::int64_t length) {
#pragma unroll kElementsPerThread
  for (std::int64_t at = thread_number(); at < length; at += thread_total()) {
    keys[at] = sort_key(x[at], ordering);
    positions[at] = static_cast<std::uint32_t>(at);
  }
}

template <class Word>
__global__ void __launch_bounds__(kThreads)
    write_outputs(const Word* __restrict__ x, const KeyFor<Word>* __restrict__ keys,
                  const std::uint32_t* __restrict__ positions, Word* __restrict__ values,
                  std::int64_t* __restrict__ indices, Ordering ordering, std::int64_t kept) {
  for (std::int64_t at = thread_number(); at < kept; at += thread_total()) {
    const std::uint32_t position = positions[at];
    if (values != nullptr) {
      values[at] = recover_word(static_cast<Word>(keys[at]), x + position, ordering);
    }
    if (indices != nullptr) indices[at] = position;
  }
}

template <class T>
cub::DoubleBuffer<T> double_buffer(Launch& launch, std::int64_t length) {
  const View first = launch.scratch({length}, kDTypeOf<T>);
  const View second = launch.scratch({length}, kDTypeOf<T>);
  return {first.data<T>(), second.data<T>()};
}

template <class Word>
void sort_rows(Launch& launch, const SortViews& views, Ordering ordering) {
  const std::int64_t length = views.length(), kept = views.kept();
  auto keys = double_buffer<KeyFor<Word>>(launch, length);
  auto positions = double_buffer<std::uint32_t>(launch, length);
  std::size_t bytes = 0;
  const auto sort_pairs = [&](void* room) {
    const StreamQueue& queue = queue_of(launch);
    const DeviceScope scope(queue.device());
    check(cub::DeviceRadixSort::SortPairs(room, bytes, keys, positions, static_cast<int>(length), 0,
                                          static_cast<int>(8 * sizeof(Word)), queue.stream()));
  };
  sort_pairs(nullptr);  // Only sets `bytes`.
  const View room = launch.scratch({static_cast<std::int64_t>(bytes)}, DType::uint8);

  for (std::int64_t row = 0; row < views.rows(); ++row) {
    const View x = from_row(views.x, row);
    const View values = from_row(views.values, row), indices = from_row(views.indices, row);
    run(launch, grid_for(divide_up(length, kElementsPerThread)), make_pairs<Word>, x.data<Word>(),
        keys.Current(), positions.Current(), ordering, length);
    sort_pairs(room.data<void>());
    run(launch, grid_for(divide_up(kept, kElementsPerThread)), write_outputs<Word>, x.data<Word>(),
        keys.Current(), positions.Current(), values.data<Word>(), indices.data<std::int64_t>(),
        ordering, kept);
  }
}

}  // namespace

void radix_sort(Launch& launch, const SortViews& views, Ordering ordering) {
  visit_sorted_word(views.x.dtype, [&]<class Word>() { sort_rows<Word>(launch, views, ordering); });
}

}  // namespace tercet::impl::cuda
