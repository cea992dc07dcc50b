// How a GPU shares out the backward pass of ROI align.
//
// Floats that threads scatter would be added in a different order on every run, so each tile of
// pixels gathers, from the pieces that touch it and in their order. A piece is a few of a box's
// bins; usually all. A tile that far more than its share of the pieces touch is cut into slices,
// each with some of them. Slices are summed side by side into slots, and then added up in order.
#pragma once

#include "backend/portable/roi_patch.h"

TERCET_NAMESPACE_BEGIN

enum {
  kGatherWidth = 16,     // Of a tile, which has a pixel for each item of a group.
  kGatherChannels = 16,  // An item sums this many.
  kPieceSide = 8,        // The most bins along a side of a piece.
  kPieceTeam = 32,       // The items that mark one piece's tiles.
  kShortestSlice = 8,    // In pieces.
};

TERCET_STRUCT(RoiGatherPlan) {
  RoiShape shape;
  Divider by_channel_groups;
  RoiTiling of_image, of_box;
  int64_t tiles;
  int64_t touch_unit;  // Touches are counted in these, so that their number fits an int.
  int pieces;
  int slots;
  int format;  // Of the result.
};

TERCET_STRUCT(RoiTotals) {
  int touches;  // Of a tile by a piece.
  int slots;    // In use.
};

// Starts as zeros.
TERCET_STRUCT(RoiTile) {
  int touches;
  int end;     // Past the last piece that touches it.
  int onward;  // How many pieces there are from the first that does.
  int slices;  // 0 unless it is cut.
  int first_slot;
};

TERCET_FUNCTION RoiPatch tile_pixels(RoiGatherPlan plan, int64_t tile) {
  return nth_patch(tile, plan.of_image, plan.shape.height, plan.shape.width);
}

TERCET_FUNCTION RoiPatch piece_bins(RoiGatherPlan plan, int piece) {
  return nth_patch(piece, plan.of_box, plan.shape.bin_rows, plan.shape.bin_columns);
}

// A tile that is cut gets at most twice its touches over the slices' length, so the slots suffice.
TERCET_FUNCTION int slice_count(RoiGatherPlan plan, int all_touches, int touches) {
  const int64_t fitting = 2 * plan.touch_unit * all_touches / plan.slots + 1;
  const int64_t length = fitting > kShortestSlice ? fitting : (int64_t)kShortestSlice;
  return touches > length ? (touches - 1) / (int)length + 1 : 0;
}

// Those among which a tile, or one of its slices, looks for the pieces that touch it.
TERCET_FUNCTION Range pieces_to_search(RoiGatherPlan plan, RoiTile tile, int slice) {
  const int begin = plan.pieces - tile.onward, count = tile.end - begin;
  const Range part = nth_run(slice, (count - 1) / greatest(tile.slices, 1) + 1, count);
  const Range pieces = {begin + part.begin, begin + part.end};
  return pieces;
}

TERCET_NAMESPACE_END
