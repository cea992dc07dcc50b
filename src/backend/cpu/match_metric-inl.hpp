// The steps of a squared distance, and the key that it ends in, for each dtype of descriptors.
// Bytes are widened to 16 bits, where one instruction multiplies two pairs and adds them.
#if defined(TERCET_CPU_MATCH_METRIC_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_MATCH_METRIC_INL
#undef TERCET_CPU_MATCH_METRIC_INL
#else
#define TERCET_CPU_MATCH_METRIC_INL
#endif

#include <cstdint>

#include "backend/cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE::matching {

using Keys = Vector<std::int32_t>;

// GCC would put off all additions to the end of a step, and run out of registers for the products.
template <class V>
HWY_INLINE V computed_here(V value) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  asm volatile("" : "+v"(value.raw));
#endif
  return value;
}

// A word is the terms that one lane takes in one step.
struct Bytes {
  using Element = std::uint8_t;
  using Term = std::int16_t;
  using Word = std::int32_t;

  static HWY_INLINE Keys add(Keys a, Keys b, Keys sum) {
#if HWY_ARCH_X86 && HWY_TARGET == HWY_AVX3
    return sum + Keys{_mm512_madd_epi16(a.raw, b.raw)};
#elif HWY_ARCH_X86 && HWY_TARGET == HWY_AVX2
    return sum + Keys{_mm256_madd_epi16(a.raw, b.raw)};
#else
    const Keys low = splat(0xFFFF);
    return sum + hn::And(a, low) * hn::And(b, low) + hn::ShiftRight<16>(a) * hn::ShiftRight<16>(b);
#endif
  }

  static HWY_INLINE Keys key(Keys sum, int norm) { return splat(norm) - sum - sum; }
};

struct Floats {
  using Element = float;
  using Term = float;
  using Word = float;

  static HWY_INLINE Vector<float> add(Vector<float> a, Vector<float> b, Vector<float> sum) {
    return fused(a - b, a - b, sum);
  }

  static HWY_INLINE Keys key(Vector<float> sum, int /*norm*/) {
    return hn::BitCast(Tag<std::int32_t>(), hn::Abs(sum));
  }
};

}  // namespace tercet::impl::cpu::HWY_NAMESPACE::matching
HWY_AFTER_NAMESPACE();

#endif
