// Division by a number that the host knows, as a multiplication.
#pragma once

#include "backend/portable/prelude.h"

TERCET_NAMESPACE_BEGIN

TERCET_STRUCT(Divider) {
  int64_t divisor;
  uint32_t multiplier;
  uint32_t shift;
};

TERCET_STRUCT(Division) {
  int64_t quotient;
  int64_t remainder;
};

TERCET_FUNCTION Divider divider_of(int64_t divisor) {
  Divider divider = {divisor, 0, 0};
  while (divider.shift < 31 && ((int64_t)1 << divider.shift) < divisor) ++divider.shift;
  const int64_t excess = ((int64_t)1 << divider.shift) - divisor;
  if (excess > 0) divider.multiplier = (uint32_t)((excess << 32) / divisor + 1);
  return divider;
}

// For a number below 2^31.
TERCET_FUNCTION int quotient_of(int number, Divider by) {
  return (int)((mul_hi((uint32_t)number, by.multiplier) + (uint32_t)number) >> by.shift);
}

// For any number that is not negative. Only huge arrays take the slow way.
TERCET_FUNCTION Division divide(int64_t number, Divider by) {
  Division result;
  if (number >> 31 == 0) {
    const uint32_t quotient = (uint32_t)quotient_of((int)number, by);
    result.quotient = quotient;
    result.remainder = (uint32_t)number - quotient * (uint32_t)by.divisor;
  } else {
    result.quotient = number / by.divisor;
    result.remainder = number - result.quotient * by.divisor;
  }
  return result;
}

TERCET_NAMESPACE_END
