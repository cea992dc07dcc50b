// The 16-bit floats, by their bits. Narrowing rounds to nearest even and keeps NaN.
#pragma once

#include "backend/portable/prelude.h"

TERCET_NAMESPACE_BEGIN

TERCET_FUNCTION float bfloat16_to_float(uint32_t bits) { return bits_float(bits << 16); }

TERCET_FUNCTION uint16_t float_to_bfloat16(float value) {
  const uint32_t bits = float_bits(value);
  const uint32_t rounded = bits + 0x7FFF + ((bits >> 16) & 1);
  return (uint16_t)((is_nan(value) ? bits | 0x400000 : rounded) >> 16);
}

TERCET_FUNCTION float float16_to_float(uint32_t bits) {
  const uint32_t magnitude = bits & 0x7FFF;
  const uint32_t rebias = magnitude >= 0x7C00 ? 255 - 31 : 127 - 15;
  const uint32_t widened = magnitude < 0x400 ? float_bits((float)magnitude * 0x1p-24f)
                                             : (magnitude << 13) + (rebias << 23);
  return bits_float(widened | ((bits & 0x8000) << 16));
}

TERCET_FUNCTION uint16_t float_to_float16(float value) {
#ifdef __CUDA_ARCH__
  // The instruction would lose a NaN's sign and payload.
  if (!is_nan(value)) {
    uint16_t bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
  }
#endif
  const uint32_t sign = (float_bits(value) >> 16) & 0x8000;
  const uint32_t magnitude = float_bits(value) & 0x7FFFFFFF;
  uint32_t narrowed = (magnitude - ((127 - 15) << 23) + 0xFFF + ((magnitude >> 13) & 1)) >> 13;
  // Next to 0.5, floats are spaced as subnormal halves are, so the addition does the rounding.
  if (fabs(value) < 0x1p-14f) narrowed = float_bits(fabs(value) + 0.5f) - float_bits(0.5f);
  if (fabs(value) >= 0x1p16f) narrowed = 0x7C00;
  if (is_nan(value)) narrowed = 0x7E00 | ((magnitude >> 13) & 0x3FF);
  return (uint16_t)(sign | narrowed);
}

TERCET_NAMESPACE_END
