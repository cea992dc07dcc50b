// The candidates of a tile, and the passes that give those that are put off their lists and slices.
//
// The list is a counting sort that keeps the grid's order. A point lies in the bin of its first
// tile only, so a tile also goes through the bins above it and to its left. There it needs only the
// points that are listed as their complement. This builds on sample_reach.h.
#pragma once

TERCET_STRUCT(Tile) {
  int64_t image;
  int number;  // In its image.
  int left, top;
};

TERCET_THREAD_FUNCTION Tile tile_at(int64_t index, BackwardPlan plan) {
  const Division image = divide(index, plan.by_tiles);
  const int number = (int)image.remainder, row = quotient_of(number, plan.by_tiles_across);
  const Tile tile = {image.quotient, number,
                     (number - row * (int)plan.by_tiles_across.divisor) * kPixelSide,
                     row * kPixelSide};
  return tile;
}

TERCET_STRUCT(Candidates) {
  int count;
  int first, width;  // Of the rectangle. A list has a width of 0.
};

TERCET_THREAD_FUNCTION Candidates rectangle_of(Reach reach, Sampling sampling, BackwardPlan plan) {
  const int left = flip_side(reach.sides[kLeftSide]), top = flip_side(reach.sides[kTopSide]);
  Candidates rectangle = {0, 0, 1};
  if (reach.sides[kRightSide] != 0) {
    rectangle.width = reach.sides[kRightSide] - left;
    rectangle.count = rectangle.width * (reach.sides[kBottomSide] - top);
    rectangle.first = top * plan.pitch + left;
    // The last row of a folded grid may be short.
    const int end = (reach.sides[kBottomSide] - 1) * plan.pitch + reach.sides[kRightSide];
    rectangle.count -= greatest(end - point_count(sampling), 0);
  }
  return rectangle;
}

enum { kBins = kTaps == 1 ? 1 : 4 };

TERCET_THREAD_FUNCTION Range bin_of(Tile tile, int which, Lists lists, BackwardPlan plan) {
  const int back = which % 2, up = which / 2;
  const Range none = {0, 0};
  if (tile.left < back || tile.top < up) return none;
  return lists.bins[tile.image * plan.by_tiles.divisor + tile.number - back -
                    up * plan.by_tiles_across.divisor];
}

TERCET_THREAD_FUNCTION Candidates list_of(Tile tile, Lists lists, BackwardPlan plan) {
  Candidates list = {0, 0, 0};
#pragma unroll 1
  for (int which = 0; which < kBins; ++which) {
    const Range bin = bin_of(tile, which, lists, plan);
    list.count += bin.end - bin.begin;
  }
  return list;
}

// -1 if the point reaches no tile.
TERCET_THREAD_FUNCTION int bin_for(Spot spot, Sampling sampling, BackwardPlan plan) {
  if (!reaches_pixels(spot, 0, 0, sampling.width, sampling.height)) return -1;
  return (greatest(spot.y, 0) >> kPixelShift) * (int)plan.by_tiles_across.divisor +
         (greatest(spot.x, 0) >> kPixelShift);
}

// Counts a block's points in each bin, or once the counts have become cursors, writes them there.
TERCET_THREAD_FUNCTION void sort_block(TERCET_LOCAL int* bins, TERCET_GLOBAL const Real* maps,
                                       Ledger ledger, Lists lists, Sampling sampling,
                                       BackwardPlan plan, bool is_counting, int64_t index) {
  const Division block = divide(index, plan.by_blocks);
  const bool is_needed = ledger.images[block.quotient].needs_list != 0;
  const int first = (int)block.remainder * plan.block_length;
  const int length = is_needed ? least(plan.block_length, point_count(sampling) - first) : 0;
  const int item = TERCET_GROUP_ITEM;
  maps += block.quotient * map_size(sampling);
  TERCET_GLOBAL int* cursors = lists.cursors + index * plan.by_tiles.divisor;
  TERCET_GLOBAL int* points = lists.points + block.quotient * point_count(sampling);
  TERCET_SHARE(tile, is_needed && is_counting ? (int)plan.by_tiles.divisor : 0) cursors[tile] = 0;

  Pair listed = {0, 0};
  fetch_ahead(maps, first + item, first + length, sampling, &listed);
#pragma unroll 1
  for (int done = 0; done < length; done += kGroup) {
    const int point = first + done + item;
    const Spot spot = spot_of(fetched_coordinates(maps, point, sampling, listed), sampling);
    fetch_ahead(maps, point + kGroup, first + length, sampling, &listed);
    const int bin = done + item < length ? bin_for(spot, sampling, plan) : -1;
    bins[item] = bin;
    TERCET_SYNC_GLOBAL();
    const bool is_written = bin >= 0 && !is_counting;
    const int cursor = is_written ? ((volatile TERCET_GLOBAL int*)cursors)[bin] : 0;
    if (is_written) {
      int rank = 0;
#pragma unroll 8
      for (int other = 0; other < item; ++other) rank += bins[other] == bin ? 1 : 0;
      const int furthest = greatest(spot.x & (kPixelSide - 1), spot.y & (kPixelSide - 1));
      points[cursor + rank] = furthest + kTaps > kPixelSide ? ~point : point;
    }
    TERCET_SYNC_GLOBAL();
    if (bin >= 0) atomic_add(cursors + bin, 1);
  }
}

// Where a bin lies is a matter of timing, but not what it holds.
TERCET_THREAD_FUNCTION void place_bin(Ledger ledger, Lists lists, BackwardPlan plan,
                                      int64_t index) {
  const Division tile = divide(index, plan.by_tiles);
  if (ledger.images[tile.quotient].needs_list == 0) return;
  const int64_t blocks = plan.by_blocks.divisor, stride = plan.by_tiles.divisor;
  TERCET_GLOBAL int* cursors = lists.cursors + tile.quotient * blocks * stride + tile.remainder;
  int total = 0;
#pragma unroll 8
  for (int block = 0; block < blocks; ++block) total += cursors[block * stride];
  const int begin = atomic_add(&ledger.images[tile.quotient].listed, total);
  const Range bin = {begin, begin + total};
  lists.bins[index] = bin;
  enum { kAtOnce = 8 };
#pragma unroll 1
  for (int block = 0, cursor = begin; cursor < bin.end; block += kAtOnce) {
    int counts[kAtOnce];
#pragma unroll
    for (int i = 0; i < kAtOnce; ++i)
      counts[i] = block + i < blocks ? cursors[(block + i) * stride] : 0;
#pragma unroll
    for (int i = 0; i < kAtOnce; cursor += counts[i++]) {
      if (counts[i] > 0) cursors[(block + i) * stride] = cursor;
    }
  }
}

TERCET_THREAD_FUNCTION void cut_slices(Ledger ledger, Lists lists, Sampling sampling,
                                       BackwardPlan plan, int64_t index) {
  int length = rectangle_of(ledger.reaches[index], sampling, plan).count;
  if (length <= kSliceLength) return;
  if (length > plan.longest_scan) length = list_of(tile_at(index, plan), lists, plan).count;
  TileSlice slice = {(int)index, 0, greatest(length / kSliceLength, 1), 0};
  if (slice.count > 1) slice.first_part = atomic_add(ledger.counts + kPartCount, slice.count);
  TERCET_GLOBAL TileSlice* slices =
      lists.slices + atomic_add(ledger.counts + kSliceCount, slice.count);
  for (; slice.number < slice.count; ++slice.number) slices[slice.number] = slice;
}
