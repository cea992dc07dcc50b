// The elements of a GPU's resize. Either side may be sums that have yet to be rounded; in OpenCL,
// FROM_SUMS and TO_SUMS say so.
#pragma once

#include "backend/portable/advance.h"
#include "backend/portable/group_prelude.h"
#include "backend/portable/resize_plan.h"

TERCET_NAMESPACE_BEGIN

// A GPU converts far more slowly than it adds. From 2^23 on, a float's low bits are its integer.
TERCET_FUNCTION uint8_t byte_of(float value) {
  return (uint8_t)float_bits(fmin(fmax(value, 0.f), 255.f) + 0x1p23f);
}

#ifdef __OPENCL_C_VERSION__
enum { kGroup = GROUP };

#ifdef FROM_SUMS
typedef Real From;
TERCET_GROUP_FUNCTION Real real_of(From value) { return value; }
#elif defined(INTEGER)
typedef T From;
TERCET_GROUP_FUNCTION Real real_of(From value) { return bits_float(0x4B000000u + value) - 0x1p23f; }
#else
typedef T From;
TERCET_GROUP_FUNCTION Real real_of(From value) { return widen(value); }
#endif

#ifdef TO_SUMS
typedef Real To;
TERCET_GROUP_FUNCTION To rounded(Real value) { return value; }
#elif defined(INTEGER)
typedef T To;
TERCET_GROUP_FUNCTION To rounded(Real value) { return byte_of(value); }
#else
typedef T To;
TERCET_GROUP_FUNCTION To rounded(Real value) { return narrow(value); }
#endif

#else
template <class From, class To>
struct ResizeElement {
  TERCET_GROUP_FUNCTION RealFor<To> real_of(From value) { return cuda::widen(value); }
  TERCET_GROUP_FUNCTION To rounded(RealFor<To> value) {
    if constexpr (sizeof(To) == 1) {
      return byte_of(value);
    } else {
      return cuda::narrow<To>(value);
    }
  }
};
#endif

TERCET_NAMESPACE_END
