// Fills the lanes of vectors from scattered places, and weighs them.
#if defined(TERCET_CPU_SAMPLE_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_SAMPLE_LANES_INL
#undef TERCET_CPU_SAMPLE_LANES_INL
#else
#define TERCET_CPU_SAMPLE_LANES_INL
#endif

#include <algorithm>
#include <array>
#include <cstring>

#include "backend/cpu/interleave-inl.hpp"
#include "backend/cpu/simd-inl.hpp"

// For a step that many kernels share. Emulated vectors are loops, which are slow to compile inline.
#undef TERCET_SAMPLE_STEP
#if HWY_TARGET == HWY_EMU128
#define TERCET_SAMPLE_STEP HWY_NOINLINE
#else
#define TERCET_SAMPLE_STEP HWY_INLINE
#endif

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

// Adding to this changes no bit, not even that of a zero.
inline constexpr float kNothing = -0.F;

template <class V>
TERCET_SAMPLE_STEP V add_weighted(V sum, V value, V weight) {
  return fused(value, weight, sum);
}

// The sum of value(tap) times weight(tap), in the order of backend/portable/sample_point.h.
template <int kTaps, class Value, class Weight>
HWY_INLINE auto weigh(const Value& value, const Weight& weight) {
  auto sum = value(0) * weight(0);
#pragma GCC unroll 4
  for (int tap = 1; tap < kTaps; ++tap) sum = add_weighted(sum, value(tap), weight(tap));
  return sum;
}

// From runs of kCount elements, one after another, to a vector for each place in a run. With as
// many vectors as lanes, that is a transposition.
template <class V, std::size_t kCount>
TERCET_SAMPLE_STEP void deinterleave(std::array<V, kCount>& vectors) {
  unzip<kCount>(vectors);
}

// Plain loads beat gather instructions, by far, except on Intel's server cores from Sapphire Rapids
// on. Those are the ones with AVX512-FP16.
inline bool has_fast_gathers() {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  return __builtin_cpu_supports("avx512fp16") != 0;
#else
  return false;
#endif
}

// Reads kCount neighbours at each lane's offset.
template <class T, int kCount>
class Neighbours {
 public:
  using Real = RealFor<T>;
  using Index = IndexFor<Real>;
  using Values = std::array<Vector<Real>, kCount>;

  // Whole words are loaded, so this many elements are touched.
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be Real.
  static constexpr int kTouched = std::max<int>(kCount, sizeof(Real) / sizeof(T));

  // At kStarts places that are `stride` apart, which share the loads of the offsets.
  template <int kStarts>
  static TERCET_SAMPLE_STEP auto read_words(const T* from, std::int64_t stride,
                                            const Index* offsets, bool may_gather) {
    std::array<Words, kStarts> words;
    if (kCanGather && may_gather) {
      for (int start = 0; start < kStarts; ++start)
        words[start] = gather(from + start * stride, offsets);
    } else {
#pragma GCC unroll 4
      for (int at = 0; at < kWords; ++at) {
        const auto loaded =
            load_words<kStarts>(Tag<Word>(), from, stride, offsets, at * kLanes<Word>);
        for (int start = 0; start < kStarts; ++start) words[start][at] = loaded[start];
      }
    }
    return words;
  }

  // The same, widened, with a vector for each neighbour.
  template <int kStarts>
  static HWY_INLINE std::array<Values, kStarts> read(const T* from, std::int64_t stride,
                                                     const Index* offsets, bool may_gather) {
    std::array<Words, kStarts> words = read_words<kStarts>(from, stride, offsets, may_gather);
    std::array<Values, kStarts> values;
#pragma GCC unroll 4
    for (int start = 0; start < kStarts; ++start) {
      deinterleave(words[start]);
#pragma GCC unroll 4
      for (int at = 0; at < kCount; ++at) {
        values[start][at] = element(words[start][at / kInWord], at % kInWord);
      }
    }
    return values;
  }

 private:
  using Word = hwy::MakeUnsigned<Real>;
  static constexpr int kInWord = sizeof(Word) / sizeof(T), kWords = kTouched / kInWord;
  static constexpr int kInBlock = 16 / sizeof(Word);
  static constexpr bool kCanGather = kLanes<Word> == 16 && kWords <= 2;
  using Words = std::array<Vector<Word>, kWords>;  // Those of each lane, one lane after another.

