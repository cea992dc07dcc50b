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

// A piece of a long band. Every band is cut into as many, so the last may be empty.
TERCET_STRUCT(ResizeChunk) {
  int position, first, taps;
  int band_taps;
};

TERCET_FUNCTION ResizeChunk chunk_of(ResizeBands bands, Divider by_chunks, int most_taps,
                                     int64_t number) {
  const Division place = divide(number, by_chunks);
  const Range band = band_of(bands, (int)place.quotient);
  const int taps = band.end - band.begin, skipped = least((int)place.remainder * most_taps, taps);
  const ResizeChunk chunk = {(int)place.quotient, band.begin + skipped,
                             least(taps - skipped, most_taps), taps};
  return chunk;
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

  // Without antialiasing, an edge pixel also stands for the two past it.
  const bool is_edge = !axis.is_antialiased && (input == 0 || input == axis.forward.length - 1);
  Real weight = 0;
  for (int past = is_edge ? 2 : 0; past >= 0; --past) {
    weight +=
        filter_weight(axis, (Real)(offset + (input == 0 ? -past : past) * pixel) / (Real)axis.unit);
  }
  return axis.is_antialiased ? weight / total : weight;
}

// The weights that a position gives to `count` pixels of the source, `step` apart in the table.
TERCET_REAL_FUNCTION void fill_weights(ResizeAxis axis, int position, int first, int count,
                                       TERCET_LOCAL Real* table, int step) {
  Range band = {0, 0};
  Real total = 0;
  for (int tap = 0; tap < count; ++tap, table += step) {
    const int output = axis.is_transposed ? first + tap : position;
    if (tap == 0 || axis.is_transposed) {
      band = band_of(axis.forward, output);
      band_total(axis, output, band, &total);
    }
    *table = band_weight(axis, output, axis.is_transposed ? position : first + tap, band, total);
  }
}

// Whether each position is the plain mean of its band.
TERCET_FUNCTION bool is_mean(ResizeAxis axis) {
  return axis.mode == kNearest && !axis.is_transposed;
}

TERCET_NAMESPACE_END
