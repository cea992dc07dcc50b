// A vectorised quicksort of unsigned keys, which ends in a bitonic network. Highway 1.0 has one,
// but it makes a system call for each run, however short.
#if defined(TERCET_CPU_SORT_QUICKSORT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_SORT_QUICKSORT_INL
#undef TERCET_CPU_SORT_QUICKSORT_INL
#else
#define TERCET_CPU_SORT_QUICKSORT_INL
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <vector>

#include "backend/cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

inline constexpr int kNetworkVectors = 32;

// Orders each lane with the one whose number differs in `bits`.
template <unsigned bits, class Key>
HWY_INLINE Vector<Key> order_lanes(Vector<Key> keys, Vector<Key> lanes) {
  const auto partners = hn::IndicesFromVec(Tag<Key>(), lanes ^ splat<Key>(bits));
  const Vector<Key> others = hn::TableLookupLanes(keys, partners);
  const auto is_later = hn::TestBit(lanes, splat<Key>(std::bit_floor(bits)));
  return hn::IfThenElse(is_later, hn::Max(keys, others), hn::Min(keys, others));
}

// Sorts each group of `size` lanes, if it is bitonic.
template <int size, class Key>
HWY_INLINE Vector<Key> merge_lanes(Vector<Key> keys, Vector<Key> lanes) {
  if constexpr (size > 1) {
    keys = merge_lanes<size / 2, Key>(order_lanes<size / 2, Key>(keys, lanes), lanes);
  }
  return keys;
}

template <int size, class Key>
HWY_INLINE Vector<Key> sort_lanes(Vector<Key> keys, Vector<Key> lanes) {
  if constexpr (size > 1) {
    keys = order_lanes<size - 1, Key>(sort_lanes<size / 2, Key>(keys, lanes), lanes);
    keys = merge_lanes<size / 2, Key>(keys, lanes);
  }
  return keys;
}

// Every comparison puts the lesser key first, so those with vectors past the end can be left out.
template <class Key>
HWY_NOINLINE void sort_by_network(Key* keys, int count) {
  constexpr int kWidth = kLanes<Key>;
  const Tag<Key> tag;
  const Vector<Key> lanes = hn::Iota(tag, 0);
  std::array<Vector<Key>, kNetworkVectors> vectors;
  int used = 0;
  for_each_vector<kWidth>(0, count, [&](int at, int real) {
    const auto is_padding = hn::Not(hn::FirstN(tag, real));
    const Vector<Key> padded = load_first(tag, keys + at, real) | hn::VecFromMask(tag, is_padding);
    vectors[used++] = sort_lanes<kWidth, Key>(padded, lanes);
  });
  const auto order = [&](int earlier, int later, Vector<Key> second) {
    const Vector<Key> first = vectors[earlier];
    vectors[earlier] = hn::Min(first, second);
    vectors[later] = hn::Max(first, second);
  };
  for (int run = 1; run < used; run *= 2) {
    for (int at = run; at < used; at = (at + 1) | run) {
      order(at ^ (2 * run - 1), at, hn::Reverse(tag, vectors[at]));
    }
    for (int gap = run / 2; gap > 0; gap /= 2) {
      for (int at = gap; at < used; at = (at + 1) | gap) order(at - gap, at, vectors[at]);
    }
    for (int at = 0; at < used; ++at) vectors[at] = merge_lanes<kWidth, Key>(vectors[at], lanes);
  }
  for_each_vector<kWidth>(
      0, count, [&](int at, int real) { store_first(vectors[at / kWidth], tag, keys + at, real); });
}

// For each mask of up to eight lanes, the numbers of those that it has and then of the others, in
// four bits each. Highway's Compress has such tables too, but GCC builds them anew on every call.
inline constexpr auto kPartitions = [] {
  std::array<std::uint32_t, 256> table{};
  for (std::uint32_t mask = 0; mask < table.size(); ++mask) {
    int chosen = 0, other = std::popcount(mask);
    for (std::uint32_t lane = 0; lane < 8; ++lane) {
      table[mask] |= lane << 4 * ((mask >> lane & 1) != 0 ? chosen++ : other++);
    }
  }
  return table;
}();

// Writes the chosen lanes from `front` on and the others up to `back`. A whole vector may be
// overwritten at either place.
template <class Key>
HWY_INLINE void store_apart(Vector<Key> keys, hn::Mask<Tag<Key>> is_chosen, Vector<Key> lanes,
                            Key* front, Key* back) {
  const Tag<Key> tag;
  if constexpr (kLanes<Key> > 8) {
    const auto is_other = hn::Not(is_chosen);
    store(hn::Compress(keys, is_chosen), front);
    hn::CompressBlendedStore(keys, is_other, tag, back - hn::CountTrue(tag, is_other));
  } else {
    std::array<std::uint8_t, 8> mask;
    hn::StoreMaskBits(tag, is_chosen, mask.data());
    const Vector<Key> order = splat<Key>(kPartitions[mask[0]]) >> hn::ShiftLeft<2>(lanes);
    keys = hn::TableLookupLanes(keys, hn::IndicesFromVec(tag, order & splat<Key>(7)));
    store(keys, front);
    store(keys, back - kLanes<Key>);
  }
}

