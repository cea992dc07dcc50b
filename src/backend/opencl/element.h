// The types for the dtype that the host names, as in ELEMENT_float32: T is stored, and Real is
// computed with. 16-bit floats are stored as their bits, so no extension is needed.
#pragma once

#include "backend/opencl/kernel.h"
#include "backend/portable/half.h"

#if defined(ELEMENT_float32) || defined(ELEMENT_float64)
typedef Real T;
TERCET_FUNCTION Real widen(T value) { return value; }
TERCET_FUNCTION T narrow(Real value) { return value; }

#elif defined(ELEMENT_float16)
typedef ushort T;
TERCET_FUNCTION Real widen(T value) { return vload_half(0, (const half*)&value); }
TERCET_FUNCTION T narrow(Real value) {
  T bits;
  vstore_half_rte(value, 0, (half*)&bits);
  return bits;
}

#elif defined(ELEMENT_bfloat16)
typedef ushort T;
TERCET_FUNCTION Real widen(T value) { return bfloat16_to_float(value); }
TERCET_FUNCTION T narrow(Real value) { return float_to_bfloat16(value); }

#else
typedef INTEGER T;
TERCET_FUNCTION T widen(T value) { return value; }
// Of the integers, only bytes are filtered or resampled.
TERCET_FUNCTION T narrow(Real value) { return round_to_byte(value); }
#endif

// Elements are compared by their keys.
#if defined(ELEMENT_float16)
// Converting a half that is in a register may send it through memory, so this orders its bits.
typedef int Key;
TERCET_FUNCTION Key key_of(T value) {
  const int magnitude = value & 0x7FFF;
  return magnitude > 0x7C00 ? 0x8000 : (value > 0x7FFF ? -magnitude : magnitude);
}
#elif defined(INTEGER)
typedef T Key;
TERCET_FUNCTION Key key_of(T value) { return value; }
#else
typedef Real Key;
TERCET_FUNCTION Key key_of(T value) { return widen(value); }
#endif

// Whether a later element takes the maximum from an earlier one. NaN is the greatest value.
TERCET_FUNCTION bool beats(Key later, Key earlier) {
  return !(later <= earlier) & (earlier == earlier);
}
