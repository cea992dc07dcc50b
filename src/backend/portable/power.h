#pragma once

#include "backend/portable/prelude.h"

TERCET_NAMESPACE_BEGIN

// Modulo 2^64, and so modulo every narrower width too.
TERCET_FUNCTION uint64_t wrapping_power(uint64_t base, uint64_t exponent) {
  uint64_t power = 1;
  for (; exponent != 0; exponent >>= 1, base *= base) {
    if ((exponent & 1) != 0) power *= base;
  }
  return power;
}

TERCET_NAMESPACE_END
