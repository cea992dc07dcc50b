// C's math functions on vectors. Each says in which lanes its result holds; the rest, which are
// rare, go to the C library. Highway's own functions are right only inside their stated ranges.
#if defined(TERCET_CPU_MATH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_MATH_INL
#undef TERCET_CPU_MATH_INL
#else
#define TERCET_CPU_MATH_INL
#endif

#include <hwy/contrib/math/math-inl.h>
#include <limits>
#include <numbers>

#include "backend/cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

template <class T>
struct VectorMath {
  using V = Vector<T>;
  using Mask = hn::Mask<Tag<T>>;

  struct Attempt {
    V value;
    Mask holds;
  };

  static Attempt exp(V x) { return {hn::Exp(kTag, x), x < number(kBelowOverflow)}; }
  static Attempt expm1(V x) { return {odd(x, hn::Expm1(kTag, x)), x < number(kBelowOverflow)}; }
  static Attempt log(V x) { return {hn::Log(kTag, x), is_finite_above(x, 0)}; }
  static Attempt log1p(V x) { return {hn::Log1p(kTag, x), is_finite_above(x, -1)}; }
  static Attempt log2(V x) { return unless_round({hn::Log2(kTag, x), is_finite_above(x, 0)}); }
  static Attempt log10(V x) { return unless_round({hn::Log10(kTag, x), is_finite_above(x, 0)}); }

  static Attempt sin(V x) { return {odd(x, hn::Sin(kTag, x)), is_within(x, kMostRadians)}; }
  static Attempt cos(V x) { return {hn::Cos(kTag, x), is_within(x, kMostRadians)}; }
  static Attempt tan(V x) { return {sin(x).value / cos(x).value, is_within(x, kMostRadians)}; }
  static Attempt asin(V x) { return {hn::Asin(kTag, x), is_within(x, 1)}; }
  static Attempt acos(V x) { return {hn::Acos(kTag, x), is_within(x, 1)}; }
  static Attempt atan(V x) { return {hn::Atan(kTag, x), hn::IsFinite(x)}; }

  static Attempt sinh(V x) { return {hn::Sinh(kTag, x), is_within(x, kBelowOverflow)}; }
  static Attempt tanh(V x) { return {hn::Tanh(kTag, x), hn::IsFinite(x)}; }
  static Attempt asinh(V x) { return {hn::Asinh(kTag, x), hn::IsFinite(x)}; }
  static Attempt acosh(V x) { return {hn::Acosh(kTag, x), is_finite_above(x, 1)}; }
  static Attempt atanh(V x) { return {hn::Atanh(kTag, x), hn::Abs(x) < number(1)}; }

  static Attempt cosh(V x) {
    const V growth = hn::Exp(kTag, hn::Abs(x));
    return {fused(growth, number(0.5), number(0.5) / growth), is_within(x, kBelowOverflow)};
  }

  static Attempt atan2(V y, V x) {
    const V side = hn::CopySign(number(1), x);
    const V slope = y / hn::IfThenElse(hn::And(x == number(0), y == number(0)), side, x);
    const V angle = hn::Atan(kTag, slope);
    const V turned = angle + hn::CopySign(number(std::numbers::pi), y);
    return {hn::IfThenElse(side < number(0), turned, angle), hn::Not(hn::IsNaN(slope))};
  }

  static Attempt hypot(V x, V y) {
    const V square = fused(x, x, y * y);
    const Mask is_origin = hn::Abs(x) + hn::Abs(y) == number(0);
    return {hn::Sqrt(square),
            hn::Or(is_origin, is_finite_above(square, Limits::min() / Limits::epsilon()))};
  }

  // The rounded quotient is at most 1 too high, and what it leaves is exact.
  static Attempt fmod(V x, V y) {
    const V size = hn::Abs(x), divisor = hn::Abs(y);
    const V quotient = hn::Trunc(size / divisor);
    const V rest = fused(hn::Neg(quotient), divisor, size);
    return {hn::CopySign(hn::IfThenElse(rest < number(0), rest + divisor, rest), x),
            hn::And(quotient < number(1 / Limits::epsilon()), hn::IsFinite(y))};
  }

