// What one group of GPU threads does in a convolution with many filters, in CUDA and in OpenCL
// alike. It is a tiled matrix product that unfolds its pixels on their way into local memory.
//
// An item fetches the pixels of one window, so a step needs one test for padding. It sums 8 filters
// by 8 windows in registers. While the group multiplies one step, the next is on its way.
#pragma once

#include "backend/portable/conv_plan.h"
#include "backend/portable/group_prelude.h"
#include "backend/portable/unroll.h"

TERCET_NAMESPACE_BEGIN

#ifdef __OPENCL_C_VERSION__
enum { kGroup = GROUP };
#else
template <int kGroup>
struct ConvGroup {
#endif

enum { kSide = 8, kAcross = kGroup / kSide, kDown = kTileFilters / kSide };
enum { kWeightLoads = kStepWeights / 4 / kGroup };

typedef struct {
  float4 weights[kStepWeights / 4];  // [channel, half, row of items]
  union {
    float4 quads[kStepChannels][2][kAcross];
    float lanes[kStepChannels][kGroup];
  } pixels;
} Stage;

// What an item brings in, and where it stands.
typedef struct {
  TERCET_GLOBAL const float* planes;
  TERCET_GLOBAL const float4* arranged;
  int top, left;  // Of its window.
  int tap_row, tap_column, channels_left;
  float pixels[kStepChannels];
  float4 weights[kWeightLoads];
} Feed;

TERCET_GROUP_FUNCTION void fetch_step(Feed* feed, Tiling tiling) {
  const int y = feed->top + feed->tap_row * tiling.rows.dilation;
  const int x = feed->left + feed->tap_column * tiling.columns.dilation;
  const bool is_real = is_inside(y, tiling.rows.length) && is_inside(x, tiling.columns.length);
  const int count = is_real ? feed->channels_left : 0;
  const int64_t plane = plane_size(tiling);
  TERCET_GLOBAL const float* from = feed->planes + (is_real ? y * tiling.columns.length + x : 0);
  TERCET_UNROLL_ON_GPU
  for (int i = 0; i < kStepChannels; ++i) feed->pixels[i] = i < count ? from[i * plane] : 0;
  TERCET_UNROLL_ON_GPU
  for (int i = 0; i < kWeightLoads; ++i) feed->weights[i] = feed->arranged[i * kGroup];

  feed->arranged += kStepWeights / 4;
  if (++feed->tap_column < tiling.columns.size) return;
  feed->tap_column = 0;
  if (++feed->tap_row < tiling.rows.size) return;
  feed->tap_row = 0;
  feed->channels_left -= kStepChannels;
  feed->planes += kStepChannels * plane;
}

// A quad holds windows that lie kAcross apart, so that neighbouring items write neighbours.
TERCET_GROUP_FUNCTION void stash_step(const Feed* feed, TERCET_LOCAL Stage* stage) {
  const uint32_t item = TERCET_GROUP_ITEM, lane = item / kAcross;
  const int slot = (lane / 4 * kAcross + item % kAcross) * 4 + lane % 4;
  TERCET_UNROLL_ON_GPU
  for (int i = 0; i < kStepChannels; ++i) stage->pixels.lanes[i][slot] = feed->pixels[i];
  TERCET_UNROLL_ON_GPU
  for (int i = 0; i < kWeightLoads; ++i) {
    stage->weights[i * kGroup + item] = feed->weights[i];
  }
}

TERCET_GROUP_FUNCTION void multiply_step(TERCET_LOCAL const Stage* stage, int x, int y,
                                         float sums[kSide][kSide]) {
  TERCET_UNROLL_ON_GPU
  for (int channel = 0; channel < kStepChannels; ++channel) {
    TERCET_LOCAL const float4* halves = stage->weights + channel * 2 * kDown;
    const float4 a = halves[y], b = (halves + kDown)[y];
    const float4 c = stage->pixels.quads[channel][0][x], d = stage->pixels.quads[channel][1][x];
    const float weights[kSide] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w};
    const float pixels[kSide] = {c.x, c.y, c.z, c.w, d.x, d.y, d.z, d.w};
    TERCET_UNROLL_ON_GPU
    for (int i = 0; i < kSide * kSide; ++i) {
      sums[i / kSide][i % kSide] =
          fma(weights[i / kSide], pixels[i % kSide], sums[i / kSide][i % kSide]);
    }
  }
}

