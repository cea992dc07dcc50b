// The pass of a resize along rows, for four lines at once. A vector's taps are shuffled out of the
// few vectors that hold them, or gathered if those are many. A band that fills vectors by itself is
// a dot product instead.
#if defined(TERCET_CPU_RESIZE_ACROSS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_RESIZE_ACROSS_INL
#undef TERCET_CPU_RESIZE_ACROSS_INL
#else
#define TERCET_CPU_RESIZE_ACROSS_INL
#endif

#include <array>
#include <cstring>

#include "backend/cpu/resize_table.hpp"
#include "backend/cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

inline constexpr int kLines = 4;

template <class Real>
using Lines = std::array<Vector<Real>, kLines>;

// A lane that weighs 0 is skipped, whatever it holds.
template <class V>
HWY_INLINE V add_weighted(V sum, V weight, V value) {
  return fused(weight, hn::IfThenZeroElse(weight == hn::Zero(hn::DFromV<V>()), value), sum);
}

// `read` gives a tap of each line.
template <class Real, class Read>
HWY_INLINE Lines<Real> weigh_taps(const Real* weights, int taps, const Read& read) {
  Lines<Real> sums;
  for (auto& sum : sums) sum = splat<Real>(0);
  for (int tap = 0; tap < taps; ++tap, weights += kLanes<Real>) {
    const Vector<Real> weight = load(weights);
    const Lines<Real> values = read(tap);
    for (int line = 0; line < kLines; ++line) {
      sums[line] = add_weighted(sums[line], weight, values[line]);
    }
  }
  return sums;
}

// One vector of each line. `lines` points at the first tap of the first lane.
template <class Real>
HWY_INLINE Lines<Real> weigh_across(const Real* lines, std::int64_t pitch, const int* firsts,
                                    const Real* weights, int taps) {
  using Index = IndexFor<Real>;
  constexpr int kWidth = kLanes<Real>;
  const Tag<Real> tag;
  Vector<Index> offsets;
  if constexpr (sizeof(Index) == sizeof(int)) {
    offsets = load(firsts);
  } else {
    offsets = hn::PromoteTo(Tag<Index>(), hn::LoadU(hn::Rebind<int, Tag<Index>>(), firsts));
  }
  offsets = offsets - splat<Index>(firsts[0]);
  const int reach = firsts[kWidth - 1] - firsts[0];
  if (2 * reach >= kWidth * kWidth) {
    return weigh_taps(weights, taps, [&](int tap) {
      Lines<Real> values;
      for (int line = 0; line < kLines; ++line) {
        values[line] = hn::GatherIndex(tag, lines + line * pitch + tap, offsets);
      }
      return values;
    });
  }
  const auto lanes = hn::IndicesFromVec(tag, hn::And(offsets, splat<Index>(kWidth - 1)));
  return weigh_taps(weights, taps, [&](int tap) {
    const auto shuffled = [&](int line, int start) {
      return hn::TableLookupLanes(load(lines + line * pitch + start + tap), lanes);
    };
    Lines<Real> values;
    for (int line = 0; line < kLines; ++line) values[line] = shuffled(line, 0);
    for (int start = kWidth; start <= reach; start += kWidth) {
      const auto is_later = hn::RebindMask(tag, offsets > splat<Index>(start - 1));
      for (int line = 0; line < kLines; ++line) {
        values[line] = hn::IfThenElse(is_later, shuffled(line, start), values[line]);
      }
    }
    return values;
  });
}

// The table of such an axis has blocks of one position.
template <class Real>
bool has_long_bands(int taps) {
  return taps >= greatest(kLanes<Real>, 8);
}

// As weigh_across, for the first `count` lanes. A band's last vector overlaps the one before it.
template <class Real>
HWY_NOINLINE Lines<Real> weigh_long_bands(const Real* lines, std::int64_t pitch, const int* firsts,
                                          const Real* weights, int taps, int count) {
  constexpr int kWidth = kLanes<Real>;
  const Tag<Real> tag;
  const int last = taps - kWidth;
  const auto is_repeated = hn::FirstN(tag, (kWidth - taps % kWidth) % kWidth);
  std::array<std::array<Real, kWidth>, kLines> totals{};
  for (int lane = 0; lane < count; ++lane, weights += taps) {
    const Real* band = lines + (firsts[lane] - firsts[0]);
    Lines<Real> sums;
    for (int line = 0; line < kLines; ++line) {
      sums[line] =
          add_weighted(splat<Real>(0), hn::IfThenZeroElse(is_repeated, load(weights + last)),
                       load(band + line * pitch + last));
    }
    for (int tap = 0; tap < last; tap += kWidth) {
      for (int line = 0; line < kLines; ++line) {
        sums[line] = add_weighted(sums[line], load(weights + tap), load(band + line * pitch + tap));
      }
    }
    for (int line = 0; line < kLines; ++line) {
      totals[line][lane] = hn::GetLane(hn::SumOfLanes(tag, sums[line]));
    }
  }
  Lines<Real> result;
  for (int line = 0; line < kLines; ++line) result[line] = load(totals[line].data());
  return result;
}

template <class T>
HWY_INLINE void store_lines(const Lines<RealFor<T>>& sums, T* to, std::int64_t pitch) {
  for (int line = 0; line < kLines; ++line) store_real(sums[line], to + line * pitch);
}

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
// Sums of bytes are finite and small, so four lines are rounded, saturated and packed in fewer
// instructions than store_real needs for one.
HWY_INLINE void store_lines(const Lines<float>& sums, std::uint8_t* to, std::int64_t pitch) {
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
    std::memcpy(to + line * pitch, &bytes[line * kBlocks], kWidth);
}
#endif

template <class T, class Real>
HWY_NOINLINE void write_strip(const Real* lines, std::int64_t pitch, const ResizeTable<Real>& table,
                              Range strip, T* target, std::int64_t width, int line_count) {
  const int* firsts = table.firsts.data();
  const int taps = table.taps, left = firsts[strip.begin];
  const auto write = [=](const Lines<Real>& sums, int x, int count) __attribute__((always_inline)) {
#pragma GCC unroll 4
    for (int line = 0; line < kLines; ++line) {
      if (line < line_count) store_real(sums[line], target + line * width + x, count);
    }
  };
  if (has_long_bands<Real>(taps)) {
    for (int x = strip.begin; x < strip.end; x += kLanes<Real>) {
      const int count = least(strip.end - x, kLanes<Real>);
      write(weigh_long_bands(lines + (firsts[x] - left), pitch, firsts + x, table.weights_of(x),
                             taps, count),
            x, count);
    }
    return;
  }
  const Real* weights = table.weights_of(strip.begin);
  for (int x = strip.begin; x < strip.end; x += kLanes<Real>, weights += taps * kLanes<Real>) {
    const Lines<Real> sums =
        weigh_across(lines + (firsts[x] - left), pitch, firsts + x, weights, taps);
    if (HWY_LIKELY(strip.end - x >= kLanes<Real> && line_count == kLines)) {
      store_lines(sums, target + x, width);
    } else {
      write(sums, x, least(strip.end - x, kLanes<Real>));
    }
  }
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
