// The arithmetic of reductions and scans. Each element gives a term, terms are combined into a
// state, and a state is finished into a result. A state is one of these:
//
//   an integer  a sum or product that wraps at 64 bits
//   a real      a sum in float or double
//   a pair      a complex sum or product, the sums of deviations and of their squares, or a real
//               product that is scaled: a mantissa and an exponent
//   a key       a maximum among unsigned numbers that sort as the elements do, or in reverse
//
// Kernels fix the state and the size of an element when they are compiled. The rest is a rule, on
// which all threads branch alike.
#pragma once

#include "backend/portable/convert.h"

#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

TERCET_NAMESPACE_BEGIN

#ifdef __OPENCL_C_VERSION__
typedef KEY Key;
TERCET_STRUCT(RealPair) { Real first, second; };
#define TERCET_KEY_FUNCTION static inline
#define TERCET_PAIR RealPair
#else
template <class Real>
struct alignas(2 * sizeof(Real)) RealPair {
  Real first, second;
};
#define TERCET_KEY_FUNCTION \
  template <class Key>      \
  TERCET_FUNCTION
#define TERCET_PAIR RealPair<Real>
#endif

enum {
  kTermValue,
  kTermIsNonzero,
  kTermFactor,     // A mantissa and an exponent.
  kTermOffset,     // From the run's center.
  kTermDeviation,  // The same, and its square.
  kTermKey,
  kTermRank,   // A key above the inverted position, so that the first of equals is the greatest.
  kTermMatch,  // The inverted position, if the element equals the run's center.
};

enum {
  kFinishAsIs,
  kFinishProduct,  // Of a mantissa and its power of two.
  kFinishMean,
  kFinishOffset,  // A mean, or 0 if that is not finite.
  kFinishVariance,
  kFinishStandardDeviation,
  kFinishAny,
  kFinishAll,
  kFinishPosition,
};

TERCET_STRUCT(FoldRule) {
  // Masks for an element's bits.
  uint64_t sign;       // Zero if it has none.
  uint64_t magnitude;  // The bits that are all clear only in a zero.
  uint64_t infinity;   // Greater magnitudes are NaN.
  uint64_t negation;   // Those that sort in reverse below zero.
  uint64_t flip;       // Those that every key inverts.

  uint64_t position_mask;
  int64_t count;     // Of the terms in a result.
  uint64_t divisor;  // The bits of a Real.
  int32_t term, finish, is_product, is_scaled;
  int32_t encoding, result_encoding, result_size;
};

TERCET_FUNCTION bool has_centered_terms(FoldRule rule) {
  return rule.term == kTermOffset || rule.term == kTermDeviation;
}

TERCET_FUNCTION uint64_t integer_value(FoldRule rule, uint64_t bits) {
  return (bits ^ rule.sign) - rule.sign;
}

TERCET_FUNCTION uint64_t nonzero_term(FoldRule rule, uint64_t bits) {
  return (bits & rule.magnitude) != 0 ? 1 : 0;
}

TERCET_FUNCTION uint64_t integer_term(FoldRule rule, uint64_t bits) {
  return rule.term == kTermIsNonzero ? nonzero_term(rule, bits) : integer_value(rule, bits);
}

TERCET_FUNCTION uint64_t combine_integers(FoldRule rule, uint64_t a, uint64_t b) {
  return rule.is_product ? a * b : a + b;
}

TERCET_FUNCTION uint64_t finish_integer(FoldRule rule, uint64_t state) {
  if (rule.finish == kFinishAny) return state != 0 ? 1 : 0;
  if (rule.finish == kFinishAll) return state == (uint64_t)rule.count ? 1 : 0;
  return state;
}

// As float16_to_float, by the device's own instruction.
TERCET_FUNCTION float widen_float16(uint16_t bits) {
#if defined(__CUDA_ARCH__)
  return __half2float(__ushort_as_half(bits));
#elif defined(__OPENCL_C_VERSION__)
  return vload_half(0, (const half*)&bits);
#else
  return float16_to_float(bits);
#endif
}

// An element that is not complex, as a Real, less the center.
TERCET_REAL_FUNCTION Real deviation_of(FoldRule rule, uint64_t bits, int size, Real center) {
  if (size > 1 && rule.encoding >= kAsFloat) {
    if (size == 8) return (Real)decode_real(bits, 8, kAsFloat) - center;
    if (size == 4) return bits_float((uint32_t)bits) - center;
    if (rule.encoding == kAsBFloat) return bfloat16_to_float((uint32_t)bits) - center;
    return widen_float16((uint16_t)bits) - center;
  }
  if (size < 4) return (Real)(int32_t)integer_value(rule, bits) - center;
  if (size == 4) return (rule.sign != 0 ? (Real)(int32_t)bits : (Real)(uint32_t)bits) - center;
  return (rule.sign != 0 ? (Real)(int64_t)bits : (Real)bits) - center;
}

