// The image's gradient on a GPU, a square at a time. Each thread sums what one cell gives to each
// of its taps, so a point is read once. The sums meet in local memory, where each thread then
// collects those of one pixel. This builds on sample_crowd.h.
#pragma once

// gathered_channels and pixel_tile_side, as constants.
enum { kGathered = kTaps == 4 ? 1 : 16 / sizeof(Real), kPixelSide = (int)kTileSide + 1 - kTaps };

// What a cell gives to one tap, in each channel. Local memory takes it in one access.
typedef struct __attribute__((aligned(kGathered * sizeof(Real)))) {
  Real of[kGathered];
} TapSums;

// Working this out takes as long as summing a chain, so one thread does it for its group. The
// pointers are those of the tile's first channel.
TERCET_STRUCT(PixelTile) {
  TERCET_GLOBAL const T* grad;
  TERCET_GLOBAL const Real* map;
  Chains chains;
  TERCET_GLOBAL T* corner;  // Of the result.
  int64_t image;
  int top, left;
  int first_channel, channels;
};

// A group's local memory, within the 32 KiB that every device has.
TERCET_STRUCT(Stage) {
  TapSums sums[kArea][kPixelSide * kPixelSide];
  PixelTile tiles[kLongestSeries];
  int heads[kLongestSeries][kTileThreads];
  int seconds[kLongestSeries][kTileThreads];  // The keys that follow the heads.
};

TERCET_THREAD_FUNCTION void place_tile(TERCET_LOCAL PixelTile* tile, TERCET_GLOBAL const T* grad,
                                       TERCET_GLOBAL const Real* maps, TERCET_GLOBAL int* memory,
                                       TERCET_GLOBAL T* grad_images, Sampling sampling,
                                       ChainPlan chain_plan, PixelPlan plan, int64_t index) {
  const Division group = divide(index, plan.by_groups);
  const Division image = divide(group.quotient, plan.by_tiles);
  const int row = quotient_of((int)image.remainder, plan.by_tiles_across);
  const int column = (int)image.remainder - row * (int)plan.by_tiles_across.divisor;
  const int top = row * kPixelSide, left = column * kPixelSide;
  const int first_channel = (int)group.remainder * kGathered;
  const int64_t plane = image.quotient * sampling.channels + first_channel;
  const Chains chains = chains_of(memory, image.quotient, chain_plan, sampling);
  tile->grad = grad + plane * point_count(sampling);
  tile->map = maps + image.quotient * map_size(sampling);
  tile->chains.crowding = chains.crowding;
  tile->chains.crowded_count = chains.crowded_count;
  tile->chains.heads = chains.heads;
  tile->chains.links = chains.links;
  tile->corner = grad_images + (plane * sampling.height + top) * sampling.width + left;
  tile->image = image.quotient;
  tile->top = top;
  tile->left = left;
  tile->first_channel = first_channel;
  tile->channels = least(kGathered, sampling.channels - first_channel);
}

// The tile's pixel under one tap of a thread's cell, or -1.
TERCET_THREAD_FUNCTION int pixel_under(int tap, int thread) {
  const int x = square_column(thread) + tap % kTaps - (kTaps - 1);
  const int y = square_row(thread) + tap / kTaps - (kTaps - 1);
  return is_inside(x, kPixelSide) && is_inside(y, kPixelSide) ? y * kPixelSide + x : -1;
}

TERCET_THREAD_FUNCTION int key_after(TERCET_LOCAL const PixelTile* tile, int key) {
  return key > 0 ? tile->chains.links[flip_key(key)] : 0;
}

TERCET_THREAD_FUNCTION void stage_heads(TERCET_LOCAL Stage* stage, int length, Sampling sampling,
                                        int thread) {
  int heads[kLongestSeries] = {0}, seconds[kLongestSeries];
#pragma unroll
  for (int i = 0; i < kLongestSeries; ++i) {
    TERCET_LOCAL const PixelTile* tile = stage->tiles + least(i, length - 1);
    const int cell =
        cell_at(tile->left + square_column(thread), tile->top + square_row(thread), sampling);
    if (cell >= 0 && i < length) heads[i] = tile->chains.heads[cell];
  }
#pragma unroll
  for (int i = 0; i < kLongestSeries; ++i) seconds[i] = key_after(stage->tiles + i, heads[i]);
#pragma unroll
  for (int i = 0; i < kLongestSeries; ++i) {
    stage->heads[i][thread] = heads[i];
    stage->seconds[i][thread] = seconds[i];
  }
}

// What is read of a point, a turn before it is added.
TERCET_STRUCT(Fetched) {
  Pair listed;
  T incoming[kGathered];
};

