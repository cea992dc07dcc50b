// What the generated source of an expression's kernel starts with, on CUDA and on OpenCL. A thread
// computes LANES neighbours in row-major order, which it moves as one word where it can.
//
// The generator first defines LANES, RANK, INPUTS, CONSTANTS, and IS_NARROW: whether 32 bits hold
// every position and offset.
#pragma once

#include "backend/portable/convert.h"
#include "backend/portable/divider.h"
#include "backend/portable/power.h"

#ifdef __OPENCL_C_VERSION__
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define RESTRICT restrict
#define THREAD_NUMBER ((int64_t)get_global_id(0))
#define THREAD_TOTAL ((int64_t)get_global_size(0))
#define PAIR(Type, x, y) (Type)(x, y)

TERCET_FUNCTION float hardware_widen(uint16_t bits) { return vload_half(0, (const half*)&bits); }
TERCET_FUNCTION uint16_t hardware_narrow(float value) {
  uint16_t bits;
  vstore_half_rte(value, 0, (half*)&bits);
  return bits;
}
#else
using namespace tercet::impl;

#define KERNEL extern "C" __global__ void __launch_bounds__(GROUP)
#define RESTRICT __restrict__
#define THREAD_NUMBER ((int64_t)blockIdx.x * GROUP + threadIdx.x)
#define THREAD_TOTAL ((int64_t)gridDim.x * GROUP)
#define PAIR(Type, x, y) (Type{x, y})

TERCET_FUNCTION float hardware_widen(uint16_t bits) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}
TERCET_FUNCTION uint16_t hardware_narrow(float value) {
  uint16_t bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
}
#endif

// The hardware may drop the sign of a NaN, which signbit and copysign show.
TERCET_FUNCTION float widen_half(uint16_t bits) {
  return bits_float(float_bits(hardware_widen(bits)) | (uint32_t)(bits & 0x8000) << 16);
}
TERCET_FUNCTION uint16_t narrow_half(float value) {
  return hardware_narrow(value) | (float_bits(value) >> 16 & 0x8000);
}

TERCET_FUNCTION Bits low_bits(uint64_t low) {
  const Bits bits = {low, 0};
  return bits;
}

#if IS_NARROW
typedef int32_t Index;
#define QUOTIENT(number, by) quotient_of(number, by)
#else
typedef int64_t Index;
#define QUOTIENT(number, by) divide(number, by).quotient
#endif

// The host writes this as a list of words. C has no empty arrays, so two have a spare entry.
TERCET_STRUCT(Arguments) {
  Divider extents[RANK];
  int64_t count;
  int64_t places[INPUTS * (1 + RANK) + 1];  // For each input, its offset and its strides.
  uint64_t constants[2 * CONSTANTS + 1];
};

#define START(buffer, input) (buffer + arguments.places[input * (1 + RANK)])

TERCET_FUNCTION Index offset_of(const Arguments* arguments, int input, Index position) {
  const int strides = input * (1 + RANK) + 1;
  Index offset = 0;
  TERCET_UNROLL
  for (int axis = RANK - 1; axis > 0; --axis) {
    const Index rest = QUOTIENT(position, arguments->extents[axis]);
    offset += (position - rest * (Index)arguments->extents[axis].divisor) *
              (Index)arguments->places[strides + axis];
    position = rest;
  }
  return offset + position * (Index)arguments->places[strides];
}

#define FOR_EACH_PACK(first)                                           \
  for (int64_t first = THREAD_NUMBER * LANES; first < arguments.count; \
       first += THREAD_TOTAL * LANES)

#define FOR_EACH_LANE TERCET_UNROLL for (int lane = 0; lane < LANES; ++lane)

// Lanes past the end repeat the first, and are not stored.
#define IS_WHOLE (arguments.count - first >= LANES)
#define POSITION ((Index)(IS_WHOLE || first + lane < arguments.count ? first + lane : first))

// The ways to load an input: `pack` has the members `lanes` and `word`.
#define LOAD_EACH(pack, Word, from, input) \
  FOR_EACH_LANE pack.lanes[lane] = from[offset_of(&arguments, input, POSITION)]

#define LOAD_ONE(pack, Word, from, input) \
  FOR_EACH_LANE pack.lanes[lane] = from[offset_of(&arguments, input, (Index)first)]

#define LOAD_ROW(pack, Word, from, input) \
  pack.word = *(TERCET_GLOBAL const Word*)(from + offset_of(&arguments, input, (Index)first))

#define LOAD_DENSE(pack, Word, from, input)                 \
  if (IS_WHOLE) {                                           \
    pack.word = *(TERCET_GLOBAL const Word*)(from + first); \
  } else {                                                  \
    FOR_EACH_LANE pack.lanes[lane] = from[POSITION];        \
  }

#define STORE(pack, Word, to)                                                              \
  if (IS_WHOLE) {                                                                          \
    *(TERCET_GLOBAL Word*)(to + first) = pack.word;                                        \
  } else {                                                                                 \
    FOR_EACH_LANE if (first + lane < arguments.count) to[first + lane] = pack.lanes[lane]; \
  }