// Moves the keys that are less than the pivot to the front, and counts them. Both ends are set
// aside first, and reading goes on at the end with less room, so that whole vectors can be written
// there.
template <class Key>
HWY_NOINLINE int partition_keys(Key* keys, int count, Key pivot) {
  constexpr int kWidth = kLanes<Key>, kVectors = 4, kStride = kVectors * kWidth;
  if (count < 2 * kStride) {
    const auto is_less = [pivot](Key key) { return key < pivot; };
    return static_cast<int>(std::partition(keys, keys + count, is_less) - keys);
  }
  const Tag<Key> tag;
  const Vector<Key> lanes = hn::Iota(tag, 0);
  Key* front = keys;
  Key* back = keys + count;
  const auto place = [&](Vector<Key> vector) {
    const auto is_less = vector < splat(pivot);
    const int less = static_cast<int>(hn::CountTrue(tag, is_less));
    store_apart(vector, is_less, lanes, front, back);
    front += less;
    back -= kWidth - less;
  };

  std::array<Key, 3 * kStride> aside;
  int waiting = 2 * kStride + count % kStride;
  const Key* unread = keys + kStride;
  const Key* unread_end = back - (waiting - kStride);
  std::copy_n(keys + count - 2 * kStride, 2 * kStride, aside.data() + kStride);
  std::copy_n(keys, kStride, aside.data() + (aside.size() - waiting));
  while (unread < unread_end) {
    const bool reads_front = unread - front <= back - unread_end;
    const Key* from = reads_front ? unread : unread_end - kStride;
    unread += reads_front ? kStride : 0;
    unread_end -= reads_front ? 0 : kStride;
    std::array<Vector<Key>, kVectors> vectors;
    for (int i = 0; i < kVectors; ++i) vectors[i] = load(from + i * kWidth);
    for (int i = 0; i < kVectors; ++i) place(vectors[i]);
  }
  for (; waiting % kWidth != 0; --waiting) {
    const Key key = aside[aside.size() - waiting];
    const int less = key < pivot ? 1 : 0;
    *front = back[-1] = key;
    front += less;
    back -= 1 - less;
  }
  for (; waiting > 0; waiting -= kWidth) place(load(&aside[aside.size() - waiting]));
  return static_cast<int>(front - keys);
}

// Steps by the golden ratio, which falls in step with no period of the data.
inline int sampled_place(std::uint32_t number, int count) {
  const std::uint32_t fraction = (number + 1) * 0x9E3779B9;
  return static_cast<int>(std::uint64_t{fraction} * count >> 32);
}

// A heap sort takes over where pivots have been bad for too many levels.
template <class Key>
// NOLINTNEXTLINE(misc-no-recursion): `levels` bounds the depth.
void quicksort(Key* keys, int count, int levels) {
  while (count > kNetworkVectors * kLanes<Key>) {
    if (--levels < 0) return std::partial_sort(keys, keys + count, keys + count);
    std::array<Key, 16> sample;
    for (unsigned at = 0; at < sample.size(); ++at) sample[at] = keys[sampled_place(at, count)];
    sort_by_network(sample.data(), sample.size());
    const Key pivot = sample[sample.size() / 2];
    int done = partition_keys(keys, count, pivot);
    if (done > 0) {
      quicksort(keys, done, levels);
    } else {
      // The pivot is the least key, and its copies need only be moved to the front.
      if (pivot == std::numeric_limits<Key>::max()) return;
      done = partition_keys<Key>(keys, count, pivot + 1);
    }
    keys += done;
    count -= done;
  }
  sort_by_network(keys, count);
}

// Many bytes are counted instead. Other narrow keys are widened, for want of a fast Compress.
template <class Key>
HWY_NOINLINE void sort_keys(Key* keys, int count) {
  if (std::is_sorted(keys, keys + count)) return;
  const int levels = 2 * std::bit_width<unsigned>(count);
  if constexpr (sizeof(Key) >= 4) {
    quicksort(keys, count, levels);
  } else if (sizeof(Key) == 1 && count > 1024) {
    std::array<int, 256> copies{};
    for (int at = 0; at < count; ++at) ++copies[keys[at]];
    for (int key = 0; key < 256; ++key) keys = std::fill_n(keys, copies[key], key);
  } else {
    std::vector<std::uint32_t> wide(keys, keys + count);
    quicksort(wide.data(), count, levels);
    std::copy_n(wide.data(), count, keys);
  }
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
