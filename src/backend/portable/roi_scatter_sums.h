// Sums in local memory that come out the same in any order, since they are in fixed point. This is
// part of roi_scatter_group.h.
//
// Each has a scale of its own, so a huge term costs no other sum its accuracy. The terms are passed
// twice: first to find the magnitude of each sum's greatest, and then to be added.
#pragma once

// A magnitude is an exponent with a bias, or one of these.
enum { kNoTerms = 0, kExponentBias = 2048, kNotFinite = 4096 };

enum { kLimbs = sizeof(Real) / 4 };

typedef struct {
  int magnitudes[kSums];
  int words[2 * kLimbs][kSums];  // The low and the high one of each 64-bit limb.
} Sums;

TERCET_GROUP_FUNCTION void clear_sum(int sum, TERCET_LOCAL Sums* sums) {
  sums->magnitudes[sum] = kNoTerms;
  TERCET_UNROLL
  for (int word = 0; word < 2 * kLimbs; ++word) sums->words[word][sum] = 0;
}

TERCET_GROUP_FUNCTION void measure_term(Real term, int sum, TERCET_LOCAL Sums* sums) {
  int exponent = 0;
  frexp(term, &exponent);
  atomic_max(sums->magnitudes + sum, is_finite(term) ? exponent + kExponentBias : kNotFinite);
}

TERCET_GROUP_FUNCTION void add_term(Real term, int sum, int bits, TERCET_LOCAL Sums* sums) {
  const int magnitude = sums->magnitudes[sum];
  if (magnitude == kNotFinite) {
    // The two words tell which infinities there are. NaN is both.
    if (!(term < (Real)INFINITY)) atomic_max(sums->words[0] + sum, 1);
    if (!(term > -(Real)INFINITY)) atomic_max(sums->words[1] + sum, 1);
    return;
  }
  Real scaled = ldexp(term, bits + kExponentBias - magnitude);
  TERCET_UNROLL
  for (int limb = 0; limb < kLimbs; ++limb) {
    const uint64_t whole = (uint64_t)(int64_t)rint(scaled);
    const uint32_t low = (uint32_t)whole;
    const bool carries = (uint32_t)atomic_add(sums->words[2 * limb] + sum, (int)low) + low < low;
    atomic_add(sums->words[2 * limb + 1] + sum, (int)(whole >> 32) + (carries ? 1 : 0));
    scaled = ldexp(scaled - rint(scaled), bits);
  }
}

TERCET_GROUP_FUNCTION Real value_of_sum(int sum, int bits, TERCET_LOCAL const Sums* sums) {
  const int magnitude = sums->magnitudes[sum];
  if (magnitude == kNoTerms) return 0;
  if (magnitude == kNotFinite) {
    return (sums->words[0][sum] != 0 ? (Real)INFINITY : 0) -
           (sums->words[1][sum] != 0 ? (Real)INFINITY : 0);
  }
  Real value = 0;
  TERCET_UNROLL
  for (int limb = kLimbs - 1; limb >= 0; --limb) {
    const uint64_t high = (uint32_t)sums->words[2 * limb + 1][sum];
    value =
        ldexp(value, -bits) + (Real)(int64_t)(high << 32 | (uint32_t)sums->words[2 * limb][sum]);
  }
  return ldexp(value, magnitude - kExponentBias - bits);
}

TERCET_GROUP_FUNCTION void pass_term(Real term, int sum, int bits, bool is_adding,
                                     TERCET_LOCAL Sums* sums) {
  if (term == 0) return;
  if (is_adding) {
    add_term(term, sum, bits, sums);
  } else {
    measure_term(term, sum, sums);
  }
}
