// From a GPU thread's number to its share of a product.
#pragma once

#include "backend/portable/matmul.h"
#include "backend/portable/window.h"

TERCET_NAMESPACE_BEGIN

// Long sums are cut into slices. With more than one, a kernel writes partial sums instead of c, as
// a dense [slices, batch..., rows, columns], and a second kernel adds those.
TERCET_STRUCT(DepthSlices) {
  int64_t depth;
  int64_t length;  // Of each but the last.
  int64_t count;
};

TERCET_FUNCTION int64_t at_most(int64_t value, int64_t limit) {
  return value < limit ? value : limit;
}

TERCET_FUNCTION int64_t slice_length(DepthSlices slices, int64_t slice) {
  return at_most(slices.depth - slice * slices.length, slices.length);
}

// Each element of c is one dot product. A group holds several teams, and each team takes one slice
// of one element. Some bits of a thread's number name its team, and the others its place in it.
TERCET_STRUCT(DotPlan) {
  ProductBatch outputs;
  DepthSlices slices;
  int64_t a_step, b_step;  // From term to term.
  Divider by_groups;       // In a slice.
  int64_t group_count;
  int teams, team_shift;
  int members, member_shift;
  int64_t member_bits;
  int conjugates, adds;
};

TERCET_STRUCT(DotShare) {
  int64_t output;
  int64_t partial;
  int64_t begin;  // Its terms start here, and lie `members` apart.
  int terms;
  int member;
  bool writes;
};

TERCET_FUNCTION DotShare dot_share(const DotPlan* plan, int64_t group, int thread) {
  const Division slice = divide(group, plan->by_groups);
  const int64_t first = slice.quotient * plan->slices.length;
  DotShare share;
  share.output = slice.remainder * plan->teams + ((thread >> plan->team_shift) & (plan->teams - 1));
  share.partial = slice.quotient * plan->outputs.count + share.output;
  share.member = (thread >> plan->member_shift) & (plan->members - 1);
  const bool has_work = share.output < plan->outputs.count;
  share.begin = first + share.member;
  const int64_t room = slice_length(plan->slices, slice.quotient) - share.member;
  share.terms = has_work ? (int)((room + plan->members - 1) >> plan->member_bits) : 0;
  share.writes = has_work && share.member == 0;
  return share;
}

// The lines of a are its rows, and those of b its columns.
TERCET_STRUCT(Factor) {
  int64_t lines;
  int64_t line_stride, depth_stride;
  int is_along_depth;  // Whether neighbours in memory lie on one line.
  int is_packed;       // Whether one aligned load gets four of them.
};

// A group takes one slice of one tile of c.
TERCET_STRUCT(ProductTilePlan) {
  ProductBatch batch;
  DepthSlices slices;
  Factor a, b;
  int64_t c_row_stride, c_column_stride;
  Divider by_across, by_down;  // Tiles in a matrix.
  Divider by_matrices;
  int64_t group_count;
  int is_c_packed, adds;
};

TERCET_STRUCT(ProductTile) {
  ProductOffsets corner;
  int64_t partial;  // Of the corner.
  int rows, columns, depth;
};

TERCET_FUNCTION ProductTile product_tile(const ProductTilePlan* plan, int64_t group, int tile_rows,
                                         int tile_columns) {
  const Division across = divide(group, plan->by_across);
  const Division down = divide(across.quotient, plan->by_down);
  const Division slice = divide(down.quotient, plan->by_matrices);
  const int64_t row = down.remainder * tile_rows, column = across.remainder * tile_columns;
  const int64_t term = slice.quotient * plan->slices.length;

  ProductTile tile;
  tile.corner = batch_offsets(&plan->batch, slice.remainder);
  tile.corner.a += row * plan->a.line_stride + term * plan->a.depth_stride;
  tile.corner.b += column * plan->b.line_stride + term * plan->b.depth_stride;
  tile.corner.c += row * plan->c_row_stride + column * plan->c_column_stride;
  tile.partial = (down.quotient * plan->a.lines + row) * plan->b.lines + column;
  tile.rows = (int)at_most(plan->a.lines - row, tile_rows);
  tile.columns = (int)at_most(plan->b.lines - column, tile_columns);
  tile.depth = (int)slice_length(plan->slices, slice.quotient);
  return tile;
}

// A direct convolution gives a thread a strip of this many windows, one below the other.
enum { kStripWindows = 4 };

TERCET_STRUCT(ConvolutionPlan) {
  Tiling tiling;
  Divider by_columns, by_strips;  // Across and down a plane of the result.
  Divider by_filters, by_group_filters;
  int64_t channels, group_channels;
  int64_t thread_count;
  int64_t has_bias;
};

TERCET_STRUCT(ConvolutionStrip) {
  int64_t source, weights, target;  // Offsets of the first channel, tap and window.
  int64_t filter;
  int row, column;
  int windows;
};

TERCET_FUNCTION ConvolutionStrip convolution_strip(ConvolutionPlan plan, int64_t thread) {
  const Tiling tiling = plan.tiling;
  const Division across = divide(thread, plan.by_columns);
  const Division plane = divide(across.quotient, plan.by_strips);
  const Division image = divide(plane.quotient, plan.by_filters);
  const int64_t group = divide(image.remainder, plan.by_group_filters).quotient;

  ConvolutionStrip strip;
  strip.filter = image.remainder;
  strip.row = (int)plane.remainder * kStripWindows;
  strip.column = (int)across.remainder;
  strip.windows = least(tiling.rows.count - strip.row, kStripWindows);
  strip.source =
      (image.quotient * plan.channels + group * plan.group_channels) * plane_size(tiling);
  strip.weights = strip.filter * plan.group_channels * tap_count(tiling);
  strip.target =
      plane.quotient * window_count(tiling) + (strip.row * tiling.columns.count + strip.column);
  return strip;
}

// Where in its plane the row starts that one window of the strip reads with one row of taps, or -1
// for padding.
TERCET_FUNCTION int strip_row_start(Tiling tiling, ConvolutionStrip strip, int window,
                                    int tap_row) {
  const int y = tap_position(tiling.rows, strip.row + least(window, strip.windows - 1), tap_row);
  return is_inside(y, tiling.rows.length) ? y * tiling.columns.length : -1;
}

TERCET_NAMESPACE_END
