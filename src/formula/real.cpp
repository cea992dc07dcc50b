#include "formula/real.hpp"

#include <numbers>

namespace tercet::impl::formula {
namespace {

bool is_unsigned(Value a) { return is(a.dtype(), kUnsigned); }

int width_of(Value a) { return 8 * static_cast<int>(size_of(a.dtype())); }

Value is_valid_shift(Value count) { return (count >= 0) & (count < width_of(count)); }

struct Division {
  Value quotient, remainder;
};

Division divide_integers(Value a, Value b) {
  // Hardware traps on a divisor of 0, and on the lowest number divided by -1.
  const Value divisor = choose(is_unsigned(b) ? b == 0 : (b == 0) | (b == -1), 1, b);
  const Value truncated = a / divisor;
  const Value rest = a - truncated * divisor;
  if (is_unsigned(a)) return {choose(b == 0, 0, truncated), rest};
  const Value went_up = (rest != 0) & ((rest ^ b) < 0);
  return {choose(divisor == b, truncated - went_up, a * b), choose(went_up, rest + b, rest)};
}

// The quotient follows from the exact remainder, so that the two agree.
Division divide_reals(Value a, Value b) {
  const Value rest = fmod(a, b);
  const Value went_up = (rest != 0) & ((rest < 0) != (b < 0));
  const Value truncated = rint((a - rest) / b);
  const Value floored = copysign(choose(went_up, truncated - 1, truncated), a / b);
  return {choose(isfinite(a) & isfinite(b) & (b != 0), floored, floor(a / b)),
          copysign(choose(went_up, rest + b, rest), b)};
}

Division divide_down(Value a, Value b) {
  return a.is_integer() ? divide_integers(a, b) : divide_reals(a, b);
}

}  // namespace

Value isnan(Value a) { return not_equal(a, a); }
Value isinf(Value a) { return a.is_integer() ? isnan(a) : fabs(a) == kInfinity; }
Value isfinite(Value a) { return a.is_integer() ? equal(a, a) : fabs(a) < kInfinity; }
Value signbit(Value a) { return (a.is_integer() ? a : bit_cast(a, truth_for(a.dtype()))) < 0; }

Value abs(Value a) {
  if (!a.is_integer()) return fabs(a);
  return is_unsigned(a) ? a : maximum(a, -a);
}

// Adding 0 keeps NaN, and takes the sign off a zero.
Value sign(Value a) { return choose(a > 0, 1, choose(a < 0, -1, a + 0)); }

Value round(Value a) { return a.is_integer() ? a : rint(a); }

// Equal infinities have no difference.
Value logaddexp(Value a, Value b) {
  return choose(a == b, a + std::numbers::ln2, maximum(a, b) + log1p(exp(-fabs(a - b))));
}

// Floats of one sign are in the order of their bits.
Value nextafter(Value a, Value b, DType dtype) {
  const DType word = integer_of_size(size_of(dtype), true);
  const Value bits = convert(bit_cast(convert(fabs(a), dtype), word), truth_for(a.dtype()));
  const Value is_outward = (a == 0) | ((a < b) == (a > 0));
  const Value next = bit_cast(convert(choose(is_outward, bits + 1, bits - 1), word), dtype);
  const Value stepped = copysign(convert(next, a.dtype()), choose(a == 0, b, a));
  return choose(isnan(a), a, choose((a == b) | isnan(b), b, stepped));
}

Value floor_divide(Value a, Value b) { return divide_down(a, b).quotient; }
Value remainder(Value a, Value b) { return divide_down(a, b).remainder; }

Value power(Value a, Value b) {
  if (!a.is_integer()) return pow(a, b);
  if (is_unsigned(a)) return raise(a, b);
  return choose((b < 0) & (abs(a) != 1), 0, raise(a, choose(b < 0, b & 1, b)));
}

Value shifted_left(Value a, Value count) {
  return choose(is_valid_shift(count), shift_left(a, count & (width_of(a) - 1)), 0);
}

Value shifted_right(Value a, Value count) {
  const Value shifted = shift_right(a, choose(is_valid_shift(count), count, width_of(a) - 1));
  return is_unsigned(a) ? choose(is_valid_shift(count), shifted, 0) : shifted;
}

}  // namespace tercet::impl::formula
