// The headers in this folder compile as C++, CUDA and OpenCL C. They hold the structs that kernels
// take and the arithmetic for one element, so that no backend can disagree about either. How work
// is laid out stays in each backend's own kernels.
//
// TERCET_FUNCTION starts a function. TERCET_REAL_FUNCTION starts one that computes in `Real`: a
// template parameter in C++, and in OpenCL the type that goes with the program's dtype.
#pragma once

#ifdef __OPENCL_C_VERSION__

#pragma OPENCL FP_CONTRACT OFF

typedef int int32_t;
typedef long int64_t;
typedef uchar uint8_t;
typedef ushort uint16_t;
typedef uint uint32_t;
typedef ulong uint64_t;

#define TERCET_NAMESPACE_BEGIN
#define TERCET_NAMESPACE_END
#define TERCET_FUNCTION static inline
#define TERCET_REAL_FUNCTION static inline
#define TERCET_STRUCT(name) \
  typedef struct name name; \
  struct name
#define TERCET_GLOBAL global
#define TERCET_LOCAL local
#define TERCET_UNROLL _Pragma("unroll")

TERCET_FUNCTION uint32_t float_bits(float value) { return as_uint(value); }
TERCET_FUNCTION float bits_float(uint32_t bits) { return as_float(bits); }

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define TERCET_HAS_FLOAT64
TERCET_FUNCTION uint64_t double_bits(double value) { return as_ulong(value); }
TERCET_FUNCTION double bits_double(uint64_t bits) { return as_double(bits); }
#endif

#ifdef ELEMENT_float64
typedef double Real;
#else
typedef float Real;
#endif

#else

#ifdef __CUDACC_RTC__
// NVRTC has the functions of these headers built in, but not the headers.
typedef int int32_t;
typedef long long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef unsigned long long uint64_t;
#define INFINITY __int_as_float(0x7F800000)
#else
#include <cmath>
#include <cstdint>
#include <cstring>
#endif

#define TERCET_NAMESPACE_BEGIN namespace tercet::impl {
#define TERCET_NAMESPACE_END }
#ifdef __CUDACC__
#define TERCET_FUNCTION __host__ __device__ __forceinline__
#else
// Inlining lets these take the instruction set of the kernel that calls them.
#define TERCET_FUNCTION inline __attribute__((always_inline))
#endif
#define TERCET_REAL_FUNCTION \
  template <class Real>      \
  TERCET_FUNCTION
#define TERCET_STRUCT(name) struct name
#define TERCET_GLOBAL
#define TERCET_LOCAL
#define TERCET_HAS_FLOAT64
#ifdef __CUDA_ARCH__
#define TERCET_UNROLL _Pragma("unroll")
#else
#define TERCET_UNROLL
#endif

TERCET_NAMESPACE_BEGIN

// OpenCL C has these built in, overloaded for float and double.
#ifndef __CUDACC_RTC__
using std::ceil;
using std::fabs;
using std::floor;
using std::fma;
using std::frexp;
using std::ldexp;
using std::rint;
using std::round;
using std::sqrt;
#endif

TERCET_FUNCTION uint32_t mul_hi(uint32_t a, uint32_t b) {
#ifdef __CUDA_ARCH__
  return __umulhi(a, b);
#else
  return (uint32_t)(((uint64_t)a * b) >> 32);
#endif
}

template <class To, class From>
TERCET_FUNCTION To same_bits(From from) {
  To to{};
  memcpy(&to, &from, sizeof to);
  return to;
}

TERCET_FUNCTION uint32_t float_bits(float value) { return same_bits<uint32_t>(value); }
TERCET_FUNCTION float bits_float(uint32_t bits) { return same_bits<float>(bits); }
TERCET_FUNCTION uint64_t double_bits(double value) { return same_bits<uint64_t>(value); }
TERCET_FUNCTION double bits_double(uint64_t bits) { return same_bits<double>(bits); }

TERCET_NAMESPACE_END

#endif

TERCET_NAMESPACE_BEGIN

TERCET_FUNCTION int least(int a, int b) { return a < b ? a : b; }
TERCET_FUNCTION int greatest(int a, int b) { return a > b ? a : b; }
TERCET_FUNCTION int clamped(int value, int low, int high) {
  return least(greatest(value, low), high);
}

TERCET_REAL_FUNCTION bool is_finite(Real value) { return fabs(value) < (Real)INFINITY; }
TERCET_FUNCTION bool is_nan(float value) { return (float_bits(value) & 0x7FFFFFFF) > 0x7F800000; }

// Rounds to nearest even and saturates. NaN gives 0.
TERCET_FUNCTION uint8_t round_to_byte(float value) {
  return value > 0 ? (uint8_t)rint(value < 255 ? value : 255) : 0;
}

TERCET_NAMESPACE_END
