// Stable sorts of rows. In a short row each lane counts the elements that go before its own. Longer
// rows become unsigned keys, among which stability means nothing: either a key holds its element's
// position, or it turns back into the element.
#if defined(TERCET_CPU_SORT_ROWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_SORT_ROWS_INL
#undef TERCET_CPU_SORT_ROWS_INL
#else
#define TERCET_CPU_SORT_ROWS_INL
#endif

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <limits>
#include <mutex>
#include <vector>

#include "backend/cpu/sort/buckets-inl.hpp"
#include "backend/sort.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

inline constexpr int kLongestShortRow = 8;

// From here on, a row is worth sharing among threads.
inline constexpr int kShortestSharedRow = 1 << 15;

template <class Word>
struct Row {
  Row(const SortViews& views, std::int64_t row)
      : length(static_cast<int>(views.length())),
        kept(static_cast<int>(views.kept())),
        x(views.x.data<Word>() + row * length),
        values(views.values ? views.values->data<Word>() + row * kept : nullptr),
        indices(views.indices ? views.indices->data<std::int64_t>() + row * kept : nullptr) {}

  void advance() {
    x += length;
    if (values != nullptr) values += kept;
    if (indices != nullptr) indices += kept;
  }

  int length, kept;
  const Word* x;
  Word* values;
  std::int64_t* indices;
};

// Returns whether every key turns back into its element.
template <class Word>
HWY_NOINLINE bool make_keys(const Word* x, int count, Ordering ordering, Word* HWY_RESTRICT keys) {
  Word lost_bits = 0;
  for (int at = 0; at < count; ++at) {
    keys[at] = sort_key(x[at], ordering);
    lost_bits |= word_of_key(keys[at], ordering) ^ x[at];
  }
  return lost_bits == 0;
}

template <class Word>
HWY_NOINLINE void unmake_keys(Word* keys, int count, Ordering ordering) {
  for (int at = 0; at < count; ++at) keys[at] = word_of_key(keys[at], ordering);
}

// `keys` may be read for a vector past the row.
template <class Word>
HWY_INLINE void sort_short_row(const Row<Word>& row, const Word* keys, Vector<Word> lane_numbers) {
  std::array<Word, kLongestShortRow + kLanes<Word>> ranks;
  for (int first = 0; first < row.length; first += kLanes<Word>) {
    const Vector<Word> own = load(keys + first), positions = lane_numbers + splat<Word>(first);
    Vector<Word> rank = hn::Zero(Tag<Word>()), position = rank;
    for (int other = 0; other < row.length; ++other, position = position + splat<Word>(1)) {
      const Vector<Word> key = splat(keys[other]);
      const auto goes_before = hn::Or(key < own, hn::And(key == own, position < positions));
      rank = rank - hn::VecFromMask(Tag<Word>(), goes_before);
    }
    store(rank, ranks.data() + first);
  }
  std::array<int, kLongestShortRow> order;
  for (int at = 0; at < row.length; ++at) order[ranks[at]] = at;
  if (row.indices != nullptr) std::copy_n(order.data(), row.kept, row.indices);
  if (row.values == nullptr) return;
  for (int at = 0; at < row.kept; ++at) row.values[at] = row.x[order[at]];
}

template <class Word>
void sort_short_rows(Row<Word> row, std::int64_t rows, Ordering ordering) {
  const Vector<Word> lane_numbers = count_from<Word>(0);
  std::array<Word, kBlockOfKeys + kLanes<Word>> keys{};
  const std::int64_t block = kBlockOfKeys / row.length;
  for (; rows > 0; rows -= block) {
    const int count = static_cast<int>(std::min(rows, block)) * row.length;
    make_keys(row.x, count, ordering, keys.data());
    for (int at = 0; at < count; at += row.length, row.advance()) {
      sort_short_row(row, keys.data() + at, lane_numbers);
    }
  }
}

// Writes the row's own zeros and NaNs, in their order, over those that came back from keys.
template <class Word>
void restore_zeros_and_nans(const Row<Word>& row, Ordering ordering) {
  constexpr Word kMagnitude = std::numeric_limits<Word>::max() >> 1;
  const auto find_first = [&](Word word) {
    return std::partition_point(row.values, row.values + row.length, [&](Word value) {
      return sort_key(value, ordering) < sort_key(word, ordering);
    });
  };
  Word* zeros = find_first(0);
  Word* nans = find_first(kMagnitude);
  for (int at = 0; at < row.length; ++at) {
    const Word magnitude = row.x[at] & kMagnitude;
    if (magnitude == 0) *zeros++ = row.x[at];
    if (magnitude > ordering.infinity) *nans++ = row.x[at];
  }
}

template <class Word>
void sort_values(const Row<Word>& row, Ordering ordering, Word* spare) {
  std::atomic<bool> has_lost_bits = false;
  const auto make = [&](int begin, int end, Word* keys) {
    if (!make_keys(row.x + begin, end - begin, ordering, keys + begin)) has_lost_bits = true;
  };
  const auto finish = [&](int begin, int end) {
    unmake_keys(row.values + begin, end - begin, ordering);
  };
  sort_run(row.length, row.values, spare, Word{0}, make, finish);
  if (has_lost_bits) restore_zeros_and_nans(row, ordering);
}