// The mantissa's magnitude is at least 1 and less than 2, unless the value is 0, infinite or NaN:
// these stand for themselves. The exponent is a Real, so that it never wraps. Unlike frexp, this
// can be vectorised.
TERCET_REAL_FUNCTION TERCET_PAIR split_factor(Real value) {
  const bool is_small = fabs(value) < (Real)0x1p-64f;  // As all subnormals are.
  const Real normal = value * (is_small ? (Real)0x1p64f : (Real)1);
  const Real lift = is_small ? (Real)64 : (Real)0;
  const bool is_special = value == 0 || !is_finite(value);
#ifdef TERCET_HAS_FLOAT64
  if (sizeof(Real) == 8) {
    const uint64_t bits = double_bits(normal), field = (uint64_t)0x7FF << 52;
    const uint64_t one = is_special ? bits & field : (uint64_t)1023 << 52;
    const TERCET_PAIR factor = {(Real)bits_double((bits & ~field) | one),
                                (Real)((int32_t)(bits >> 52 & 0x7FF) - 1023) - lift};
    return factor;
  }
#endif
  const uint32_t bits = float_bits((float)normal), field = 0xFFU << 23;
  const uint32_t one = is_special ? bits & field : 127U << 23;
  const TERCET_PAIR factor = {bits_float((bits & ~field) | one),
                              (Real)((int32_t)(bits >> 23 & 0xFF) - 127) - lift};
  return factor;
}

TERCET_REAL_FUNCTION TERCET_PAIR combine_factors(TERCET_PAIR a, TERCET_PAIR b) {
  const Real mantissa = a.first * b.first, exponent = a.second + b.second;
  const bool carries = fabs(mantissa) >= 2;
  const TERCET_PAIR product = {carries ? mantissa / 2 : mantissa,
                               carries ? exponent + 1 : exponent};
  return product;
}

// Each half of the exponent gives a normal power of two, so only the last multiplication rounds.
TERCET_REAL_FUNCTION Real finish_product(TERCET_PAIR product) {
  const Real limit = sizeof(Real) == 8 ? 2000 : 250;
  const Real raised = product.second > -limit ? product.second : -limit;
  const int32_t exponent = (int32_t)(raised < limit ? raised : limit);
  const int32_t early = exponent / 2, late = exponent - early;
#ifdef TERCET_HAS_FLOAT64
  if (sizeof(Real) == 8) {
    return product.first * (Real)bits_double((uint64_t)(early + 1023) << 52) *
           (Real)bits_double((uint64_t)(late + 1023) << 52);
  }
#endif
  return product.first * bits_float((uint32_t)(early + 127) << 23) *
         bits_float((uint32_t)(late + 127) << 23);
}

TERCET_REAL_FUNCTION Real divided(FoldRule rule, Real sum) {
  return sum / (Real)decode_real(rule.divisor, (int)sizeof(Real), kAsFloat);
}

TERCET_REAL_FUNCTION Real finish_real(FoldRule rule, Real state) {
  return rule.finish == kFinishMean ? divided(rule, state) : state;
}

TERCET_REAL_FUNCTION Real finish_offset(FoldRule rule, Real sum) {
  const Real mean = divided(rule, sum);
  return is_finite(mean) ? mean : (Real)0;
}

// An infinite value makes the square NaN, so that an infinite square always means an overflow.
TERCET_REAL_FUNCTION TERCET_PAIR real_moments(Real value, Real center) {
  const Real deviation = value - center;
  const TERCET_PAIR moments = {deviation, deviation * deviation + 0 * value};
  return moments;
}

// The moments of a real offset are formed too, and the square is dropped at the end.
TERCET_REAL_FUNCTION TERCET_PAIR real_pair_term(FoldRule rule, Real value, Real center) {
  return rule.term == kTermFactor ? split_factor(value) : real_moments(value, center);
}

TERCET_REAL_FUNCTION TERCET_PAIR complex_offset(TERCET_PAIR value, TERCET_PAIR center) {
  const TERCET_PAIR offset = {value.first - center.first, value.second - center.second};
  return offset;
}

// There is no room for a sum of complex deviations, so their center has to be the mean.
TERCET_REAL_FUNCTION TERCET_PAIR complex_moments(TERCET_PAIR value, TERCET_PAIR center) {
  const TERCET_PAIR moments = {0, real_moments(value.first, center.first).second +
                                      real_moments(value.second, center.second).second};
  return moments;
}

TERCET_REAL_FUNCTION TERCET_PAIR complex_term(FoldRule rule, TERCET_PAIR value,
                                              TERCET_PAIR center) {
  if (!has_centered_terms(rule)) return value;
  return rule.term == kTermOffset ? complex_offset(value, center) : complex_moments(value, center);
}

TERCET_REAL_FUNCTION TERCET_PAIR combine_pairs(FoldRule rule, TERCET_PAIR a, TERCET_PAIR b) {
  const TERCET_PAIR sum = {a.first + b.first, a.second + b.second};
  if (!rule.is_product) return sum;
  const TERCET_PAIR product = {a.first * b.first - a.second * b.second,
                               a.first * b.second + a.second * b.first};
  return rule.is_scaled ? combine_factors(a, b) : product;
}

