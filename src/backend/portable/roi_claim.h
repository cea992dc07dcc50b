// What a GPU thread does in each step of roi_claim_plan.h, in CUDA and in OpenCL alike.
#pragma once

#include "backend/portable/group_prelude.h"
#include "backend/portable/roi_align.h"
#include "backend/portable/roi_claim_plan.h"

TERCET_NAMESPACE_BEGIN

#ifdef __OPENCL_C_VERSION__
typedef RoiRule ClaimRule;
#else
using ClaimRule = RoiRule<float>;
#endif

enum { kClaimExponent = 0xFF << kClaimNumberBits };

typedef struct __attribute__((aligned(16))) {
  int at;  // In the result, or -1 if there is nothing more to do.
  float value;
  int low, high;  // The sum of those that lost to it; or which infinities are among them.
} ClaimTerm;

typedef struct {
  TERCET_GLOBAL const float* grad;
  TERCET_GLOBAL const float* boxes;
  TERCET_GLOBAL const int* argmax;  // Only for pooling.
  TERCET_GLOBAL int* result;        // Bids at first, and the bits of floats in the end.
  TERCET_GLOBAL ClaimTerm* terms;
} ClaimArrays;

TERCET_GROUP_FUNCTION int exponent_field(float value) {
  return (int)float_bits(value) & kClaimExponent;
}

TERCET_GROUP_FUNCTION void bid(ClaimArrays arrays, int number, int at, float value) {
  const ClaimTerm term = {value != 0 ? at : -1, value, 0, 0};
  arrays.terms[number] = term;
  if (term.at >= 0) atomic_max(arrays.result + at, exponent_field(value) | number);
}

// What a sample takes from a pixel, and from the next.
typedef struct {
  int pixel;
  float weights[2];
} ClaimPair;

TERCET_GROUP_FUNCTION ClaimPair weigh_sample(TERCET_GLOBAL const float* box, ClaimRule rule,
                                             RoiAxis axis, int bin, int sample) {
  const float position = sample_position(even_samples(box, rule, axis, bin), (float)sample);
  const int pixel = pixel_below(position, axis.length);
  const ClaimPair pair = {pixel,
                          {bilinear_weight(position, pixel, axis.length) / rule.ratio,
                           bilinear_weight(position, pixel + 1, axis.length) / rule.ratio}};
  return pair;
}

TERCET_GROUP_FUNCTION void bid_for_site(ClaimArrays arrays, ClaimRule rule, RoiClaimPlan plan,
                                        int site) {
  const RoiShape shape = plan.shape;
  const RoiAxis down = roi_axis(shape, true), across = roi_axis(shape, false);
  const int strip = quotient_of(site, plan.by_sites_across);
  const int grad_plane = quotient_of(strip, plan.by_sites_down);
  const int owner = quotient_of(grad_plane, plan.by_channels);
  const int site_column = site - strip * (int)plan.by_sites_across.divisor;
  const int site_row = strip - grad_plane * (int)plan.by_sites_down.divisor;
  const int row = quotient_of(site_row, plan.by_ratio);
  const int column = quotient_of(site_column, plan.by_ratio);
  const float grad = arrays.grad[(grad_plane * down.bins + row) * across.bins + column];
  const int winner = plan.is_pooled ? arrays.argmax[site] : 0;

  TERCET_GLOBAL const float* box = arrays.boxes + 5 * owner;
  const int image = (int)roi_image(box, shape.batch);
  const int plane = (grad_plane + (image - owner) * shape.channels) * (shape.height * shape.width);
  if (plan.is_pooled) {
    // A negative winner is then left of every column.
    const int y = quotient_of(greatest(winner, 0), plan.by_width), x = winner - y * shape.width;
    const bool is_inside = holds(roi_bin(pooled_span(box, rule, down), row, down.length), y) &&
                           holds(roi_bin(pooled_span(box, rule, across), column, across.length), x);
    bid(arrays, site, image >= 0 && is_inside ? plane + winner : -1, grad);
    return;
  }
  const int ratio = (int)plan.by_ratio.divisor;
  const ClaimPair rows = weigh_sample(box, rule, down, row, site_row - row * ratio);
  const ClaimPair columns = weigh_sample(box, rule, across, column, site_column - column * ratio);
  TERCET_UNROLL
  for (int tap = 0; tap < 4; ++tap) {
    const float weight = rows.weights[tap / 2] * columns.weights[tap % 2];
    const bool is_used = image >= 0 && weight != 0;
    bid(arrays, 4 * site + tap,
        is_used ? plane + (rows.pixel + tap / 2) * shape.width + columns.pixel + tap % 2 : -1,
        weight * grad);
  }
}

// The power of two by which the terms of a winner with this exponent become whole numbers.
TERCET_GROUP_FUNCTION int claim_scale(int field) {
  return kClaimBits + 126 - (field >> kClaimNumberBits);
}

TERCET_GROUP_FUNCTION void join_winner(ClaimArrays arrays, int number) {
  const int at = arrays.terms[number].at;
  const float value = arrays.terms[number].value;
  if (at < 0) return;
  const int best = arrays.result[at], field = best & kClaimExponent;
  if (best - field == number) return;

  arrays.terms[number].at = -1;
  TERCET_GLOBAL ClaimTerm* winner = arrays.terms + (best - field);
  if (field == kClaimExponent) {
    // NaN is both.
    if (!(value < INFINITY)) atomic_max(&winner->low, 1);
    if (!(value > -INFINITY)) atomic_max(&winner->high, 1);
    return;
  }
  const uint64_t whole = (uint64_t)(int64_t)rint(ldexp(value, claim_scale(field)));
  const uint32_t low = (uint32_t)whole;
  const bool carries = (uint32_t)atomic_add(&winner->low, (int)low) + low < low;
  atomic_add(&winner->high, (int)(whole >> 32) + (carries ? 1 : 0));
}

TERCET_GROUP_FUNCTION void write_winner(ClaimArrays arrays, int number) {
  const ClaimTerm term = arrays.terms[number];
  if (term.at < 0) return;
  float sum = term.value + (term.low != 0 ? INFINITY : 0) - (term.high != 0 ? INFINITY : 0);
  if (is_finite(term.value)) {
    const int scale = claim_scale(exponent_field(term.value));
    const int64_t others = (int64_t)((uint64_t)(uint32_t)term.high << 32 | (uint32_t)term.low);
    sum = ldexp((float)(others + (int64_t)ldexp(term.value, scale)), -scale);
  }
  arrays.result[term.at] = (int)float_bits(sum);
}

TERCET_NAMESPACE_END