// An entry is a key above a position, in 64 bits. The widest keys count from the least of their
// row, and lose their last bits if they still do not fit.
struct Packing {
  Ordering ordering;
  int position_bits;
  int dropped_bits = 0;
  std::uint64_t least_key = 0;

  std::uint64_t position_mask() const { return (std::uint64_t{1} << position_bits) - 1; }

  template <class Word>
  HWY_INLINE std::uint64_t entry(const Word* x, std::uint64_t position) const {
    return (sort_key(x[position], ordering) - least_key) >> dropped_bits << position_bits |
           position;
  }
};

template <class Word>
Packing choose_packing(const Row<Word>& row, Ordering ordering) {
  Packing packing{ordering, static_cast<int>(std::bit_width<unsigned>(row.length - 1))};
  if constexpr (sizeof(Word) == 8) {
    Word least_key = ~Word{0}, greatest_key = 0;
    std::mutex mutex;
    parallel_for(row.length, sizeof(Word), [&, ordering](auto begin, auto end) {
      Word low = ~Word{0}, high = 0;
      for (auto at = begin; at < end; ++at) {
        const Word key = sort_key(row.x[at], ordering);
        low = std::min(low, key);
        high = std::max(high, key);
      }
      const std::scoped_lock lock(mutex);
      least_key = std::min(least_key, low);
      greatest_key = std::max(greatest_key, high);
    });
    const int free_bits = std::countl_zero(greatest_key - least_key);
    packing.dropped_bits = std::max(packing.position_bits - free_bits, 0);
    packing.least_key = least_key;
  }
  return packing;
}

template <class Word>
HWY_NOINLINE void make_entries(const Word* x, std::int64_t begin, std::int64_t end, Packing packing,
                               std::uint64_t* HWY_RESTRICT entries) {
  for (std::int64_t at = begin; at < end; ++at) entries[at] = packing.entry(x, at);
}

// Entries that tie are packed again with the last bits of their keys, which push out the first.
template <class Word>
void settle_ties(const Word* x, Packing packing, std::uint64_t* entries, int count) {
  packing.dropped_bits = 0;
  const std::uint64_t mask = packing.position_mask();
  for (int begin = 0, end = 1; begin < count; begin = end++) {
    while (end < count && (entries[begin] ^ entries[end]) <= mask) ++end;
    if (end - begin == 1) continue;
    for (int at = begin; at < end; ++at) entries[at] = packing.entry(x, entries[at] & mask);
    sort_keys(entries + begin, end - begin);
  }
}

// `entries` is room for the whole row, and may be its indices.
template <class Word>
void sort_indices(const Row<Word>& row, Ordering ordering, std::uint64_t* entries,
                  std::uint64_t* spare) {
  const Packing packing = choose_packing(row, ordering);
  const std::uint64_t mask = packing.position_mask();
  const auto make = [&](int begin, int end, std::uint64_t* to) {
    make_entries(row.x, begin, end, packing, to);
  };
  const auto finish = [=](int begin, int end) {
    if (packing.dropped_bits > 0) settle_ties(row.x, packing, entries + begin, end - begin);
    end = std::min(end, row.kept);
    for (int at = begin; at < end; ++at) row.indices[at] = entries[at] & mask;
    if (row.values == nullptr) return;
    for (int at = begin; at < end; ++at) row.values[at] = row.x[row.indices[at]];
  };
  sort_run(row.length, entries, spare, mask, make, finish);
}

// `spare` is as for sort_run.
template <class Word>
void sort_long_rows(Row<Word> row, std::int64_t rows, Ordering ordering, void* spare) {
  std::vector<std::uint64_t> room(row.kept < row.length ? row.length : 0);
  for (; rows > 0; --rows, row.advance()) {
    if (row.indices == nullptr) {
      sort_values(row, ordering, static_cast<Word*>(spare));
    } else {
      auto* entries = room.empty() ? reinterpret_cast<std::uint64_t*>(row.indices) : room.data();
      sort_indices(row, ordering, entries, static_cast<std::uint64_t*>(spare));
    }
  }
}

template <class Word>
void sort_rows(Launch& launch, const SortViews& views, Ordering ordering) {
  const std::int64_t length = views.length();
  if (length >= kShortestSharedRow && views.rows() < thread_count()) {
    const View spare = launch.scratch({length}, views.indices ? DType::uint64 : views.x.dtype);
    return sort_long_rows(Row<Word>(views, 0), views.rows(), ordering, spare.data<void>());
  }
  parallel_for(views.rows(), length * kSortCost, [&](auto begin, auto end) {
    const Row<Word> first(views, begin);
    if (length <= kLongestShortRow) return sort_short_rows(first, end - begin, ordering);
    sort_long_rows(first, end - begin, ordering, nullptr);
  });
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