TERCET_FUNCTION bool finishes_spread(FoldRule rule) {
  return rule.finish == kFinishVariance || rule.finish == kFinishStandardDeviation;
}

// The sum of the deviations corrects for a center that is not quite the mean. Squares that have
// overflowed take no correction, which might be infinite too.
TERCET_REAL_FUNCTION Real finish_spread(FoldRule rule, TERCET_PAIR moments) {
  const Real excess = moments.first * (moments.first / (Real)rule.count);
  const Real squares = moments.second - (is_finite(moments.second) ? excess : (Real)0);
  const Real variance = divided(rule, squares < 0 ? (Real)0 : squares);
  return rule.finish == kFinishVariance ? variance : sqrt(variance);
}

// NaN has the greatest key in both directions, and -0 is less than 0.
TERCET_KEY_FUNCTION Key order_key(FoldRule rule, Key bits) {
  const Key key = bits ^ (Key)rule.flip ^ ((bits & (Key)rule.sign) != 0 ? (Key)rule.negation : 0);
  const bool is_not_a_number = (bits & (Key)rule.magnitude) > (Key)rule.infinity;
  return is_not_a_number ? (Key)(rule.magnitude | rule.sign) : key;
}

// Likewise, but both zeros are equal, as they are in two's complement.
TERCET_KEY_FUNCTION Key tying_key(FoldRule rule, Key bits) {
  const Key all = (Key)(rule.magnitude | rule.sign), magnitude = bits & (Key)rule.magnitude;
  const Key real_sign = rule.negation != 0 ? (Key)rule.sign : 0;
  const Key key = (((bits & real_sign) != 0 ? 0 - magnitude : bits) ^ (Key)rule.flip) & all;
  return magnitude > (Key)rule.infinity ? all : key;
}

// The position takes the bits that an element of fewer than eight bytes leaves.
TERCET_KEY_FUNCTION uint64_t rank_term(FoldRule rule, Key bits, int size, int64_t position) {
  const int spare = 64 - 8 * size;
  return (uint64_t)tying_key(rule, bits) << spare |
         (~(uint64_t)position & (((uint64_t)1 << spare) - 1));
}

TERCET_KEY_FUNCTION uint64_t match_term(FoldRule rule, Key bits, Key center, int64_t position) {
  return tying_key(rule, bits) == tying_key(rule, center) ? ~(uint64_t)position : 0;
}

TERCET_FUNCTION uint64_t position_in(FoldRule rule, uint64_t rank) {
  return ~rank & rule.position_mask;
}

TERCET_KEY_FUNCTION Key finish_key(FoldRule rule, Key key) {
  const Key bits = key ^ (Key)rule.flip;
  const Key element = bits ^ ((bits & (Key)rule.sign) != 0 ? (Key)rule.negation : 0);
  return rule.finish == kFinishPosition ? (Key)position_in(rule, key) : element;
}

TERCET_FUNCTION void store_bits(FoldRule rule, TERCET_GLOBAL void* results, int64_t at,
                                uint64_t bits) {
  if (rule.result_size == 8) ((TERCET_GLOBAL uint64_t*)results)[at] = bits;
  if (rule.result_size == 4) ((TERCET_GLOBAL uint32_t*)results)[at] = (uint32_t)bits;
  if (rule.result_size == 2) ((TERCET_GLOBAL uint16_t*)results)[at] = (uint16_t)bits;
  if (rule.result_size == 1) ((TERCET_GLOBAL uint8_t*)results)[at] = (uint8_t)bits;
}

TERCET_REAL_FUNCTION void store_rounded(FoldRule rule, TERCET_GLOBAL void* results, int64_t at,
                                        Real value) {
  if (sizeof(Real) == 4 && rule.result_size == 2) {
    ((TERCET_GLOBAL uint16_t*)results)[at] = rule.result_encoding == kAsBFloat
                                                 ? float_to_bfloat16((float)value)
                                                 : float_to_float16((float)value);
  } else {
    ((TERCET_GLOBAL Real*)results)[at] = value;
  }
}

TERCET_REAL_FUNCTION void store_pair(FoldRule rule, TERCET_GLOBAL void* results, int64_t at,
                                     TERCET_PAIR state) {
  if (finishes_spread(rule)) {
    store_rounded(rule, results, at, finish_spread(rule, state));
  } else if (rule.finish == kFinishProduct) {
    store_rounded(rule, results, at, finish_product(state));
  } else if (rule.finish == kFinishOffset) {
    const TERCET_PAIR mean = {finish_offset(rule, state.first), finish_offset(rule, state.second)};
    if (rule.result_encoding == kAsComplex) {
      ((TERCET_GLOBAL TERCET_PAIR*)results)[at] = mean;
    } else {
      ((TERCET_GLOBAL Real*)results)[at] = mean.first;
    }
  } else {
    const TERCET_PAIR value = {finish_real(rule, state.first), finish_real(rule, state.second)};
    ((TERCET_GLOBAL TERCET_PAIR*)results)[at] = value;
  }
}

TERCET_NAMESPACE_END
