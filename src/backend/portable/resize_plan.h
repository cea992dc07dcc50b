// How a GPU fills the tables of a resize, and divides the work that reads them.
#pragma once

#include "backend/portable/resize.h"

TERCET_NAMESPACE_BEGIN

// One thread makes each weight. Those of `down` come first, as [position, tap], and then those of
// `across`, as [tap, position]. The first taps of all positions are listed in the same order.
TERCET_STRUCT(ResizeTablePlan) {
  ResizeAxis down, across;
  Divider by_down_taps, by_across_positions;
  int64_t down_weights, weights;
};

TERCET_REAL_FUNCTION void fill_resize_tables(ResizeTablePlan plan, int64_t index,
                                             TERCET_GLOBAL int* firsts,
                                             TERCET_GLOBAL Real* weights) {
  const bool is_down = index < plan.down_weights;
  const ResizeAxis axis = is_down ? plan.down : plan.across;
  const Division split = is_down ? divide(index, plan.by_down_taps)
                                 : divide(index - plan.down_weights, plan.by_across_positions);
  const int position = (int)(is_down ? split.quotient : split.remainder);
  const int tap = (int)(is_down ? split.remainder : split.quotient);
  const int first = first_tap(axis, position);
  if (tap == 0) firsts[position + (is_down ? 0 : plan.down.bands.count)] = first;

  const int output = axis.is_transposed ? first + tap : position;
  const int input = axis.is_transposed ? position : first + tap;
  const Range band = band_of(axis.forward, output);
  Real total;
  band_total(axis, output, band, &total);
  weights[index] = band_weight(axis, output, input, band, total);
}

TERCET_REAL_FUNCTION Real add_weighted(Real sum, Real weight, Real value) {
  return weight != 0 ? fma(weight, value, sum) : sum;
}

// A line is a row of the target, numbered through all planes, and a bundle is kResizeLines of them.
// A tile is a strip of a few bundles. Each source column under a bundle's strip has a slot in the
// group's memory, and one thread fills kResizeColumns slots.
enum { kResizeLines = 4, kResizeColumns = 4, kResizeSlots = 1024 };

TERCET_STRUCT(ResizeTilePlan) {
  Divider by_strips;
  Divider by_height;  // Of the target.
  Divider by_strip_width;
  Divider by_fillers;  // The threads that fill one bundle's slots.
  int64_t lines, tiles;
  int source_height, source_width, width;
  int down_taps, across_taps;
  int bundles;  // In a tile.
};

TERCET_STRUCT(ResizeTile) {
  int64_t first_line;
  int left;
  int bundles;
};

TERCET_FUNCTION ResizeTile resize_tile(ResizeTilePlan plan, int64_t number) {
  const Division strip = divide(number, plan.by_strips);
  const int64_t first_line = strip.quotient * (plan.bundles * kResizeLines);
  const int64_t remaining = (plan.lines - first_line + kResizeLines - 1) / kResizeLines;
  const ResizeTile tile = {first_line, (int)strip.remainder * (int)plan.by_strip_width.divisor,
                           remaining < plan.bundles ? (int)remaining : plan.bundles};
  return tile;
}

// What one thread reads on the way down, and the slots that it fills.
TERCET_STRUCT(ResizeFiller) {
  int64_t starts[kResizeLines];   // Of each line's first source row.
  int64_t weights[kResizeLines];  // Where its weights start.
  int columns[kResizeColumns];
  int slot;  // The first; the others follow at intervals of by_fillers.
};

// Lines and columns past the end repeat the last.
TERCET_FUNCTION ResizeFiller resize_filler(ResizeTilePlan plan, ResizeTile tile, int item,
                                           TERCET_GLOBAL const int* firsts, int source_left) {
  const int fillers = (int)plan.by_fillers.divisor, height = (int)plan.by_height.divisor;
  const int bundle = quotient_of(item, plan.by_fillers), column = item - bundle * fillers;
  const int64_t first_line = tile.first_line + bundle * kResizeLines;
  const Division place = divide(first_line, plan.by_height);
  int64_t plane = place.quotient * (plan.source_height * plan.source_width);
  int row = (int)place.remainder;

  ResizeFiller filler;
  TERCET_UNROLL
  for (int line = 0; line < kResizeLines; ++line) {
    filler.starts[line] = plane + firsts[row] * plan.source_width;
    filler.weights[line] = (int64_t)row * plan.down_taps;
    if (first_line + line + 1 < plan.lines && ++row == height) {
      row = 0;
      plane += plan.source_height * plan.source_width;
    }
  }
  TERCET_UNROLL
  for (int i = 0; i < kResizeColumns; ++i) {
    filler.columns[i] = least(source_left + column + i * fillers, plan.source_width - 1);
  }
  filler.slot = bundle * kResizeColumns * fillers + column;
  return filler;
}

// Long bands: a thread makes one element of [outer, position, part, inner].
TERCET_STRUCT(ResizePartPlan) {
  Divider by_inner, by_parts, by_positions;
  int64_t threads;
  int length, taps;
};

TERCET_STRUCT(ResizePart) {
  int64_t source, weights;  // Of the band's first tap.
  int part;
};

TERCET_FUNCTION ResizePart resize_part(ResizePartPlan plan, int64_t thread,
                                       TERCET_GLOBAL const int* firsts) {
  const Division inner = divide(thread, plan.by_inner);
  const Division part = divide(inner.quotient, plan.by_parts);
  const Division position = divide(part.quotient, plan.by_positions);
  const int64_t row = position.quotient * plan.length + firsts[position.remainder];
  const ResizePart result = {row * plan.by_inner.divisor + inner.remainder,
                             position.remainder * plan.taps, (int)part.remainder};
  return result;
}

TERCET_NAMESPACE_END
