// Sums in local memory that come out the same in any order, since they are in fixed point. This is
// part of roi_scatter_group.h.
//
// Each has a scale of its own, so a huge term costs no other sum its accuracy. The terms are passed
// twice: first to find the magnitude of each sum's greatest, and then to be added.
#pragma once

enum { kLimbs = sizeof(Real) / 4 };

// A magnitude is the exponent field of a Real, in its place in the top word. It so turns into a
// power of two with no arithmetic.
enum {
  kLeastMagnitude = sizeof(Real) == 4 ? 1 << 23 : 1 << 20,
  kNotFinite = 0x7FFFFFFF / kLeastMagnitude * kLeastMagnitude,
  kMagnitudeOfOne = kNotFinite / kLeastMagnitude / 2 * kLeastMagnitude,
};

typedef struct {
  int magnitudes[kSums];
  int words[2 * kLimbs][kSums];  // The low and the high one of each 64-bit limb.
} Sums;

TERCET_GROUP_FUNCTION int magnitude_of(Real value) {
#ifdef TERCET_HAS_FLOAT64
  if (sizeof(Real) == 8) return (int)(double_bits(value) >> 32) & kNotFinite;
#endif
  return (int)float_bits((float)value) & kNotFinite;
}

TERCET_GROUP_FUNCTION Real power_with(int magnitude) {
#ifdef TERCET_HAS_FLOAT64
  if (sizeof(Real) == 8) return (Real)bits_double((uint64_t)magnitude << 32);
#endif
  return bits_float((uint32_t)magnitude);
}

TERCET_GROUP_FUNCTION Real two_to_the(int exponent) {
  return power_with(kMagnitudeOfOne + exponent * kLeastMagnitude);
}

TERCET_GROUP_FUNCTION void clear_sum(int sum, TERCET_LOCAL Sums* sums) {
  sums->magnitudes[sum] = kLeastMagnitude;
  TERCET_UNROLL
  for (int word = 0; word < 2 * kLimbs; ++word) sums->words[word][sum] = 0;
}

TERCET_GROUP_FUNCTION void add_term(Real term, int sum, int bits, TERCET_LOCAL Sums* sums) {
  const int magnitude = sums->magnitudes[sum];
  if (magnitude == kNotFinite) {
    // The two words tell which infinities there are. NaN is both.
    if (!(term < (Real)INFINITY)) atomic_max(sums->words[0] + sum, 1);
    if (!(term > -(Real)INFINITY)) atomic_max(sums->words[1] + sum, 1);
    return;
  }
  // The first factor is twice the reciprocal of the magnitude, and brings every term below 4.
  Real scaled = term * power_with(kNotFinite - magnitude) * two_to_the(bits - 2);
  TERCET_UNROLL
  for (int limb = 0; limb < kLimbs; ++limb) {
    const uint64_t whole = (uint64_t)(int64_t)rint(scaled);
    const uint32_t low = (uint32_t)whole;
    const bool carries = (uint32_t)atomic_add(sums->words[2 * limb] + sum, (int)low) + low < low;
    atomic_add(sums->words[2 * limb + 1] + sum, (int)(whole >> 32) + (carries ? 1 : 0));
    scaled = (scaled - rint(scaled)) * two_to_the(bits);
  }
}

TERCET_GROUP_FUNCTION Real value_of_limb(int limb, int sum, TERCET_LOCAL const Sums* sums) {
  const uint64_t high = (uint32_t)sums->words[2 * limb + 1][sum];
  return (Real)(int64_t)(high << 32 | (uint32_t)sums->words[2 * limb][sum]);
}

TERCET_GROUP_FUNCTION Real value_of_sum(int sum, int bits, TERCET_LOCAL const Sums* sums) {
  const int magnitude = sums->magnitudes[sum];
  if (magnitude == kNotFinite) {
    return (sums->words[0][sum] != 0 ? (Real)INFINITY : 0) -
           (sums->words[1][sum] != 0 ? (Real)INFINITY : 0);
  }
  Real value = value_of_limb(0, sum, sums);
  if (kLimbs > 1) value += value_of_limb(kLimbs - 1, sum, sums) * two_to_the(-bits);
  return value * two_to_the(1 - bits) * power_with(magnitude);
}

TERCET_GROUP_FUNCTION void pass_term(Real term, int sum, int bits, bool is_adding,
                                     TERCET_LOCAL Sums* sums) {
  if (is_adding) {
    add_term(term, sum, bits, sums);
  } else {
    atomic_max(sums->magnitudes + sum, magnitude_of(term));
  }
}
