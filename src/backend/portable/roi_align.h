// From a box to the weights that its bins give to pixels. ROI align is separable, so all of this is
// about one axis, and holds for every channel.
#pragma once

#include "backend/portable/roi.h"

TERCET_NAMESPACE_BEGIN

#ifndef __OPENCL_C_VERSION__
using std::fmod;
#endif

// Up to this many samples are placed one by one, rounded as torchvision rounds them. More are added
// up in closed form, so that their number costs nothing.
enum { kFewSamples = 8 };

// The samples of one bin: sample i lies at start + (i + 0.5) * size / parts.
TERCET_REAL_STRUCT(RoiSamples) {
  Real start, size, parts;
  Real count;  // Of many, only those near the image. An integer type might not hold it.
  Real share;  // Of each in the bin's mean.
  int length;  // Of the image.
  int taps;    // One for each of `pixels`, or two for each sample if that makes fewer.
  Range pixels;
};

TERCET_REAL_STRUCT(RoiTap) {
  Real weight;  // A pixel of weight 0 must not be used, since it may hold a NaN.
  int pixel;
};

TERCET_REAL_FUNCTION Real held_within(Real value, Real low, Real high) {
  return value > low ? (value < high ? value : high) : low;
}

TERCET_REAL_FUNCTION Real sample_position(TERCET_REAL(RoiSamples) samples, Real sample) {
  return samples.start + (sample + (Real)0.5f) * samples.size / samples.parts;
}

TERCET_REAL_FUNCTION int pixel_below(Real position, int length) {
  return (int)held_within(position, (Real)0, (Real)(length - 1));
}

// Makes the samples ascend, and drops those that are far outside the image.
TERCET_REAL_FUNCTION TERCET_REAL(RoiSamples) trim_samples(TERCET_REAL(RoiSamples) samples) {
  const Real end = samples.start + samples.size, length = (Real)samples.length;
  const Real low = samples.size < 0 ? end : samples.start;
  const Real high = samples.size < 0 ? samples.start : end;
  const Real step = fabs(samples.size) / samples.parts;
  samples.start = low;
  samples.size = step;
  samples.parts = 1;
  if (high < -1 || low > length) {
    samples.count = 0;
    return samples;
  }
  if (low < -1) {
    samples.start = -1 - fmod(-1 - low, step);  // Exact, however many steps are skipped.
    samples.count = rint((high - samples.start) / step);
  }
  if (sample_position(samples, samples.count - 1) > length) {
    samples.count = floor((length - samples.start) / step + (Real)0.5f);
  }
  return samples;
}

// All of them, without their pixels.
TERCET_REAL_FUNCTION TERCET_REAL(RoiSamples)
    even_samples(TERCET_GLOBAL const Real* box, TERCET_REAL(RoiRule) rule, RoiAxis axis, int bin) {
  const Real offset = rule.is_aligned ? (Real)0.5f : 0;
  const Real begin = box[axis.corner] * rule.scale - offset;
  const Real extent = (box[axis.corner + 2] * rule.scale - offset) - begin;
  const Real size = (!rule.is_aligned && extent < 1 ? 1 : extent) / (Real)axis.bins;
  const Real parts = rule.ratio > 0 ? rule.ratio : ceil(size);
  const TERCET_REAL(RoiSamples)
      samples = {begin + (Real)bin * size, size, parts, parts, 1 / parts, axis.length, 0, {0, 0}};
  return samples;
}

