// Each elementwise function, on numbers that are wide enough to hold any element exactly.
#pragma once

#include <complex>
#include <string_view>
#include <vector>

#include "support/tensor.hpp"

namespace tercet::test::reference {

using Complex = std::complex<Number>;
__extension__ using Whole = __int128;

enum class Gives : std::uint8_t { same, floating, part, truth };

// A version is null where the function does not take that kind of dtype, or, for integers, where it
// takes them as floats. Unary functions ignore their second operand.
struct Function {
  std::string_view name;
  Array (*call)(const Array&, const Array&);
  Gives gives;
  Whole (*integer)(Whole, Whole) = nullptr;
  Number (*real)(Number, Number) = nullptr;
  Complex (*complex)(Complex, Complex) = nullptr;

  double ulps = 0;  // The error that is allowed for real numbers, beside the last rounding.
  bool takes_bools = true;
  bool has_complex_special_cases = true;  // False where the standard leaves them open.
};

const std::vector<Function>& functions();

}  // namespace tercet::test::reference