  static Attempt pow(V x, V y) {
    const Sum logarithm = precise_log(hn::Abs(x));
    const V high = y * logarithm.high;
    const V low = fused(y, logarithm.low, fused(y, logarithm.high, hn::Neg(high)));
    const V rough = hn::Exp(kTag, high);
    const V half = y * number(0.5);
    const Mask is_whole = hn::Trunc(y) == y;
    const V sign = hn::IfThenElse(hn::AndNot(hn::Trunc(half) == half, is_whole), x, number(1));
    const Mask is_plain = hn::And(is_finite_above(hn::Abs(x), Limits::min()), is_within(high, 64));
    const Attempt power = unless_round({fused(rough, low, rough), is_plain});
    const Mask is_zero = hn::And(x == number(0), y > number(0));
    return {hn::CopySign(hn::IfThenZeroElse(is_zero, power.value), sign),
            hn::Or(is_zero, hn::And(power.holds, hn::Or(x > number(0), is_whole)))};
  }

 private:
  using Limits = std::numeric_limits<T>;
  using Bits = hwy::MakeSigned<T>;

  static constexpr Tag<T> kTag{};
  static constexpr bool kIsFloat = sizeof(T) == 4;
  static constexpr double kBelowOverflow = kIsFloat ? 88 : 705;
  static constexpr double kMostRadians = 39000;
  static constexpr int kFractionBits = Limits::digits - 1;

  static HWY_INLINE V number(double value) { return splat(static_cast<T>(value)); }
  static HWY_INLINE Vector<Bits> bits_of(V x) { return hn::BitCast(Tag<Bits>(), x); }
  static HWY_INLINE Mask is_within(V x, double limit) { return hn::Abs(x) <= number(limit); }
  static HWY_INLINE Mask is_finite_above(V x, double limit) {
    return hn::And(x > number(limit), hn::IsFinite(x));
  }

  // Keeps the sign of a zero.
  static HWY_INLINE V odd(V x, V result) { return hn::IfThenElse(x == number(0), x, result); }

  // People count on log2(8) and pow(10, 3) being exact. So a result that is within a few units of a
  // number with few digits is left to the C library.
  static HWY_INLINE Attempt unless_round(const Attempt& attempt) {
    constexpr Bits kMargin = 4, kLowBits = (Bits{1} << (kIsFloat ? 10 : 12)) - 1;
    const auto low = hn::And(bits_of(attempt.value) + splat(kMargin), splat(kLowBits));
    return {attempt.value,
            hn::And(attempt.holds, hn::RebindMask(kTag, low > splat<Bits>(2 * kMargin)))};
  }

  struct Sum {
    V high, low;
  };

  // For x = m 2^e with m near 1, log(x) = e log(2) + 2 atanh(s), where s = (m - 1) / (m + 1). The
  // leading terms keep their rounding errors, which a power would magnify.
  static HWY_INLINE Sum precise_log(V x) {
    constexpr long double kLn2 = std::numbers::ln2_v<long double>;
    constexpr double kLn2High =
        kIsFloat ? 0x1.62e4p-1 : 0x1.62e42feep-1;  // Its multiples are exact.
    const auto exponent =
        hn::ShiftRight<kFractionBits>(bits_of(x) - bits_of(number(std::numbers::sqrt2 / 2)));
    const V m = hn::BitCast(kTag, bits_of(x) - hn::ShiftLeft<kFractionBits>(exponent));
    const V e = hn::ConvertTo(kTag, exponent);

    const V below = m - number(1), above = m + number(1);
    const V s = below / above, square = s * s;
    const V s_error = (fused(hn::Neg(s), above, below) - s * (m - (above - number(1)))) / above;
    V series = number(0);
    for (int power = kIsFloat ? 11 : 23; power >= 3; power -= 2) {
      series = hn::MulAdd(series, square, number(2.0 / power));
    }
    const V whole = e * number(kLn2High), high = whole + (s + s);
    const V low = (whole - high + (s + s)) + (s_error + s_error) * (number(1) + square) +
                  e * number(kLn2 - kLn2High) + series * square * s;
    return {high + low, high - (high + low) + low};
  }
};

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
