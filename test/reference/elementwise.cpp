#include "reference/elementwise.hpp"

#include <algorithm>
#include <cmath>

#include "tercet/elementwise.hpp"

namespace tercet::test::reference {
namespace {

Whole floor_quotient(Whole a, Whole b) {
  if (b == 0) return 0;
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

Number floor_quotient(Number a, Number b) {
  if (!std::isfinite(a) || !std::isfinite(b) || b == 0 || a == 0) return std::floor(a / b);
  const Number rest = std::fmod(a, b);
  const Number toward_zero = std::fabs(std::rint((a - rest) / b));
  return (a < 0) == (b < 0) ? toward_zero : -toward_zero - (rest != 0 ? 1 : 0);
}

Number modulo(Number a, Number b) {
  const Number rest = std::fmod(a, b);
  if (rest == 0) return std::copysign(Number{0}, b);
  return (rest < 0) == (b < 0) ? rest : rest + b;
}

Whole whole_power(Whole a, Whole b) {
  if (b < 0 && a != 1 && a != -1) return 0;
  std::uint64_t power = 1;
  for (int bit = 63; bit >= 0; --bit) {
    power *= power;
    if (((b >> bit) & 1) != 0) power *= static_cast<std::uint64_t>(a);
  }
  return power;
}

Whole whole_product(Whole a, Whole b) {
  return static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b);
}

Whole shifted_left(Whole a, Whole b) {
  return b < 0 || b > 63 ? 0 : static_cast<std::uint64_t>(a) << b;
}
Whole shifted_right(Whole a, Whole b) { return a >> (b < 0 || b > 100 ? 100 : b); }

Number log_of_sum(Number a, Number b) {
  if (std::isnan(a) || std::isnan(b)) return kNaN;
  const auto [low, high] = std::minmax(a, b);
  return std::isinf(high) ? high : high + std::log1p(std::exp(low - high));
}

// The standard leaves the choice between two zeros open. Tercet gives the second.
Number extreme(Number a, Number b, bool is_a_beyond) {
  return std::isnan(a) || is_a_beyond ? a : b;
}

template <class T>
T sign_of(T a) {
  if (a > 0) return 1;
  return a < 0 ? -1 : a + 0;
}

// Sums the power series near 0, where the plain formula cancels.
Complex near_zero(Complex z, Complex plain, bool is_logarithm) {
  if (!(std::abs(z) < 0.25)) return plain;
  Complex sum = 0, term = z;
  for (int n = 1; n < 40; ++n) {
    sum += is_logarithm ? term / Number(n) : term;
    term *= is_logarithm ? -z : z / Number(n + 1);
  }
  return {sum.real(), z.imag() == 0 ? z.imag() : sum.imag()};
}

Complex complex_expm1(Complex z) { return near_zero(z, std::exp(z) - Number{1}, false); }
Complex complex_log1p(Complex z) { return near_zero(z, std::log(z + Number{1}), true); }

// What OpenCL 1.2 allows its math functions, at the most. The other backends do better.
constexpr double kLibraryUlps = 6;
constexpr double kPowUlps = 16;

}  // namespace

#define UNARY(function) \
  .name = #function, .call = [](const Array& a, const Array&) { return function(a); }
#define BINARY(function) \
  .name = #function, .call = [](const Array& a, const Array& b) { return function(a, b); }
#define INTEGER(...) \
  .integer = []([[maybe_unused]] Whole a, [[maybe_unused]] Whole b) -> Whole { return __VA_ARGS__; }
#define REAL(...) \
  .real = []([[maybe_unused]] Number a, [[maybe_unused]] Number b) -> Number { return __VA_ARGS__; }
#define COMPLEX(...) \
  .complex = [](Complex a, [[maybe_unused]] Complex b) -> Complex { return __VA_ARGS__; }
#define ORDERED(...) INTEGER(__VA_ARGS__), REAL(__VA_ARGS__)
#define ALL(...) ORDERED(__VA_ARGS__), COMPLEX(__VA_ARGS__)
#define LIBRARY(function)                                                                 \
  {UNARY(function), .gives = floating, REAL(std::function(a)), COMPLEX(std::function(a)), \
   .ulps = kLibraryUlps}

const std::vector<Function>& functions() {
  using enum Gives;
  // clang-format off
  static const std::vector<Function> table{
      {BINARY(add), .gives = same, ALL(a + b)},
      {BINARY(subtract), .gives = same, ALL(a - b), .takes_bools = false},
      {BINARY(multiply), .gives = same, INTEGER(whole_product(a, b)), REAL(a * b), COMPLEX(a * b),
       .has_complex_special_cases = false},
      {BINARY(divide), .gives = floating, REAL(a / b), COMPLEX(a / b),
       .has_complex_special_cases = false},
      {BINARY(floor_divide), .gives = same, ORDERED(floor_quotient(a, b)), .ulps = 2,
       .takes_bools = false},
      {BINARY(remainder), .gives = same, INTEGER(b == 0 ? 0 : a - b * floor_quotient(a, b)),
       REAL(modulo(a, b)), .takes_bools = false},
      {UNARY(negative), .gives = same, ALL(-a), .takes_bools = false},
      {UNARY(positive), .gives = same, ALL(a), .takes_bools = false},
      {UNARY(reciprocal), .gives = floating, REAL(1 / a), COMPLEX(Number{1} / a),
       .has_complex_special_cases = false},
      {UNARY(square), .gives = same, INTEGER(whole_product(a, a)), REAL(a * a), COMPLEX(a * a),
       .takes_bools = false, .has_complex_special_cases = false},
      {UNARY(abs), .gives = part, INTEGER(a < 0 ? -a : a), REAL(std::abs(a)), COMPLEX(std::abs(a))},
      {UNARY(sign), .gives = same, ORDERED(sign_of(a)), COMPLEX(a / std::abs(a)),
       .takes_bools = false, .has_complex_special_cases = false},
      {BINARY(pow), .gives = same, INTEGER(whole_power(a, b)), REAL(std::pow(a, b)),
       COMPLEX(std::pow(a, b)), .ulps = kPowUlps, .takes_bools = false,
       .has_complex_special_cases = false},
      {BINARY(maximum), .gives = same, INTEGER(std::max(a, b)), REAL(extreme(a, b, a > b))},
      {BINARY(minimum), .gives = same, INTEGER(std::min(a, b)), REAL(extreme(a, b, a < b))},

      {UNARY(ceil), .gives = same, INTEGER(a), REAL(std::ceil(a))},
      {UNARY(floor), .gives = same, INTEGER(a), REAL(std::floor(a))},
      {UNARY(trunc), .gives = same, INTEGER(a), REAL(std::trunc(a))},
      {UNARY(round), .gives = same, INTEGER(a), REAL(std::rint(a)),
       COMPLEX({std::rint(a.real()), std::rint(a.imag())})},

      LIBRARY(exp), LIBRARY(log), LIBRARY(log10), LIBRARY(sin), LIBRARY(cos), LIBRARY(tan),
      LIBRARY(asin), LIBRARY(acos), LIBRARY(atan), LIBRARY(sinh), LIBRARY(cosh), LIBRARY(tanh),
      LIBRARY(asinh), LIBRARY(acosh), LIBRARY(atanh),
      {UNARY(sqrt), .gives = floating, REAL(std::sqrt(a)), COMPLEX(std::sqrt(a))},
      {UNARY(expm1), .gives = floating, REAL(std::expm1(a)), COMPLEX(complex_expm1(a)),
       .ulps = kLibraryUlps},
      {UNARY(log1p), .gives = floating, REAL(std::log1p(a)), COMPLEX(complex_log1p(a)),
       .ulps = kLibraryUlps},
      {UNARY(log2), .gives = floating, REAL(std::log2(a)), COMPLEX(std::log(a) / std::log(2.0L)),
       .ulps = kLibraryUlps},
      {BINARY(atan2), .gives = floating, REAL(std::atan2(a, b)), .ulps = kLibraryUlps},
      {BINARY(hypot), .gives = floating, REAL(std::hypot(a, b)), .ulps = kLibraryUlps},
      {BINARY(logaddexp), .gives = floating, REAL(log_of_sum(a, b)), .ulps = kLibraryUlps},
      {BINARY(copysign), .gives = floating, REAL(std::copysign(a, b))},

      {UNARY(real), .gives = part, ORDERED(a), COMPLEX(a.real())},
      {UNARY(imag), .gives = part, ORDERED(0), COMPLEX(a.imag())},
      {UNARY(conj), .gives = same, ORDERED(a), COMPLEX(std::conj(a))},

      {BINARY(tercet::equal), .gives = truth, ALL(a == b)},
      {BINARY(not_equal), .gives = truth, ALL(a != b)},
      {BINARY(less), .gives = truth, ORDERED(a < b)},
      {BINARY(less_equal), .gives = truth, ORDERED(a <= b)},
      {BINARY(greater), .gives = truth, ORDERED(a > b)},
      {BINARY(greater_equal), .gives = truth, ORDERED(a >= b)},
      {UNARY(isfinite), .gives = truth, INTEGER(1), REAL(std::isfinite(a)),
       COMPLEX(std::isfinite(a.real()) && std::isfinite(a.imag()))},
      {UNARY(isinf), .gives = truth, INTEGER(0), REAL(std::isinf(a)),
       COMPLEX(std::isinf(a.real()) || std::isinf(a.imag()))},
      {UNARY(isnan), .gives = truth, INTEGER(0), REAL(std::isnan(a)),
       COMPLEX(std::isnan(a.real()) || std::isnan(a.imag()))},
      {UNARY(signbit), .gives = truth, INTEGER(a < 0), REAL(std::signbit(a))},

      {BINARY(logical_and), .gives = truth, ALL(a != decltype(a){} && b != decltype(b){})},
      {BINARY(logical_or), .gives = truth, ALL(a != decltype(a){} || b != decltype(b){})},
      {BINARY(logical_xor), .gives = truth, ALL((a != decltype(a){}) != (b != decltype(b){}))},
      {UNARY(logical_not), .gives = truth, ALL(a == decltype(a){})},

      {BINARY(bitwise_and), .gives = same, INTEGER(a & b)},
      {BINARY(bitwise_or), .gives = same, INTEGER(a | b)},
      {BINARY(bitwise_xor), .gives = same, INTEGER(a ^ b)},
      {UNARY(bitwise_invert), .gives = same, INTEGER(~a)},
      {BINARY(bitwise_left_shift), .gives = same, INTEGER(shifted_left(a, b)), .takes_bools = false},
      {BINARY(bitwise_right_shift), .gives = same, INTEGER(shifted_right(a, b)),
       .takes_bools = false},
  };
  // clang-format on
  return table;
}

}  // namespace tercet::test::reference
