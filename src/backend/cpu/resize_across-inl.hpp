// The pass of a resize along rows. Every way of it adds a band's taps in order, so all give the
// same bits:
// - Many channels fill vectors by themselves.
// - With few, a vector's taps are shuffled out of the few vectors that hold them, or gathered.
// - For long bands that would take too many shuffles, so the lines are turned into lanes.
#if defined(TERCET_CPU_RESIZE_ACROSS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_RESIZE_ACROSS_INL
#undef TERCET_CPU_RESIZE_ACROSS_INL
#else
#define TERCET_CPU_RESIZE_ACROSS_INL
#endif

#include <array>
#include <cstring>

#include "backend/cpu/resize_down-inl.hpp"
#include "backend/cpu/resize_lanes-inl.hpp"
#include "backend/cpu/simd-inl.hpp"
#include "backend/cpu/small_planes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

inline constexpr int kLines = 4;

template <class Real>
using Lines = std::array<Vector<Real>, kLines>;

template <class T>
using Rows = std::array<T*, kLines>;

// The lines that have come down for a strip of the target, and the rows that they go to.
template <class Real>
struct Bundle {
  const Real* lines;
  std::int64_t pitch;
  Range strip;
  std::byte* const* rows;  // At the start of the panel.
  std::int64_t ahead;      // How far to fetch ahead in them.

  template <class T>
  Rows<T> rows_as() const {
    Rows<T> typed;
    for (int line = 0; line < kLines; ++line) typed[line] = reinterpret_cast<T*>(rows[line]);
    return typed;
  }
};

// `read` gives a tap of each line.
template <class Real, class Weigh, class Read>
HWY_INLINE Lines<Real> weigh_taps(int taps, const Weigh& weight_of, const Read& read) {
  Lines<Real> sums;
  for (auto& sum : sums) sum = splat<Real>(0);
  for (int tap = 0; tap < taps; ++tap) {
    const Vector<Real> weight = weight_of(tap);
    const Lines<Real> values = read(tap);
    for (int line = 0; line < kLines; ++line) {
      sums[line] = add_tap(sums[line], weight, values[line]);
    }
  }
  return sums;
}

// One vector of each line. `from` points at the block's first pixel.
template <class Real>
HWY_INLINE Lines<Real> weigh_lanes(const Real* from, std::int64_t pitch, std::int64_t channels,
                                   Vector<IndexFor<Real>> offsets, int reach, const Real* weights,
                                   int taps) {
  using Index = IndexFor<Real>;
  constexpr int kWidth = kLanes<Real>;
  const Tag<Real> tag;
  const auto weight_of = [&](int tap) { return load(weights + tap * kWidth); };
  if (2 * reach >= kWidth * kWidth) {
    return weigh_taps<Real>(taps, weight_of, [&](int tap) {
      Lines<Real> values;
      for (int line = 0; line < kLines; ++line) {
        values[line] = hn::GatherIndex(tag, from + line * pitch + tap * channels, offsets);
      }
      return values;
    });
  }
  const auto lanes = hn::IndicesFromVec(tag, hn::And(offsets, splat<Index>(kWidth - 1)));
  const auto shuffled = [&](int tap, int start = 0) {
    Lines<Real> values;
    for (int line = 0; line < kLines; ++line) {
      values[line] =
          hn::TableLookupLanes(load(from + line * pitch + start + tap * channels), lanes);
    }
    return values;
  };
  // With a count that it knows, the compiler unrolls the commonest case.
  if (reach < kWidth && taps == 2) return weigh_taps<Real>(2, weight_of, shuffled);
  return weigh_taps<Real>(taps, weight_of, [&](int tap) {
    Lines<Real> values = shuffled(tap);
    for (int start = kWidth; start <= reach; start += kWidth) {
      const auto is_later = hn::RebindMask(tag, offsets > splat<Index>(start - 1));
      const Lines<Real> later = shuffled(tap, start);
      for (int line = 0; line < kLines; ++line) {
        values[line] = hn::IfThenElse(is_later, later[line], values[line]);
      }
    }
    return values;
  });
}

template <class T>
HWY_INLINE void store_lines(const Lines<RealFor<T>>& sums, const Rows<T>& rows, int x) {
  for (int line = 0; line < kLines; ++line) store_real(sums[line], rows[line] + x);
}

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
// Sums of bytes are finite and small, so four lines are rounded, saturated and packed in fewer
// instructions than store_real needs for one.
HWY_INLINE void store_lines(const Lines<float>& sums, const Rows<std::uint8_t>& rows, int x) {
  constexpr int kWidth = kLanes<float>, kBlocks = kWidth / 4;
  const Tag<std::int32_t> words;
  const auto whole = [&](int line) {
    const auto shift = splat(0x1.8p23f);
    return (hn::BitCast(words, sums[line] + shift) - hn::BitCast(words, shift)).raw;
  };
#if HWY_TARGET == HWY_AVX2
  const Vector<std::int32_t> packed{_mm256_packus_epi16(_mm256_packs_epi32(whole(0), whole(1)),
                                                        _mm256_packs_epi32(whole(2), whole(3)))};
#else
  const Vector<std::int32_t> packed{_mm512_packus_epi16(_mm512_packs_epi32(whole(0), whole(1)),
                                                        _mm512_packs_epi32(whole(2), whole(3)))};
#endif
  // Each block now holds one word of each line.
  static constexpr auto kOrder = [] {
    std::array<std::int32_t, kWidth> order{};
    for (int i = 0; i < kWidth; ++i) order[i] = i % kBlocks * kLines + i / kBlocks;
    return order;
  }();
  alignas(64) std::array<std::int32_t, kWidth> bytes;
  store(hn::TableLookupLanes(packed, hn::SetTableIndices(words, kOrder.data())), bytes.data());
  for (int line = 0; line < kLines; ++line)
    std::memcpy(rows[line] + x, &bytes[line * kBlocks], kWidth);
}
#endif

