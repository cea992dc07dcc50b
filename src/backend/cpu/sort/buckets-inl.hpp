// Sorting one run of unsigned keys on several threads. Each splits parts of the run into buckets,
// between splitters drawn from a sample. Each then collects buckets from all parts, and sorts them.
#if defined(TERCET_CPU_SORT_BUCKETS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_SORT_BUCKETS_INL
#undef TERCET_CPU_SORT_BUCKETS_INL
#else
#define TERCET_CPU_SORT_BUCKETS_INL
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "backend/cpu/parallel.hpp"
#include "backend/cpu/sort/quicksort-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

// What parallel_for is told that sorting costs for each element.
inline constexpr std::int64_t kSortCost = 32;

// So many keys stay in the first cache.
inline constexpr int kBlockOfKeys = 1024;

// A part of this size stays in the second cache.
inline constexpr int kCachedBytes = 256 << 10;

// Narrow keys are widened to be partitioned, as they are to be sorted.
template <class Key>
using WideKey = std::conditional_t<sizeof(Key) < 4, std::uint32_t, Key>;

// A key's bucket is the number of splitters that do not exceed it. Keys that differ only in
// `minor_bits` share one.
template <class Key, class Make>
std::vector<WideKey<Key>> choose_splitters(int count, int buckets, Key minor_bits, Key* spare,
                                           const Make& make) {
  constexpr int kSamplesPerBucket = 32;
  std::vector<WideKey<Key>> sample(buckets * kSamplesPerBucket);
  for (int number = 0; number < std::ssize(sample); ++number) {
    const int at = sampled_place(number, count);
    make(at, at + 1, spare);
    sample[number] = spare[at];
  }
  sort_keys(sample.data(), static_cast<int>(sample.size()));
  std::vector<WideKey<Key>> splitters(buckets - 1);
  for (int at = 1; at < buckets; ++at) {
    splitters[at - 1] = sample[at * kSamplesPerBucket] & ~minor_bits;
  }
  return splitters;
}

// Puts the keys in the order of their buckets, whose number is a power of two, and finds the
// bounds of those. This is the work that a quicksort would begin with.
template <class Key>
void split_keys(Key* keys, int count, const std::vector<WideKey<Key>>& splitters, int* bounds) {
  if constexpr (sizeof(Key) < sizeof(WideKey<Key>)) {
    std::vector<WideKey<Key>> wide(keys, keys + count);
    split_keys(wide.data(), count, splitters, bounds);
    std::copy_n(wide.data(), count, keys);
  } else {
    const int buckets = static_cast<int>(splitters.size()) + 1;
    bounds[0] = 0;
    bounds[buckets] = count;
    for (int step = buckets / 2; step > 0; step /= 2) {
      for (int middle = step; middle < buckets; middle += 2 * step) {
        const int begin = bounds[middle - step], end = bounds[middle + step];
        bounds[middle] = begin + partition_keys(keys + begin, end - begin, splitters[middle - 1]);
      }
    }
  }
}

// make(begin, end, keys) sets a range of the keys, and finish(begin, end) is told of each range of
// `sorted` that is final. With `spare` room for the keys, all threads take part.
template <class Key, class Make, class Finish>
void sort_run(int count, Key* sorted, Key* spare, Key minor_bits, const Make& make,
              const Finish& finish) {
  const auto complete = [&](int begin, int end) {
    sort_keys(sorted + begin, end - begin);
    finish(begin, end);
  };
  if (spare == nullptr) {
    make(0, count, sorted);
    return complete(0, count);
  }

  constexpr int kMostBuckets = 128;
  const int threads = thread_count();
  const int parts = std::max<int>(count / (kCachedBytes / sizeof(WideKey<Key>)), threads);
  // Several buckets for each thread even out their sizes.
  const int buckets = static_cast<int>(
      std::bit_floor<unsigned>(std::min({8 * threads, count / kBlockOfKeys, kMostBuckets})));
  const auto splitters = choose_splitters(count, buckets, minor_bits, spare, make);
  const auto start_of = [=](std::int64_t part) { return static_cast<int>(part * count / parts); };
  std::vector<std::array<int, kMostBuckets + 1>> bounds(parts);
  parallel_for(parts, count / parts * kSortCost, [&](auto begin, auto end) {
    for (auto part = begin; part < end; ++part) {
      const int first = start_of(part), last = start_of(part + 1);
      make(first, last, spare);
      split_keys(spare + first, last - first, splitters, bounds[part].data());
    }
  });
  parallel_for(buckets, count / buckets * kSortCost, [&](auto begin, auto end) {
    for (auto bucket = begin; bucket < end; ++bucket) {
      int first = 0;
      for (const auto& part : bounds) first += part[bucket];
      Key* to = sorted + first;
      for (int part = 0; part < parts; ++part) {
        const Key* keys = spare + start_of(part);
        to = std::copy(keys + bounds[part][bucket], keys + bounds[part][bucket + 1], to);
      }
      complete(first, static_cast<int>(to - sorted));
    }
  });
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
