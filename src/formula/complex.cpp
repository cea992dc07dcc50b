#include "formula/complex.hpp"

#include <numbers>

namespace tercet::impl::formula {
namespace {

using std::numbers::ln2;
constexpr double kHalfPi = std::numbers::pi / 2;

// Past this, 1 + z*z rounds to z*z in every dtype.
constexpr double kFar = 0x1p28;

bool is_double(Value a) { return a.dtype() == DType::float64; }

Pair times_i(const Pair& z) { return {-z.y, z.x}; }
Pair over_i(const Pair& z) { return {z.y, -z.x}; }
Pair swapped(const Pair& z) { return {z.y, z.x}; }
Pair scaled(const Pair& z, Value factor) { return {z.x * factor, z.y * factor}; }

// Picks by whether |z| could overflow, could lose bits to underflow, or neither.
Value by_magnitude(const Pair& z, double if_huge, double if_tiny, double otherwise) {
  const double limit = is_double(z.x) ? 0x1p1000 : 0x1p100;
  const Value size = maximum(fabs(z.x), fabs(z.y));
  return choose(size > limit, if_huge, choose(size < 1 / limit, if_tiny, z.x.like(otherwise)));
}

Pair in_safe_range(const Pair& z) { return scaled(z, by_magnitude(z, 0x1p-64, 0x1p64, 1)); }

Value log_of_abs(const Pair& z) {
  return log(abs(in_safe_range(z))) + by_magnitude(z, 64 * ln2, -64 * ln2, 0);
}

// e^x overflows before e^x cos(y) does, so there it is applied as two factors.
Value is_near_overflow(Value x) { return x > (is_double(x) ? 700 : 80); }

// sinh(x) and cosh(x), each still to be multiplied by `rest`.
struct Hyperbolic {
  Value sine, cosine, rest;
};

Hyperbolic hyperbolic(Value x) {
  const Value is_large = is_near_overflow(fabs(x));
  const Value root = exp(fabs(x) * 0.5);
  return {choose(is_large, copysign(root * 0.5, x), sinh(x)), choose(is_large, root * 0.5, cosh(x)),
          choose(is_large, root, 1)};
}

// The inverse sine and cosine, by Kahan's "Branch Cuts for Complex Elementary Functions" (1987).
struct Inverse {
  Value arcsine, arccosine;  // Real parts.
  Value height;              // The size of the imaginary part of both.
};

Inverse invert_sine(const Pair& z) {
  const Pair below = sqrt(Pair{1 - z.x, -z.y}), above = sqrt(Pair{1 + z.x, z.y});
  const Value is_far = abs(z) > kFar;
  const Value run = choose(is_far, fabs(z.y), below.x * above.x - below.y * above.y);
  const Value angle = choose(is_far, atan2(fabs(z.y), z.x), 2 * atan2(below.x, above.x));
  return {choose(z.x == 0, z.x, atan2(z.x, run)), choose(z.x == 0, kHalfPi, angle),
          choose(is_far, log_of_abs(z) + ln2, asinh(fabs(below.x * above.y - below.y * above.x)))};
}

}  // namespace

Pair split(Value z) {
  if (z.opcode() == Opcode::make_complex) return {z.operand(0), z.operand(1)};
  const DType part = part_of(z.dtype());
  return {Value::emit(Opcode::real_part, part, {z}),
          Value::emit(Opcode::imaginary_part, part, {z})};
}

Value joined(const Pair& z) {
  return Value::emit(Opcode::make_complex, complex_for(z.x.dtype()), {z.x, z.y});
}

Pair operator*(const Pair& z, const Pair& w) {
  return {z.x * w.x - z.y * w.y, z.x * w.y + z.y * w.x};
}

// Smith's method, in which nothing is squared.
Pair operator/(const Pair& z, const Pair& w) {
  const Value is_wide = fabs(w.x) >= fabs(w.y);
  const Pair top = choose(is_wide, z, over_i(z)), bottom = choose(is_wide, w, over_i(w));
  const Value ratio = bottom.y / bottom.x;
  const Value divisor = bottom.x + bottom.y * ratio;
  return choose(bottom.x == 0, Pair{z.x / 0, z.y / 0},
                Pair{(top.x + top.y * ratio) / divisor, (top.y - top.x * ratio) / divisor});
}

Pair choose(Value condition, const Pair& if_true, const Pair& if_false) {
  return {choose(condition, if_true.x, if_false.x), choose(condition, if_true.y, if_false.y)};
}

Pair sign(const Pair& z) {
  const Pair safe = in_safe_range(z);
  const Value size = abs(safe);
  return choose(size == 0, z.like(0), Pair{safe.x / size, safe.y / size});
}

Pair sqrt(const Pair& z) {
  const Pair safe = in_safe_range(z);
  const Value larger = sqrt((fabs(safe.x) + abs(safe)) * 0.5) * by_magnitude(z, 0x1p32, 0x1p-32, 1);
  const Value smaller = choose(larger == 0, 0, fabs(z.y) / (2 * larger));
  const Pair root = choose(z.x < 0, Pair{smaller, larger}, Pair{larger, smaller});
  // An infinite y outweighs even a NaN beside it.
  return choose(isinf(z.y), Pair{fabs(z.y), z.y}, Pair{root.x, copysign(root.y, z.y)});
}

Pair power(const Pair& z, const Pair& w) {
  const Pair zero = z.like(0);
  return choose(w == zero, z.like(1), choose((z == zero) & (w.x > 0), zero, exp(w * log(z))));
}

Pair exp(const Pair& z) {
  const Value is_large = is_near_overflow(z.x);
  const Value size = exp(choose(is_large, z.x * 0.5, z.x));
  const Pair result = scaled(scaled({cos(z.y), sin(z.y)}, size), choose(is_large, size, 1));
  const Value has_no_angle = isinf(z.x) & !isfinite(z.y);
  return {choose(has_no_angle, size, result.x),
          choose(z.y == 0, z.y, choose(has_no_angle & (z.x < 0), copysign(0, z.y), result.y))};
}

Pair expm1(const Pair& z) {
  const Pair whole = exp(z);
  const Value half_sine = sin(z.y * 0.5);
  const Value near = (expm1(z.x) + 0) * cos(z.y) - 2 * half_sine * half_sine;
  return {choose(fabs(z.x) < 1, near, whole.x - 1), whole.y};
}

Pair log(const Pair& z) {
  const Value larger = maximum(fabs(z.x), fabs(z.y)), smaller = minimum(fabs(z.x), fabs(z.y));
  const Value near = 0.5 * log1p((larger - 1) * (larger + 1) + smaller * smaller);
  return {choose((larger > 0.5) & (larger < 2), near, log_of_abs(z)), atan2(z.y, z.x)};
}

Pair log1p(const Pair& z) {
  const Pair whole = log(Pair{1 + z.x, z.y});
  const Value near = 0.5 * log1p(z.x * (2 + z.x) + z.y * z.y);
  return {choose((fabs(z.x) < 0.5) & (fabs(z.y) < 0.5), near, whole.x), whole.y};
}

Pair log2(const Pair& z) { return scaled(log(z), std::numbers::log2e); }
Pair log10(const Pair& z) { return scaled(log(z), std::numbers::log10e); }

Pair sin(const Pair& z) { return over_i(sinh(times_i(z))); }
Pair cos(const Pair& z) { return cosh(times_i(z)); }
Pair tan(const Pair& z) { return over_i(tanh(times_i(z))); }

Pair sinh(const Pair& z) {
  const auto [sine, cosine, rest] = hyperbolic(z.x);
  const Value has_no_angle = ((z.x == 0) | isinf(z.x)) & !isfinite(z.y);
  return {choose(has_no_angle, z.x, sine * cos(z.y) * rest),
          choose(z.y == 0, z.y, cosine * sin(z.y) * rest)};
}

Pair cosh(const Pair& z) {
  const auto [sine, cosine, rest] = hyperbolic(z.x);
  const Value is_real = (z.y == 0) | ((z.x == 0) & !isfinite(z.y));
  return {choose(isinf(z.x) & !isfinite(z.y), kInfinity, cosine * cos(z.y) * rest),
          choose(is_real, copysign(0, z.x) * copysign(1, z.y), sine * sin(z.y) * rest)};
}

Pair tanh(const Pair& z) {
  const Value tangent = tan(z.y), sine = sinh(z.x);
  const Value secant_squared = 1 + tangent * tangent;
  const Value divisor = 1 + secant_squared * sine * sine;
  const Pair near{secant_squared * sqrt(1 + sine * sine) * sine / divisor, tangent / divisor};
  const Value rest = 4 * tangent / secant_squared * exp(-2 * fabs(z.x));
  const Pair result = choose(fabs(z.x) > 20, Pair{copysign(1, z.x), rest}, near);
  const Value is_real = (z.y == 0) | (isinf(z.x) & !isfinite(z.y));
  return {choose(z.x == 0, z.x, choose(isinf(z.x) | isfinite(z.y), result.x, tangent)),
          choose(is_real, copysign(0, z.y), result.y)};
}

Pair asin(const Pair& z) {
  const Inverse inverse = invert_sine(z);
  return {inverse.arcsine, copysign(inverse.height, z.y)};
}

Pair acos(const Pair& z) {
  const Inverse inverse = invert_sine(z);
  return {inverse.arccosine, -copysign(inverse.height, z.y)};
}

Pair atan(const Pair& z) { return over_i(atanh(times_i(z))); }
Pair asinh(const Pair& z) { return swapped(asin(swapped(z))); }

Pair acosh(const Pair& z) {
  const Inverse inverse = invert_sine(z);
  return {inverse.height, copysign(inverse.arccosine, z.y)};
}

Pair atanh(const Pair& z) {
  const Value x = fabs(z.x), y = fabs(z.y), size = abs(z);
  const Value gap = 1 - x;
  const Value length = choose((gap == 0) & (y < 1 / kFar), 0.5 * (ln2 - log(y)),
                              0.25 * log1p(4 * x / (gap * gap + y * y)));
  const Pair near{choose(x == 0, 0, length), 0.5 * atan2(2 * y, gap * (1 + x) - y * y)};
  const Pair far{choose(isinf(size), 0, x / size / size),
                 choose(isnan(y), y, kHalfPi - choose(isinf(size), 0, y / size / size))};
  const Pair result = choose(size > kFar, far, near);
  return {copysign(result.x, z.x), copysign(result.y, z.y)};
}

}  // namespace tercet::impl::formula