// The builtin would fetch only to read, unless a flag promised this instruction.
HWY_INLINE void fetch_to_write(const void* address) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  asm("prefetchw (%0)" : : "r"(address));
#else
  __builtin_prefetch(address, 1);
#endif
}

template <class T, class Real = RealFor<T>>
HWY_NOINLINE void write_few_channels(const AcrossTables<Real>& tables, Bundle<Real> bundle) {
  constexpr int kWidth = kLanes<Real>;
  const Rows<T> rows = bundle.template rows_as<T>();
  const int taps = tables.positions.taps, channels = tables.channels;
  const int begin = bundle.strip.begin * channels, end = bundle.strip.end * channels;
  const auto* block = &tables.lanes.blocks[begin / kWidth];
  const auto* offsets = tables.lanes.offsets.data();
  const Real* weights = tables.lanes.weights.data();
  const std::int64_t left = block->first;
  for (int x = begin; x < end; x += kWidth, ++block) {
    const Lines<Real> sums =
        weigh_lanes(bundle.lines + (block->first - left), bundle.pitch, channels, load(offsets + x),
                    block->reach, weights + x * taps, taps);
    for (T* row : rows) fetch_to_write(row + x + bundle.ahead);
    if (HWY_LIKELY(end - x >= kWidth)) {
      store_lines(sums, rows, x);
    } else {
#pragma GCC unroll 4
      for (int line = 0; line < kLines; ++line) store_real(sums[line], rows[line] + x, end - x);
    }
  }
}

// A pixel's last vector overlaps the one before it.
template <class T, class Real = RealFor<T>>
HWY_NOINLINE void write_many_channels(const AcrossTables<Real>& tables, Bundle<Real> bundle) {
  const Rows<T> rows = bundle.template rows_as<T>();
  const int* firsts = tables.positions.firsts.data();
  const int taps = tables.positions.taps, channels = tables.channels;
  const Real* weights = tables.positions.weights_of(bundle.strip.begin);
  for (int x = bundle.strip.begin; x < bundle.strip.end; ++x, weights += taps) {
    const Real* pixel = bundle.lines + (firsts[x] - firsts[bundle.strip.begin]) * channels;
    for (int done = 0; done < channels; done += kLanes<Real>) {
      const int channel = least(done, channels - kLanes<Real>);
      const auto read = [&](int tap) {
        Lines<Real> values;
        for (int line = 0; line < kLines; ++line) {
          values[line] = load(pixel + line * bundle.pitch + (tap * channels + channel));
        }
        return values;
      };
      store_lines(weigh_taps<Real>(
                      taps, [&](int tap) { return splat(weights[tap]); }, read),
                  rows, x * channels + channel);
    }
  }
}

// For as many lines as a vector has lanes. They are used up, and `spare` has as much room.
template <class Real>
HWY_NOINLINE void write_turned_lines(const AcrossTables<Real>& tables, Bundle<Real> bundle,
                                     Real* lines, Real* spare, DType dtype) {
  constexpr int kWidth = kLanes<Real>;
  const ResizeTable<Real>& table = tables.positions;
  const int channels = tables.channels, count = (bundle.strip.end - bundle.strip.begin) * channels;
  const std::int64_t step = channels * kWidth;
  lines_to_lanes(lines, bundle.pitch, spare);
  Real* to = lines;
  for (int x = bundle.strip.begin; x < bundle.strip.end; ++x) {
    const Real* weights = table.weights_of(x);
    const Real* from = spare + (table.firsts[x] - table.firsts[bundle.strip.begin]) * step;
    for (int channel = 0; channel < channels; ++channel, from += kWidth, to += kWidth) {
      Vector<Real> sum = splat<Real>(0);
      for (int tap = 0; tap < table.taps; ++tap) {
        sum = add_tap(sum, splat(weights[tap]), load(from + tap * step));
      }
      store(sum, to);
    }
  }
  lanes_to_lines(lines, count, spare);  // NOLINT(readability-suspicious-call-argument)
  for (int line = 0; line < kWidth; ++line) {
    narrow_run(spare + line * count, count, dtype,
               bundle.rows[line] + std::int64_t{bundle.strip.begin} * channels * size_of(dtype));
  }
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
