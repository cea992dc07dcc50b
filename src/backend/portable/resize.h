// Resizing along one axis is a banded matrix: each position is a weighted sum of a few neighbours
// in the source. Its backward pass is the transposed matrix, which is banded too. Positions are
// exact fractions, so no rounding can move a band.
#pragma once

#include "backend/portable/divider.h"
#include "backend/portable/interpolation.h"
#include "backend/portable/window.h"

TERCET_NAMESPACE_BEGIN

// Position i reads from (slope * i + low) / divisor up to (slope * i + high) / divisor, both
// rounded down, within the source.
TERCET_STRUCT(ResizeBands) {
  int64_t slope, low, high;
  Divider by;
  int count;   // Of positions.
  int length;  // Of the source.
};

// The rest describes the forward pass, also when this is its transposition.
TERCET_STRUCT(ResizeAxis) {
  ResizeBands bands;
  ResizeBands forward;

  // Input pixel j lies at j * by_pixel.divisor and output pixel i at i * step + origin. The
  // filter's distances are in multiples of `unit`.
  Divider by_pixel;
  int64_t step, origin, unit;

  int mode;  // kNearest weighs all of a band alike.
  int is_antialiased;
  int is_transposed;
  int taps;  // No band is longer, and the source is no shorter.
};

// Rounds down, into 0..limit.
TERCET_FUNCTION int bounded_quotient(int64_t number, Divider by, int limit) {
  const int64_t quotient = number < 0 ? 0 : divide(number, by).quotient;
  return quotient < limit ? (int)quotient : limit;
}

TERCET_FUNCTION Range band_of(ResizeBands bands, int position) {
  const Range band = {
      bounded_quotient(bands.slope * position + bands.low, bands.by, bands.length),
      bounded_quotient(bands.slope * position + bands.high, bands.by, bands.length)};
  return band;
}

// Tables give every position the same number of taps, all within the source. Those outside its
// band weigh 0, and kernels skip a weight of 0, so that a NaN there does no harm.
TERCET_FUNCTION int first_tap(ResizeAxis axis, int position) {
  return least(band_of(axis.bands, position).begin, axis.bands.length - axis.taps);
}

TERCET_REAL_FUNCTION Real filter_weight(ResizeAxis axis, Real distance) {
  if (axis.mode == kBilinear) return linear_weight(distance);
  const Real coefficient = axis.is_antialiased ? TERCET_ANTIALIASED_CUBIC : TERCET_CUBIC;
  return cubic_weight(distance, coefficient);
}

// What the weights of an output pixel are divided by.
TERCET_REAL_FUNCTION void band_total(ResizeAxis axis, int output, Range band, Real* total) {
  *total = axis.mode == kNearest ? (Real)(band.end - band.begin) : 1;
  if (!axis.is_antialiased) return;

  // Each piece of the filter is at most cubic. Its mean over evenly spaced pixels is therefore its
  // mean at two points: one standard deviation to either side of their middle.
  const int64_t pixel = axis.by_pixel.divisor, centre = output * axis.step + axis.origin;
  const int radius = taps_of(axis.mode) / 2;
  *total = 0;
  for (int piece = 1 - radius, begin = band.begin; piece <= radius; ++piece) {
    const int end =
        bounded_quotient(centre + piece * axis.unit + pixel - 1, axis.by_pixel, band.end);
    if (end <= begin) continue;
    const Real count = (Real)(end - begin), unit = (Real)axis.unit;
    const Real middle = (Real)((begin + end - 1) * pixel - 2 * centre) / (2 * unit);
    const Real spread = sqrt((count * count - 1) / 12) * ((Real)pixel / unit);
    *total +=
        count / 2 * (filter_weight(axis, middle - spread) + filter_weight(axis, middle + spread));
    begin = end;
  }
}

// The share of an input pixel in an output pixel, which has this band and total.
TERCET_REAL_FUNCTION Real band_weight(ResizeAxis axis, int output, int input, Range band,
                                      Real total) {
  if (input < band.begin || input >= band.end) return 0;
  if (band.end - band.begin == 1) return 1;
  if (axis.mode == kNearest) return 1 / total;
  const int64_t pixel = axis.by_pixel.divisor;
  const int64_t offset = input * pixel - (output * axis.step + axis.origin);
  Real weight = filter_weight(axis, (Real)offset / (Real)axis.unit);
  if (axis.is_antialiased) return weight / total;
  if (input > 0 && input < axis.forward.length - 1) return weight;

  // An edge pixel also stands for those past it.
  const int64_t outward = input == 0 ? -pixel : pixel;
  weight += filter_weight(axis, (Real)(offset + outward) / (Real)axis.unit);
  return weight + filter_weight(axis, (Real)(offset + 2 * outward) / (Real)axis.unit);
}

TERCET_NAMESPACE_END
