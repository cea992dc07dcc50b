// Crowded cells on a GPU. Their terms are added in fixed point, where order does not matter, by the
// whole device. This builds on sample_chain.h.
//
// Each tap and channel of such a cell has a tally with a scale of its own. One pass over the points
// finds its greatest term, and a second adds. A thread takes one tap of a run of points, and turns
// to memory only where the cell changes. Where crowded cells are few, the spare room holds copies
// of their tallies, and runs take turns among those.
#pragma once

// A tally is a magnitude, and then a 64-bit limb for each half of a double, as two words each.
enum { kLimbs = sizeof(Real) / 4, kTallyWords = 1 + 2 * kLimbs };

// A magnitude is an exponent with a bias, or one of these.
enum { kZeroMagnitude = 0, kMagnitudeBias = 2048, kWildMagnitude = 4096 };

TERCET_STRUCT(Tally) {
  int magnitude;
  int64_t limbs[kLimbs];
};

TERCET_THREAD_FUNCTION int magnitude_of(Real term) {
  if (!is_finite(term)) return kWildMagnitude;
  int exponent = 0;
  frexp(term, &exponent);
  return term == 0 ? (int)kZeroMagnitude : exponent + kMagnitudeBias;
}

TERCET_THREAD_FUNCTION void add_term(Tally* tally, Real term, int bits) {
  if (tally->magnitude == kWildMagnitude) {
    // The two words count the infinities of each sign. NaN is both.
    if (!is_finite(term)) tally->limbs[0] += (term < 0 ? 0 : 1) + (term > 0 ? 0 : (int64_t)1 << 32);
    return;
  }
  Real scaled = ldexp(term, bits + kMagnitudeBias - tally->magnitude);
#pragma unroll
  for (int limb = 0; limb < kLimbs; ++limb) {
    tally->limbs[limb] += (int64_t)rint(scaled);
    scaled = ldexp(scaled - rint(scaled), bits);
  }
}

// In memory, a tally's words lie `stride` apart. OpenCL has no wider atomics, so this carries.
TERCET_THREAD_FUNCTION void hand_in(Tally tally, bool is_adding, TERCET_GLOBAL uint32_t* words,
                                    int64_t stride) {
  if (!is_adding) {
    if (tally.magnitude != kZeroMagnitude) atomic_max(words, (uint32_t)tally.magnitude);
    return;
  }
#pragma unroll
  for (int limb = 0; limb < kLimbs; ++limb) {
    if (tally.limbs[limb] == 0) continue;
    const uint32_t low = (uint32_t)tally.limbs[limb];
    const uint32_t high = (uint32_t)((uint64_t)tally.limbs[limb] >> 32);
    const bool carries = atomic_add(words + (1 + 2 * limb) * stride, low) + low < low;
    atomic_add(words + (2 + 2 * limb) * stride, high + (carries ? 1U : 0U));
  }
}

TERCET_THREAD_FUNCTION Real value_of_tally(TERCET_GLOBAL const uint32_t* words, int64_t stride,
                                           int bits) {
  const int magnitude = (int)words[0];
  Real sum = 0;
#pragma unroll
  for (int limb = kLimbs - 1; limb >= 0; --limb) {
    const uint64_t high = words[(2 + 2 * limb) * stride];
    sum = ldexp(sum, -bits) + (Real)(int64_t)(high << 32 | words[(1 + 2 * limb) * stride]);
  }
  const Real wild =
      (words[stride] != 0 ? (Real)INFINITY : 0) - (words[2 * stride] != 0 ? (Real)INFINITY : 0);
  return magnitude == kWildMagnitude ? wild : ldexp(sum, magnitude - kMagnitudeBias - bits);
}

// The tallies are [image, capacity, word, channel, tap], with a cell's copies side by side.
TERCET_THREAD_FUNCTION int64_t tally_stride(Sampling sampling) {
  return (int64_t)sampling.channels * kArea;
}

TERCET_THREAD_FUNCTION int copies_of_tallies(int crowded_count, ChainPlan plan) {
  return least(plan.capacity / crowded_count, plan.most_copies);
}

