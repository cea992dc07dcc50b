// Between records of a few fields, [count, fields], and a run for each field, [fields, count].
#if defined(TERCET_CPU_INTERLEAVE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_INTERLEAVE_INL
#undef TERCET_CPU_INTERLEAVE_INL
#else
#define TERCET_CPU_INTERLEAVE_INL
#endif

#include <algorithm>
#include <array>
#include <cstdint>

#include "backend/cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

// Each round moves the lowest bit of every element's index to the top. So a factor of kCount parts
// that many interleaved fields, and a factor of a vector's lanes interleaves them.
template <int kFactor, class V, std::size_t kCount>
HWY_INLINE void unzip(std::array<V, kCount>& vectors) {
  if constexpr (kCount > 1) {
    const hn::DFromV<V> tag;
#pragma GCC unroll 4
    for (int round = 1; round < kFactor; round *= 2) {
      const std::array<V, kCount> old = vectors;
#pragma GCC unroll 8
      for (std::size_t at = 0; at < kCount / 2; ++at) {
        vectors[at] = hn::ConcatEven(tag, old[2 * at + 1], old[2 * at]);
        vectors[at + kCount / 2] = hn::ConcatOdd(tag, old[2 * at + 1], old[2 * at]);
      }
    }
  }
}

// Fills each 16-byte block of a vector from its own place.
template <class D>
HWY_INLINE hn::Vec<D> load_blocks(D tag, const hn::TFromD<D>* from, std::int64_t pitch) {
  constexpr std::int64_t kBlocks = hn::MaxLanes(D()) * sizeof(*from) / 16;
  if constexpr (kBlocks == 1) {
    return hn::LoadU(tag, from);
  } else {
    const hn::Half<D> half;
    return hn::Combine(tag, load_blocks(half, from + kBlocks / 2 * pitch, pitch),
                       load_blocks(half, from, pitch));
  }
}

// The side of a square whose rows are 16 bytes each.
template <class Word>
inline constexpr int kSquareSide = 16 / sizeof(Word);

// Reads 16 bytes of each of a vector's worth of records, and gives a vector for each field. That is
// a square in each block, which perfect shuffles transpose.
template <class Word>
HWY_INLINE auto load_fields(const Word* records, std::int64_t pitch) {
  constexpr int kSide = kSquareSide<Word>;
  const Tag<Word> tag;
  std::array<Vector<Word>, kSide> rows;
  for (int i = 0; i < kSide; ++i) rows[i] = load_blocks(tag, records + i * pitch, kSide * pitch);
  for (int done = 1; done < kSide; done *= 2) {
    const auto halves = rows;
    for (int i = 0; i < kSide; i += 2) {
      rows[i] = hn::InterleaveLower(tag, halves[i / 2], halves[(i + kSide) / 2]);
      rows[i + 1] = hn::InterleaveUpper(tag, halves[i / 2], halves[(i + kSide) / 2]);
    }
  }
  return rows;
}

// Splits a vector's worth of records. It may read up to 16 bytes past the last one.
template <class Word>
HWY_INLINE void deinterleave_vector(const Word* records, std::int64_t fields, Word* runs,
                                    std::int64_t pitch) {
  for (std::int64_t field = 0; field < fields; field += kSquareSide<Word>) {
    const auto rows = load_fields(records + field, fields);
    for (int i = 0; i < kSquareSide<Word>; ++i) {
      if (field + i < fields) store(rows[i], runs + (field + i) * pitch);
    }
  }
}

// Memory may be read for `readable` words from the first record on.
template <class Word>
void deinterleave(const Word* records, std::int64_t count, std::int64_t fields,
                  std::int64_t readable, Word* runs) {
  std::int64_t done = 0;
  if constexpr (sizeof(Word) < 16) {
    constexpr std::int64_t kWidth = kLanes<Word>, kExcess = 16 / sizeof(Word);
    const std::int64_t safe =
        count * fields + kExcess <= readable ? count : (readable - kExcess) / fields;
    while (safe >= kWidth && done < safe) {
      const std::int64_t first = std::min(done, safe - kWidth);
      deinterleave_vector(records + first * fields, fields, runs + first, count);
      done = first + kWidth;
    }
  }
  for (; done < count; ++done) {
    for (std::int64_t field = 0; field < fields; ++field) {
      runs[field * count + done] = records[done * fields + field];
    }
  }
}

// With a number of fields that it knows, the compiler turns this into shuffles.
template <int fields, class Word>
HWY_INLINE void interleave_every(const Word* HWY_RESTRICT runs, std::int64_t pitch,
                                 Word* HWY_RESTRICT records, std::int64_t count) {
  for (std::int64_t record = 0; record < count; ++record) {
    for (int field = 0; field < fields; ++field) {
      records[record * fields + field] = runs[field * pitch + record];
    }
  }
}

// Writes `size` words, so the last record may be cut short. It may read up to 16 bytes past the
// last run.
template <class Word>
void interleave(const Word* runs, std::int64_t pitch, int fields, Word* records, int size) {
  if (fields >= kLanes<Word> && fields * pitch == size) {
    // NOLINTNEXTLINE(readability-suspicious-call-argument): the runs are the records here.
    return deinterleave(runs, fields, pitch, size + 16 / sizeof(Word), records);
  }
  const int done = sizeof(Word) <= 4 && (fields == 2 || fields == 4) ? size / fields : 0;
  if constexpr (sizeof(Word) <= 4) {
    if (fields == 2) interleave_every<2>(runs, pitch, records, done);
    if (fields == 4) interleave_every<4>(runs, pitch, records, done);
  }
  for (int field = 0; field < fields; ++field) {
    const Word* from = runs + field * pitch + done;
    for (int at = done * fields + field; at < size; at += fields) records[at] = *from++;
  }
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
