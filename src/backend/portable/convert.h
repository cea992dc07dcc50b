// Conversion between any two dtypes. Integers wrap. Floats round once, to nearest even; on the way
// to an integer they truncate and saturate, and NaN gives 0.
//
// A dtype is a size and an encoding here. Kernels fix the sizes when they are compiled, which
// removes most of the branches below.
#pragma once

#include "backend/portable/half.h"

TERCET_NAMESPACE_BEGIN

enum { kAsBool, kAsSigned, kAsUnsigned, kAsFloat, kAsBFloat, kAsComplex };

#ifdef TERCET_HAS_FLOAT64
typedef double WidestReal;
#else
typedef float WidestReal;
#endif

// One element, filled up with zeros.
TERCET_STRUCT(Bits) {
  uint64_t low;
  uint64_t high;
};

// The exact value of any element.
TERCET_STRUCT(Number) {
  bool is_integer;
  bool is_negative;  // Of an integer.
  uint64_t integer;  // In two's complement.
  WidestReal real;
  WidestReal imaginary;
};

TERCET_FUNCTION WidestReal decode_real(uint64_t bits, int size, int encoding) {
#ifdef TERCET_HAS_FLOAT64
  if (size == 8) return bits_double(bits);
#endif
  const uint32_t word = (uint32_t)bits;
  if (size == 4) return bits_float(word);
  return encoding == kAsBFloat ? bfloat16_to_float(word) : float16_to_float(word);
}

TERCET_FUNCTION Number decode(Bits bits, int size, int encoding) {
  Number number = {false, false, 0, 0, 0};
  if (size == 16 || (size == 8 && encoding == kAsComplex)) {
    number.real = decode_real(bits.low, size / 2, kAsFloat);
    number.imaginary = decode_real(size == 8 ? bits.low >> 32 : bits.high, size / 2, kAsFloat);
  } else if (size > 1 && encoding >= kAsFloat) {
    number.real = decode_real(bits.low, size, encoding);
  } else {
    const int unused = 64 - 8 * size;
    const int64_t extended = (int64_t)(bits.low << unused) >> unused;
    number.is_integer = true;
    number.is_negative = encoding == kAsSigned && extended < 0;
    number.integer = encoding == kAsSigned ? (uint64_t)extended : bits.low;
  }
  return number;
}

TERCET_FUNCTION float nearest_float(Number number) {
  if (!number.is_integer) return (float)number.real;
  return number.is_negative ? (float)(int64_t)number.integer : (float)number.integer;
}

// An inexact result gets an odd last bit, so that rounding it again to fewer bits is as good as
// rounding the number itself.
TERCET_FUNCTION float odd_float(Number number) {
  const float nearest = nearest_float(number);
  const float size = fabs(nearest);
  bool is_above = size > fabs(number.real);
  bool is_below = size < fabs(number.real);
  if (number.is_integer) {
    const uint64_t magnitude = number.is_negative ? 0 - number.integer : number.integer;
    is_above = size >= 0x1p64f || (uint64_t)size > magnitude;
    is_below = !is_above && (uint64_t)size < magnitude;
  }
  return bits_float((float_bits(nearest) - (is_above ? 1 : 0)) | (is_above || is_below ? 1 : 0));
}

TERCET_FUNCTION uint64_t encode_real(Number number, int size, int encoding) {
#ifdef TERCET_HAS_FLOAT64
  if (size == 8) {
    if (!number.is_integer) return double_bits(number.real);
    return double_bits(number.is_negative ? (double)(int64_t)number.integer
                                          : (double)number.integer);
  }
#endif
  if (size == 4) return float_bits(nearest_float(number));
  const float odd = odd_float(number);
  return encoding == kAsBFloat ? float_to_bfloat16(odd) : float_to_float16(odd);
}

TERCET_FUNCTION uint64_t truncate_real(WidestReal real, int size, bool is_signed) {
  const uint64_t highest = ~(uint64_t)0 >> (64 - 8 * size + (is_signed ? 1 : 0));
  const WidestReal limit = 2 * (WidestReal)((highest >> 1) + 1);
  if (real >= limit) return highest;
  if (real > 0) return size == 8 ? (uint64_t)real : (uint32_t)real;
  if (is_signed && real <= -limit) return ~highest;
  if (is_signed && real < 0) return (uint64_t)(size == 8 ? (int64_t)real : (int32_t)real);
  return 0;
}

// Bits past the element's size are to be ignored.
TERCET_FUNCTION Bits encode(Number number, int size, int encoding) {
  Bits bits = {0, 0};
  if (size == 16 || (size == 8 && encoding == kAsComplex)) {
    const Number imaginary = {false, false, 0, number.imaginary, 0};
    bits.high = encode_real(imaginary, size / 2, kAsFloat);
    bits.low = encode_real(number, size / 2, kAsFloat) | (size == 8 ? bits.high << 32 : 0);
  } else if (size > 1 && encoding >= kAsFloat) {
    bits.low = encode_real(number, size, encoding);
  } else if (size == 1 && encoding == kAsBool) {
    bits.low = number.integer != 0 || number.real != 0 || number.imaginary != 0 ? 1 : 0;
  } else {
    bits.low = number.is_integer ? number.integer
                                 : truncate_real(number.real, size, encoding == kAsSigned);
  }
  return bits;
}

// A float needs no detour on its way to 16 bits, which is the commonest cast that rounds.
TERCET_FUNCTION Bits convert_bits(Bits bits, int from_size, int from, int to_size, int to) {
  if (from_size == 4 && from == kAsFloat && to_size == 2 && to >= kAsFloat) {
    const float value = bits_float((uint32_t)bits.low);
    bits.low = to == kAsBFloat ? float_to_bfloat16(value) : float_to_float16(value);
    return bits;
  }
  return encode(decode(bits, from_size, from), to_size, to);
}

TERCET_NAMESPACE_END