// Of an item's filters, from its first.
TERCET_GROUP_FUNCTION int filter_offset(int i) { return i / 4 * 4 * kDown + i % 4; }

// The bias may be null.
TERCET_GROUP_FUNCTION void convolve_tile(TERCET_GLOBAL const float* images,
                                         TERCET_GLOBAL const float4* arranged,
                                         TERCET_GLOBAL const float* bias,
                                         TERCET_GLOBAL float* result, ConvTilePlan plan,
                                         int64_t number, TERCET_LOCAL Stage* stages) {
  const Tiling tiling = plan.tiling;
  const int64_t groups = plan.by_groups.divisor;
  const Division tile = divide(number, plan.by_filter_tiles);
  const Division group = divide(tile.quotient, plan.by_groups);
  const int steps = (int)plan.by_steps.divisor;
  const uint32_t item = TERCET_GROUP_ITEM;

  // Items past the last window fetch it again.
  const int64_t first_window = group.quotient * kGroup, own = first_window + item;
  const Division image = divide(own < plan.windows ? own : plan.windows - 1, plan.by_windows);
  const Division row = divide(image.remainder, plan.by_columns);
  Feed feed;
  feed.planes = images + (image.quotient * groups + group.remainder) * plan.group_channels *
                             plane_size(tiling);
  feed.arranged = arranged + item +
                  (group.remainder * plan.by_filter_tiles.divisor + tile.remainder) * steps *
                      (kStepWeights / 4);
  feed.top = tap_position(tiling.rows, (int)row.quotient, 0);
  feed.left = tap_position(tiling.columns, (int)row.remainder, 0);
  feed.tap_row = feed.tap_column = 0;
  feed.channels_left = plan.group_channels;
  fetch_step(&feed, tiling);

  // 32 items cover 4 x 8 quads in a zigzag, in which close neighbours are served together.
  const int x = item / 32 % (kAcross / 8) * 8 + item / 2 % 8;
  const int y = item / (4 * kAcross) * 4 + item / 16 % 2 * 2 + item % 2;
  const int filter = (int)tile.remainder * kTileFilters + 4 * y;
  const int64_t first_filter = group.remainder * plan.group_filters + filter;
  float sums[kSide][kSide];
  TERCET_UNROLL_ON_GPU
  for (int i = 0; i < kSide; ++i) {
    const bool has_bias = bias && filter + filter_offset(i) < plan.group_filters;
    const float start = has_bias ? bias[first_filter + filter_offset(i)] : 0;
    TERCET_UNROLL_ON_GPU
    for (int j = 0; j < kSide; ++j) sums[i][j] = start;
  }

#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
    stash_step(&feed, stages + (step & 1));
    TERCET_SYNC();
    if (step + 1 < steps) fetch_step(&feed, tiling);
    multiply_step(stages + (step & 1), x, y, sums);
  }
  TERCET_SYNC();

  const int64_t plane = window_count(tiling);
  TERCET_UNROLL_ON_GPU
  for (int j = 0; j < kSide; ++j) {
    const int64_t window = first_window + j * kAcross + x;
    if (window >= plan.windows) continue;
    const Division place = divide(window, plan.by_windows);
    TERCET_GLOBAL float* to =
        result + (place.quotient * groups * plan.group_filters + first_filter) * plane +
        place.remainder;
    TERCET_UNROLL_ON_GPU
    for (int i = 0; i < kSide; ++i) {
      if (filter + filter_offset(i) < plan.group_filters) to[filter_offset(i) * plane] = sums[i][j];
    }
  }
}

#ifndef __OPENCL_C_VERSION__
}
;
#endif

TERCET_NAMESPACE_END
