// What GPU threads do in the backward pass of ROI align, in CUDA and in OpenCL alike. The
// steps are mark_tiles, cut_tile, gather_tile and add_slices; roi_backward_plan.h explains them.
//
// In gather_tile an item owns a pixel, and keeps its sums in registers. For a batch of pieces, the
// group first works out which bins reach each row and column of the tile, and with what weight.
#pragma once

#include "backend/portable/group_prelude.h"
#include "backend/portable/roi_align.h"
#include "backend/portable/roi_backward_plan.h"
#include "backend/portable/roi_result.h"

TERCET_NAMESPACE_BEGIN

#ifdef __OPENCL_C_VERSION__
enum { kGroup = GROUP };
#else
template <class Real, int kGroup>
struct RoiBackwardGroup {
#endif

typedef struct {
  TERCET_GLOBAL const Real* grad;
  TERCET_GLOBAL const Real* boxes;
  TERCET_GLOBAL void* result;
  TERCET_GLOBAL RoiTotals* totals;
  TERCET_GLOBAL RoiTile* tiles;
  TERCET_GLOBAL RoiPatch* extents;  // The pixels of each piece.
  TERCET_GLOBAL int64_t* owners;    // The tile of each slot.
  TERCET_GLOBAL Real* partials;     // [slots, C, kGroup]
} Arrays;

enum { kBatch = 64 / sizeof(Real), kWords = kGroup / 32 };

// The first index is twice a piece's place in the batch, plus 1 for its columns.
typedef struct {
  Real weights[2 * kBatch][kPieceSide][kGatherWidth + 1];
  int64_t starts[kBatch];  // Of each piece, in channel 0 of the gradient.
  uint32_t touching[kWords];
  int found[kGroup];
  uint16_t lines_of_bin[2 * kBatch][kPieceSide];
  uint8_t bins_of_line[2 * kBatch][kGatherWidth];
} Shared;

TERCET_GROUP_FUNCTION void mark_tiles(Arrays arrays, TERCET_REAL(RoiRule) rule, RoiGatherPlan plan,
                                      int64_t item) {
  const int piece = (int)(item / kPieceTeam), member = (int)(item % kPieceTeam);
  const RoiPatch bins = piece_bins(plan, piece);
  TERCET_GLOBAL const Real* box = arrays.boxes + 5 * bins.owner;
  const RoiPatch extent = {roi_image(box, plan.shape.batch),
                           roi_extent(box, rule, roi_axis(plan.shape, true), bins.rows),
                           roi_extent(box, rule, roi_axis(plan.shape, false), bins.columns)};
  if (member == 0) arrays.extents[piece] = extent;
  const bool is_empty =
      extent.rows.begin >= extent.rows.end || extent.columns.begin >= extent.columns.end;
  if (extent.owner < 0 || is_empty) return;

  const int top = extent.rows.begin / plan.of_image.rows,
            left = extent.columns.begin / kGatherWidth;
  const int across = (extent.columns.end - 1) / kGatherWidth + 1 - left;
  const int count = ((extent.rows.end - 1) / plan.of_image.rows + 1 - top) * across;
  if (member == 0) atomic_add(&arrays.totals->touches, (int)((count - 1) / plan.touch_unit) + 1);
  TERCET_GLOBAL RoiTile* corner =
      arrays.tiles + extent.owner * plan.of_image.by_patches.divisor + left;
  for (int at = member; at < count; at += kPieceTeam) {
    TERCET_GLOBAL RoiTile* tile =
        corner + (top + at / across) * plan.of_image.by_across.divisor + at % across;
    atomic_add(&tile->touches, 1);
    atomic_max(&tile->end, piece + 1);
    atomic_max(&tile->onward, plan.pieces - piece);
  }
}

// Which slots a tile gets varies from run to run, but what is summed in them does not.
TERCET_GROUP_FUNCTION void cut_tile(Arrays arrays, RoiGatherPlan plan, int64_t index) {
  TERCET_GLOBAL RoiTile* tile = arrays.tiles + index;
  const int slices = slice_count(plan, arrays.totals->touches, tile->touches);
  if (slices == 0) return;
  const int first_slot = atomic_add(&arrays.totals->slots, slices);
  tile->slices = slices;
  tile->first_slot = first_slot;
  for (int slice = 0; slice < slices; ++slice) arrays.owners[first_slot + slice] = index;
}

// Each item tries one piece. Those that touch the tile are listed in order, and counted.
TERCET_GROUP_FUNCTION int find_pieces(TERCET_GLOBAL const RoiPatch* extents, Range pieces,
                                      RoiPatch tile, TERCET_LOCAL Shared* shared) {
  const int item = TERCET_GROUP_ITEM, piece = pieces.begin + item;
  if (item < kWords) shared->touching[item] = 0;
  TERCET_SYNC();
  bool touches = false;
  if (piece < pieces.end) {
    const RoiPatch extent = extents[piece];
    touches = extent.owner == tile.owner && ranges_meet(extent.rows, tile.rows) &&
              ranges_meet(extent.columns, tile.columns);
  }
  if (touches) atomic_or(shared->touching + item / 32, 1U << item % 32);
  TERCET_SYNC();
  int count = 0, place = (int)popcount(shared->touching[item / 32] & ((1U << item % 32) - 1));
  TERCET_UNROLL
  for (int word = 0; word < kWords; ++word) {
    place += word == item / 32 ? count : 0;
    count += (int)popcount(shared->touching[word]);
  }
  if (touches) shared->found[place] = piece;
  TERCET_SYNC();
  return count;
}

// Returns a bit for each of the tile's lines that the bin reaches.
TERCET_GROUP_FUNCTION uint32_t weigh_bin(TERCET_GLOBAL const Real* box, TERCET_REAL(RoiRule) rule,
                                         RoiAxis axis, int bin, Range lines,
                                         TERCET_LOCAL Real* weights) {
  const TERCET_REAL(RoiSamples) samples = roi_samples(box, rule, axis, bin);
  const Range both = common_part(samples.pixels, lines);
  uint32_t reached = 0;
  for (int pixel = both.begin; pixel < both.end; ++pixel) {
    const Real weight = roi_weight(samples, pixel);
    weights[pixel - lines.begin] = weight;
    if (weight != 0) reached |= 1U << (pixel - lines.begin);
  }
  return reached;
}

TERCET_GROUP_FUNCTION void weigh_batch(TERCET_GLOBAL const Real* boxes, TERCET_REAL(RoiRule) rule,
                                       RoiGatherPlan plan, RoiPatch tile, int first, int count,
                                       TERCET_LOCAL Shared* shared) {
  const RoiShape shape = plan.shape;
  TERCET_SYNC();  // The last batch is done with.
  TERCET_SHARE(slot, 2 * count * kPieceSide) {
    const int side = slot / kPieceSide, step = slot % kPieceSide;
    const bool is_vertical = side % 2 == 0;
    const RoiPatch piece = piece_bins(plan, shared->found[first + side / 2]);
    const Range bins = is_vertical ? piece.rows : piece.columns;
    uint32_t reached = 0;
    if (bins.begin + step < bins.end) {
      reached =
          weigh_bin(boxes + 5 * piece.owner, rule, roi_axis(shape, is_vertical), bins.begin + step,
                    is_vertical ? tile.rows : tile.columns, shared->weights[side][step]);
    }
    shared->lines_of_bin[side][step] = (uint16_t)reached;
    if (is_vertical && step == 0) {
      const int64_t row = piece.owner * shape.channels * shape.bin_rows + piece.rows.begin;
      shared->starts[side / 2] = row * shape.bin_columns + piece.columns.begin;
    }
  }
  TERCET_SYNC();
  TERCET_SHARE(slot, 2 * count * kGatherWidth) {
    const int side = slot / kGatherWidth, line = slot % kGatherWidth;
    int bins = 0;
    TERCET_UNROLL
    for (int bin = 0; bin < kPieceSide; ++bin) {
      bins |= (shared->lines_of_bin[side][bin] >> line & 1) << bin;
    }
    shared->bins_of_line[side][line] = (uint8_t)bins;
  }
  TERCET_SYNC();
}

// Adds what one bin passes to a pixel. `at` is the bin's place in the first of the channels.
TERCET_GROUP_FUNCTION void add_bin(Arrays arrays, RoiGatherPlan plan, int64_t at, int channels,
                                   Real weight, Real* sums) {
  const int64_t pitch = plan.shape.bin_rows * plan.shape.bin_columns;
  Real incoming[kGatherChannels];
  TERCET_UNROLL
  for (int i = 0; i < kGatherChannels; ++i) {
    incoming[i] = i < channels ? arrays.grad[at + i * pitch] : 0;
  }
  TERCET_UNROLL
  for (int i = 0; i < kGatherChannels; ++i) sums[i] = fma(weight, incoming[i], sums[i]);
}

TERCET_GROUP_FUNCTION void add_batch(Arrays arrays, RoiGatherPlan plan, Range channels, int count,
                                     TERCET_LOCAL const Shared* shared, Real* sums) {
  const int y = TERCET_GROUP_ITEM / kGatherWidth, x = TERCET_GROUP_ITEM % kGatherWidth;
  const int64_t start = (int64_t)channels.begin * (plan.shape.bin_rows * plan.shape.bin_columns);
  for (int piece = 0; piece < count; ++piece) {
    const uint32_t all_columns = shared->bins_of_line[2 * piece + 1][x];
    uint32_t rows = all_columns != 0 ? shared->bins_of_line[2 * piece][y] : 0;

    // One flat loop, so that a warp takes no more turns than its busiest thread.
    uint32_t columns = all_columns;
    while (rows != 0) {
      const int row = 31 - (int)clz(rows), column = 31 - (int)clz(columns);
      const Real weight =
          shared->weights[2 * piece][row][y] * shared->weights[2 * piece + 1][column][x];
      add_bin(arrays, plan, start + shared->starts[piece] + (row * plan.shape.bin_columns + column),
              channels.end - channels.begin, weight, sums);
      columns ^= 1U << column;
      if (columns == 0) {
        rows ^= 1U << row;
        columns = all_columns;
      }
    }
  }
}

// The item's own pixel of a tile, or -1 if that is outside the image.
TERCET_GROUP_FUNCTION int own_pixel(RoiPatch tile, int width) {
  const int y = tile.rows.begin + TERCET_GROUP_ITEM / kGatherWidth;
  const int x = tile.columns.begin + TERCET_GROUP_ITEM % kGatherWidth;
  return y < tile.rows.end && x < tile.columns.end ? y * width + x : -1;
}

// The slots in use come first, since they take longest.
TERCET_GROUP_FUNCTION int64_t gather_task_count(Arrays arrays, RoiGatherPlan plan) {
  return (arrays.totals->slots + plan.tiles) * plan.by_channel_groups.divisor;
}

TERCET_GROUP_FUNCTION void gather_tile(Arrays arrays, TERCET_REAL(RoiRule) rule, RoiGatherPlan plan,
                                       int64_t task, TERCET_LOCAL Shared* shared) {
  const RoiShape shape = plan.shape;
  const Division group = divide(task, plan.by_channel_groups);
  const Range channels = nth_run((int)group.remainder, kGatherChannels, shape.channels);
  const int64_t slot = group.quotient;
  const bool is_slice = slot < arrays.totals->slots;
  const int64_t index = is_slice ? arrays.owners[slot] : slot - arrays.totals->slots;
  const RoiTile marks = arrays.tiles[index];
  const RoiPatch tile = tile_pixels(plan, index);
  const int pixel = own_pixel(tile, shape.width);
  const bool has_sums = is_slice || marks.slices == 0;

  Real sums[kGatherChannels] = {0};
  Range pieces = pieces_to_search(plan, marks, is_slice ? (int)slot - marks.first_slot : 0);
  for (; has_sums && pieces.begin < pieces.end; pieces.begin += kGroup) {
    const int found = find_pieces(arrays.extents, pieces, tile, shared);
    for (int first = 0; first < found; first += kBatch) {
      const int count = least(found - first, kBatch);
      weigh_batch(arrays.boxes, rule, plan, tile, first, count, shared);
      add_batch(arrays, plan, channels, count, shared, sums);
    }
  }

  const int64_t pitch = is_slice ? (int)kGroup : shape.height * shape.width;
  const int64_t plane = (is_slice ? slot : tile.owner) * shape.channels + channels.begin;
  const int64_t first = plane * pitch + (is_slice ? TERCET_GROUP_ITEM : pixel);
  TERCET_GLOBAL void* to = is_slice ? (TERCET_GLOBAL void*)arrays.partials : arrays.result;
  const int format = is_slice ? (int)kResultIsReal : plan.format;
  TERCET_UNROLL
  for (int i = 0; i < kGatherChannels; ++i) {
    if (has_sums && pixel >= 0 && channels.begin + i < channels.end) {
      write_result(to, format, first + i * pitch, sums[i]);
    }
  }
}

// A task is one channel of one slot, and has work to do if that is its tile's first.
TERCET_GROUP_FUNCTION void add_slices(Arrays arrays, RoiGatherPlan plan, int64_t task) {
  const RoiShape shape = plan.shape;
  const int64_t slot = task / shape.channels, index = arrays.owners[slot];
  const RoiTile marks = arrays.tiles[index];
  const RoiPatch tile = tile_pixels(plan, index);
  const int pixel = own_pixel(tile, shape.width);
  if (slot != marks.first_slot || pixel < 0) return;
  Real sum = 0;
  for (int64_t slice = 0; slice < marks.slices; ++slice) {
    sum += arrays.partials[(task + slice * shape.channels) * kGroup + TERCET_GROUP_ITEM];
  }
  const int64_t plane = task + (tile.owner - slot) * shape.channels;
  write_result(arrays.result, plan.format, plane * (shape.height * shape.width) + pixel, sum);
}

#ifndef __OPENCL_C_VERSION__
}
;
#endif

TERCET_NAMESPACE_END