TERCET_THREAD_FUNCTION void fetch_point(TERCET_LOCAL const PixelTile* tile, int key,
                                        Sampling sampling, Fetched* point) {
  if (key == 0) return;
  if (sampling.map == kGridMap) point->listed = listed_coordinates(tile->map, flip_key(key));
  TERCET_GLOBAL const T* grad = tile->grad + flip_key(key);
#pragma unroll
  for (int i = 0; i < kGathered; ++i, grad += point_count(sampling)) {
    if (i == 0 || i < tile->channels) point->incoming[i] = *grad;
  }
}

TERCET_THREAD_FUNCTION void sum_chain(TERCET_LOCAL Stage* stage, int turn, Sampling sampling,
                                      int thread) {
  TERCET_LOCAL const PixelTile* tile = stage->tiles + turn;
  int key = stage->heads[turn][thread], next_key = stage->seconds[turn][thread];
  Real sums[(int)kArea * kGathered] = {0};
  Fetched next = {{0, 0}, {0}};
  fetch_point(tile, key, sampling, &next);
#pragma unroll 1
  for (int length = 0; length < longest_chain(kTaps) && key != 0; ++length) {
    const Fetched own = next;
    const int element = flip_key(key);
    key = next_key;
    fetch_point(tile, key, sampling, &next);
    next_key = key_after(tile, key);

    const Point point =
        place_point(fetched_coordinates(tile->map, element, sampling, own.listed), sampling);
#pragma unroll
    for (int tap = 0; tap < kArea; ++tap) {
      const Real weight = point.x.weights[tap % kTaps] * point.y.weights[tap / kTaps];
#pragma unroll
      for (int i = 0; i < kGathered; ++i) {
        sums[tap * kGathered + i] = fma(weight, widen(own.incoming[i]), sums[tap * kGathered + i]);
      }
    }
  }
#pragma unroll
  for (int tap = 0; tap < kArea; ++tap) {
    const int pixel = pixel_under(tap, thread);
    if (pixel < 0) continue;
#pragma unroll
    for (int i = 0; i < kGathered; ++i) stage->sums[tap][pixel].of[i] = sums[tap * kGathered + i];
  }
  if (key != 0) report_crowding(tile->chains.crowding, kCrowdedInGathering);
}

TERCET_THREAD_FUNCTION void sum_tallies(TERCET_LOCAL Stage* stage, int turn,
                                        TERCET_GLOBAL const uint32_t* words, Sampling sampling,
                                        ChainPlan plan, int thread) {
  TERCET_LOCAL const PixelTile* tile = stage->tiles + turn;
  const int copies = copies_of_tallies(*tile->chains.crowded_count, plan);
  const int64_t stride = tally_stride(sampling);
  words += tallies_before(tile->image, stage->heads[turn][thread], copies, plan, sampling) +
           (int64_t)tile->first_channel * kArea;
#pragma unroll 1
  for (int copy = 0; copy < copies; ++copy, words += kTallyWords * stride) {
#pragma unroll 1
    for (int at = 0; at < tile->channels * kArea; ++at) {
      const int pixel = pixel_under(at % kArea, thread);
      if (pixel < 0) continue;
      TERCET_LOCAL Real* sum = stage->sums[at % kArea][pixel].of + at / kArea;
      *sum = (copy == 0 ? 0 : *sum) + value_of_tally(words + at, stride, plan.bits);
    }
  }
}

// The result is wrong if this reports crowding, and is made again once the tallies are there.
TERCET_THREAD_FUNCTION void stage_cell(TERCET_LOCAL Stage* stage, int turn,
                                       TERCET_GLOBAL const uint32_t* tallies, Sampling sampling,
                                       ChainPlan plan, int thread) {
  if (stage->heads[turn][thread] >= 0) {
    sum_chain(stage, turn, sampling, thread);
  } else {
    sum_tallies(stage, turn, tallies, sampling, plan, thread);
  }
}

TERCET_THREAD_FUNCTION void collect_pixel(TERCET_LOCAL const Stage* stage, int turn,
                                          Sampling sampling, int thread) {
  TERCET_LOCAL const PixelTile* tile = stage->tiles + turn;
  const int x = square_column(thread), y = square_row(thread);
  if (x >= least(kPixelSide, sampling.width - tile->left)) return;
  if (y >= least(kPixelSide, sampling.height - tile->top)) return;
  Real total[kGathered] = {0};
#pragma unroll
  for (int tap = 0; tap < kArea; ++tap) {
#pragma unroll
    for (int i = 0; i < kGathered; ++i) total[i] += stage->sums[tap][y * kPixelSide + x].of[i];
  }
  const int pixels = sampling.height * sampling.width;
  TERCET_GLOBAL T* to = tile->corner + (y * sampling.width + x);
  const int channels = tile->channels;
#pragma unroll
  for (int i = 0; i < kGathered; ++i, to += pixels) {
    if (i == 0 || i < channels) *to = narrow(total[i]);
  }
}
