// Sorting one run of unsigned keys on several threads. They deal the keys into buckets, between
// splitters drawn from a sample, and then sort a bucket each.
#if defined(TERCET_CPU_SORT_BUCKETS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_SORT_BUCKETS_INL
#undef TERCET_CPU_SORT_BUCKETS_INL
#else
#define TERCET_CPU_SORT_BUCKETS_INL
#endif

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "backend/cpu/parallel.hpp"
#include "backend/cpu/sort/quicksort-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

// What parallel_for is told that sorting costs for each element.
inline constexpr std::int64_t kSortCost = 32;

// So many keys stay in the first cache.
inline constexpr int kBlockOfKeys = 1024;

// A key's bucket is the number of splitters that it exceeds.
template <class Key>
std::vector<Key> choose_splitters(const Key* keys, int count, int buckets, Key minor_bits) {
  constexpr int kSamplesPerBucket = 256;
  std::vector<Key> sample(buckets * kSamplesPerBucket);
  draw_sample<Key>(keys, count, sample);
  sort_keys(sample.data(), static_cast<int>(sample.size()));
  std::vector<Key> splitters(buckets - 1);
  for (int at = 1; at < buckets; ++at)
    splitters[at - 1] = sample[at * kSamplesPerBucket] | minor_bits;
  return splitters;
}

template <class Key>
void count_buckets(const Key* keys, int count, const std::vector<Key>& splitters,
                   std::span<int> sizes) {
  for (int first = 0; first < count; first += kBlockOfKeys) {
    const int block = std::min(kBlockOfKeys, count - first);
    int rest = block;
    for (std::size_t bucket = 0; bucket < splitters.size(); ++bucket) {
      const Vector<Key> splitter = splat(splitters[bucket]);
      int above = 0;
      for_each_vector<kLanes<Key>>(first, first + block, [&](int at, int lanes) {
        above += hn::CountTrue(Tag<Key>(), load_first(Tag<Key>(), keys + at, lanes) > splitter);
      });
      sizes[bucket] += rest - above;
      rest = above;
    }
    sizes[splitters.size()] += rest;
  }
}

template <class Key>
void fill_buckets(const Key* keys, int count, const std::vector<Key>& splitters,
                  std::span<int> cursors, Key* dealt) {
  std::array<Key, kBlockOfKeys> buckets;
  for (int first = 0; first < count; first += kBlockOfKeys) {
    const int block = std::min(kBlockOfKeys, count - first);
    for_each_vector<kLanes<Key>>(0, block, [&](int at, int lanes) {
      const Vector<Key> key = load_first(Tag<Key>(), keys + first + at, lanes);
      Vector<Key> bucket = hn::Zero(Tag<Key>());
      for (const Key splitter : splitters) {
        bucket = bucket - hn::VecFromMask(Tag<Key>(), key > splat(splitter));
      }
      store(bucket, buckets.data() + at);
    });
    for (int at = 0; at < block; ++at) dealt[cursors[buckets[at]]++] = keys[first + at];
  }
}

// Returns the bounds of the buckets. Keys that differ only in `minor_bits` share one.
template <class Key>
std::vector<int> deal_keys(const Key* keys, int count, Key minor_bits, Key* dealt) {
  constexpr int kMostBuckets = 128;
  const int buckets = std::min(2 * thread_count(), kMostBuckets);
  const std::vector<Key> splitters = choose_splitters(keys, count, buckets, minor_bits);

  // The input is cut into as many parts, and each part fills its own stretch of every bucket.
  std::vector<std::array<int, kMostBuckets>> cursors(buckets);
  const auto for_each_part = [&](const auto& body) {
    parallel_for(buckets, count / buckets * kSortCost, [&](auto begin, auto end) {
      for (std::int64_t part = begin; part < end; ++part) {
        const std::int64_t first = part * count / buckets, last = (part + 1) * count / buckets;
        body(keys + first, static_cast<int>(last - first), cursors[part]);
      }
    });
  };
  for_each_part([&](const Key* part, int size, std::span<int> sizes) {
    count_buckets(part, size, splitters, sizes);
  });
  std::vector<int> bounds(buckets + 1);
  for (int bucket = 0, total = 0; bucket < buckets; ++bucket) {
    for (auto& part : cursors) total += std::exchange(part[bucket], total);
    bounds[bucket + 1] = total;
  }
  for_each_part([&](const Key* part, int size, std::span<int> starts) {
    fill_buckets(part, size, splitters, starts, dealt);
  });
  return bounds;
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
  parallel_for(count, 2 * sizeof(Key), [&](auto begin, auto end) { make(begin, end, spare); });
  const std::vector<int> bounds = deal_keys(spare, count, minor_bits, sorted);
  const std::int64_t buckets = std::ssize(bounds) - 1;
  parallel_for(buckets, count / buckets * kSortCost, [&](auto begin, auto end) {
    for (auto bucket = begin; bucket < end; ++bucket) complete(bounds[bucket], bounds[bucket + 1]);
  });
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