TERCET_THREAD_FUNCTION int64_t tallies_before(int64_t image, int head, int copies, ChainPlan plan,
                                              Sampling sampling) {
  const int64_t slot = image * plan.capacity + (-1 - head) * (int64_t)copies;
  return slot * kTallyWords * tally_stride(sampling);
}

// Whether a thread gave up on a long chain is a matter of timing, so the others are measured too.
TERCET_THREAD_FUNCTION void number_cell(TERCET_GLOBAL int* memory, Sampling sampling,
                                        ChainPlan plan, int64_t index) {
  const Division cell = divide(index, plan.by_cells);
  const Chains chains = chains_of(memory, cell.quotient, plan, sampling);
  int key = chains.heads[cell.remainder];
#pragma unroll 1
  for (int length = 0; length < longest_chain(kTaps) && key != 0 && key != kGivenUp; ++length) {
    key = chains.links[flip_key(key)];
  }
  if (key != 0) chains.heads[cell.remainder] = -1 - atomic_add(chains.crowded_count, 1);
}

// An index that is not a constant would move the weights out of their registers.
TERCET_THREAD_FUNCTION Real weight_of(Axis axis, int tap) {
  Real weight = 0;
#pragma unroll
  for (int i = 0; i < kTaps; ++i) weight = fma(axis.weights[i], (Real)(i == tap), weight);
  return weight;
}

TERCET_THREAD_FUNCTION void tally_run(TERCET_GLOBAL const T* grad, TERCET_GLOBAL const Real* maps,
                                      TERCET_GLOBAL int* memory, TERCET_GLOBAL uint32_t* tallies,
                                      Sampling sampling, ChainPlan plan, bool is_adding,
                                      int64_t index) {
  const int tap = (int)(index % kArea);
  const Division group = divide(index / kArea, plan.by_run_groups);
  const Division run = divide(group.quotient, plan.by_runs);
  const int64_t image = run.quotient, stride = tally_stride(sampling);
  const Chains chains = chains_of(memory, image, plan, sampling);
  if (*chains.crowded_count == 0) return;
  const int copies = copies_of_tallies(*chains.crowded_count, plan);
  const int copy = (int)run.remainder % copies;
  const int first_channel = (int)group.remainder * kRunChannels;
  const int channels = sampling.channels - first_channel;
  const int64_t points = point_count(sampling);
  const int begin = (int)run.remainder * plan.run_points,
            end = least(begin + plan.run_points, (int)points);
  grad += (image * sampling.channels + first_channel) * points;
  tallies += (int64_t)copy * kTallyWords * stride + (int64_t)first_channel * kArea + tap;

  const Tally empty = {kZeroMagnitude, {0}};
  Tally own[kRunChannels] = {empty, empty, empty, empty};
  TERCET_GLOBAL uint32_t* words = tallies;
  int current = 0;
#pragma unroll 1
  for (int element = begin; element < end; ++element) {
    const Pair coordinates = coordinates_of(maps + image * map_size(sampling), element, sampling);
    const Point point = place_point(coordinates, sampling);
    const int cell = cell_of(coordinates, point, sampling);
    const int head = cell >= 0 ? chains.heads[cell] : 0;
    if (head >= 0) continue;

    TERCET_GLOBAL uint32_t* next = tallies + tallies_before(image, head, copies, plan, sampling);
    const Real weight = weight_of(point.x, tap % kTaps) * weight_of(point.y, tap / kTaps);
#pragma unroll
    for (int i = 0; i < kRunChannels; ++i) {
      if (i >= channels) continue;
      const Real term = weight * widen(grad[i * points + element]);
      if (head != current) {
        hand_in(own[i], is_adding, words + i * kArea, stride);
        own[i] = empty;
        if (is_adding) own[i].magnitude = (int)next[i * kArea];
      }
      if (is_adding) {
        add_term(&own[i], term, plan.bits);
      } else {
        own[i].magnitude = greatest(own[i].magnitude, magnitude_of(term));
      }
    }
    current = head;
    words = next;
  }
#pragma unroll
  for (int i = 0; i < kRunChannels; ++i) hand_in(own[i], is_adding, words + i * kArea, stride);
}