TERCET_REAL_FUNCTION TERCET_REAL(RoiSamples)
    roi_samples(TERCET_GLOBAL const Real* box, TERCET_REAL(RoiRule) rule, RoiAxis axis, int bin) {
  TERCET_REAL(RoiSamples) samples = even_samples(box, rule, axis, bin);
  if (!is_finite(samples.size) || !is_finite(samples.start)) return samples;
  if (samples.parts > (Real)kFewSamples) samples = trim_samples(samples);
  if (samples.count < 1) return samples;

  const Real first = sample_position(samples, (Real)0);
  const Real last = sample_position(samples, samples.count - 1);
  const Real low = first < last ? first : last, high = first < last ? last : first;
  if (high < -1 || low > (Real)axis.length) return samples;
  samples.pixels.begin = pixel_below(low, axis.length);
  samples.pixels.end = least(pixel_below(high, axis.length) + 2, axis.length);
  const int pixels = samples.pixels.end - samples.pixels.begin;
  samples.taps = 2 * samples.count < (Real)pixels ? 2 * (int)samples.count : pixels;
  return samples;
}

// What one sample takes from a pixel. Up to a pixel outside the image, it reads the edge.
TERCET_REAL_FUNCTION Real bilinear_weight(Real position, int pixel, int length) {
  const Real distance = fabs(held_within(position, (Real)0, (Real)(length - 1)) - (Real)pixel);
  return position >= -1 && position <= (Real)length && distance < 1 ? 1 - distance : 0;
}

// How many trimmed samples lie below a pixel.
TERCET_REAL_FUNCTION Real samples_below(TERCET_REAL(RoiSamples) samples, int pixel) {
  const Real room = (Real)pixel - samples.start;
  return held_within(ceil(room / samples.size - (Real)0.5f), (Real)0, samples.count);
}

// What a run of trimmed samples on one side of a pixel takes from it: as much as if all lay at
// their middle, since the weight is linear there.
TERCET_REAL_FUNCTION Real run_weight(TERCET_REAL(RoiSamples) samples, Real begin, Real end,
                                     int pixel, bool is_at_edge) {
  const Real distance = fabs(samples.start - (Real)pixel + (begin + end) / 2 * samples.size);
  return (end - begin) * (is_at_edge ? 1 : held_within(1 - distance, (Real)0, (Real)1));
}

// The weight in the bin of one of samples.pixels.
TERCET_REAL_FUNCTION Real roi_weight(TERCET_REAL(RoiSamples) samples, int pixel) {
  Real sum = 0;
  if (samples.count > (Real)kFewSamples) {
    const bool is_last = pixel == samples.length - 1;
    const Real middle = samples_below(samples, pixel);
    const Real end = is_last ? samples.count : samples_below(samples, pixel + 1);
    sum = run_weight(samples, samples_below(samples, pixel - 1), middle, pixel, pixel == 0) +
          run_weight(samples, middle, end, pixel, is_last);
  } else {
    for (int sample = 0; sample < (int)samples.count; ++sample) {
      sum += bilinear_weight(sample_position(samples, (Real)sample), pixel, samples.length);
    }
  }
  return sum * samples.share;
}

TERCET_REAL_FUNCTION TERCET_REAL(RoiTap) roi_tap(TERCET_REAL(RoiSamples) samples, int index) {
  TERCET_REAL(RoiTap) tap = {0, samples.pixels.begin + index};
  if (samples.taps == samples.pixels.end - samples.pixels.begin) {
    tap.weight = roi_weight(samples, tap.pixel);
  } else {
    const Real position = sample_position(samples, (Real)(index >> 1));
    tap.pixel = pixel_below(position, samples.length) + (index & 1);
    tap.weight = bilinear_weight(position, tap.pixel, samples.length) * samples.share;
  }
  return tap;
}

// The pixels that a run of bins may pass a gradient to.
TERCET_REAL_FUNCTION Range roi_extent(TERCET_GLOBAL const Real* box, TERCET_REAL(RoiRule) rule,
                                      RoiAxis axis, Range bins) {
  Range extent = {axis.length, 0};
  for (int bin = bins.begin; bin < bins.end; ++bin) {
    const Range pixels = roi_samples(box, rule, axis, bin).pixels;
    if (pixels.begin >= pixels.end) continue;
    extent.begin = least(extent.begin, pixels.begin);
    extent.end = greatest(extent.end, pixels.end);
  }
  return extent;
}

TERCET_NAMESPACE_END
