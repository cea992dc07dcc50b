// The arithmetic of products. T is stored, and the host defines Sum, in which terms are added. For
// integers, which are unsigned so that they wrap, and for complex numbers, it defines STORED too.
#pragma once

#include "backend/opencl/kernel.h"
#include "backend/portable/matmul_plan.h"

#ifdef STORED
typedef STORED T;
TERCET_FUNCTION Sum widen(T value) { return value; }
TERCET_FUNCTION T narrow(Sum value) { return (T)value; }
#else
#include "backend/opencl/element.h"
#endif

#if defined(COMPLEX)
TERCET_FUNCTION Sum conjugate(Sum value) { return (Sum)(value.x, -value.y); }
TERCET_FUNCTION Sum multiply_add(Sum a, Sum b, Sum sum) {
  return fma(a.yy, (Sum)(-b.y, b.x), fma(a.xx, b, sum));
}
#elif defined(STORED)
TERCET_FUNCTION Sum conjugate(Sum value) { return value; }
TERCET_FUNCTION Sum multiply_add(Sum a, Sum b, Sum sum) { return a * b + sum; }
#else
TERCET_FUNCTION Sum conjugate(Sum value) { return value; }
TERCET_FUNCTION Sum multiply_add(Sum a, Sum b, Sum sum) { return fma(a, b, sum); }
#endif