  static HWY_INLINE Words gather([[maybe_unused]] const T* from,
                                 [[maybe_unused]] const Index* offsets) {
    Words words{};
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    // Starting from zeros cuts the dependence on what the registers held.
    const __m512i zeros = _mm512_setzero_si512();
    if constexpr (kCanGather && kWords == 1) {
      words[0].raw = _mm512_mask_i32gather_epi32(zeros, 0xFFFF, load(offsets).raw, from, sizeof(T));
    } else if constexpr (kCanGather) {
      for (int half = 0; half < 2; ++half) {
        const auto some = hn::LoadU(hn::Half<Tag<Index>>(), offsets + 8 * half);
        words[half].raw = _mm512_mask_i32gather_epi64(zeros, 0xFF, some.raw, from, sizeof(T));
      }
    }
#endif
    return words;
  }

  // Words from the `first` on.
  template <int kStarts, class D>
  static HWY_INLINE std::array<hn::Vec<D>, kStarts> load_words(D tag, const T* from,
                                                               std::int64_t stride,
                                                               const Index* offsets, int first) {
    constexpr int kWide = hn::MaxLanes(D());
    std::array<hn::Vec<D>, kStarts> words;
    if constexpr (kWide == kInBlock) {
#pragma GCC unroll 4
      for (int start = 0; start < kStarts; ++start) {
        words[start] = load_block(tag, from + start * stride + first % kWords * kInWord,
                                  offsets + first / kWords);
      }
    } else {
      const auto low = load_words<kStarts>(hn::Half<D>(), from, stride, offsets, first);
      const auto high =
          load_words<kStarts>(hn::Half<D>(), from, stride, offsets, first + kWide / 2);
#pragma GCC unroll 4
      for (int start = 0; start < kStarts; ++start) {
        words[start] = hn::Combine(tag, high[start], low[start]);
      }
    }
    return words;
  }

  // Highway has no load into one lane, but the compiler's own vectors get it.
  template <class D>
  static HWY_INLINE hn::Vec<D> load_block(D tag, const T* from, const Index* offsets) {
    using Quarters = std::uint32_t __attribute__((vector_size(16)));
    using Halves = double __attribute__((vector_size(16)));
    const auto piece = [&]<class Piece>(int lane) {
      Piece value;
      std::memcpy(&value, from + offsets[lane], sizeof value);
      return value;
    };
    const auto quarter = [&](int lane) { return piece.template operator()<std::uint32_t>(lane); };
    const auto half = [&](int lane) { return piece.template operator()<double>(lane); };
    Halves block;
    if constexpr (kTouched * sizeof(T) == 4) {
      block = reinterpret_cast<Halves>(Quarters{quarter(0), quarter(1), quarter(2), quarter(3)});
    } else if constexpr (kTouched * sizeof(T) == 8) {
      block = Halves{half(0), half(1)};
    } else {
      block = piece.template operator()<Halves>(0);
    }
    std::array<Word, kInBlock> words;
    std::memcpy(words.data(), &block, sizeof block);
    return hn::LoadU(tag, words.data());
  }

  static TERCET_SAMPLE_STEP Vector<Real> element(Vector<Word> words, int at) {
    if constexpr (kInWord == 1) {
      return hn::BitCast(Tag<Real>(), words);
    } else {
      constexpr int kBits = 8 * sizeof(T);
      if (at > 0) words = hn::ShiftRightSame(words, at * kBits);
      if constexpr (std::is_same_v<T, BFloat16>) {
        return hn::BitCast(Tag<Real>(), hn::ShiftLeft<kBits>(words));
      }
      if (at + 1 < kInWord) words = hn::And(words, splat<Word>((1U << kBits) - 1));
      const auto bits = hn::BitCast(Tag<Index>(), words);
      if constexpr (std::is_integral_v<T>) {
        return hn::ConvertTo(Tag<Real>(), bits);
      } else {
        const hn::Rebind<std::uint16_t, Tag<Real>> halves;
        std::array<T, kLanes<Real>> elements;
        hn::StoreU(hn::DemoteTo(halves, bits), halves, &elements.data()->bits);
        return load_real(elements.data());
      }
    }
  }
};

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
