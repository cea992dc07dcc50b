// A GPU's blur with a short kernel, in CUDA and in OpenCL alike. The backend's own element header
// comes first.
//
// Each item filters a column of a tile in registers, straight from memory. The tile then crosses
// local memory once, and each item filters four neighbours in every fourth row.
#pragma once

#include "backend/portable/advance.h"
#include "backend/portable/blur.h"
#include "backend/portable/group_prelude.h"

TERCET_NAMESPACE_BEGIN

#ifdef __OPENCL_C_VERSION__
enum { kGroup = GROUP, kReach = REACH };
#else
template <class T, int kReach, int kGroup>
struct BlurGroup {
  TERCET_GROUP_FUNCTION float widen(T value) { return cuda::widen(value); }
  TERCET_GROUP_FUNCTION T narrow(float value) { return cuda::narrow<T>(value); }
#endif

enum { kReadRows = kBlurRows + 2 * kReach };

typedef struct __attribute__((aligned(16))) {
  float lanes[4];
} Sums;

typedef struct __attribute__((aligned(4 * sizeof(T)))) {
  T lanes[4];
} Pixels;

typedef struct __attribute__((aligned(16))) {
  float tile[kBlurRows][kGroup + kBlurSlack];
  int row_starts[kReadRows];
} Shared;

typedef struct {
  int top, left, layers;
} Tile;

typedef struct {
  int layer, column;
} Place;

// Neighbouring items take neighbours in memory.
TERCET_GROUP_FUNCTION Place place_of(BlurPlan plan, int item, Divider by) {
  const int slow = quotient_of(item, by), fast = item - slow * (int)by.divisor;
  const Place place = {plan.channels == 1 ? slow : fast, plan.channels == 1 ? fast : slow};
  return place;
}

// values[kReach + i] is the centre of sums[i].
TERCET_GROUP_FUNCTION void filter(BlurPlan plan, const float* values, float* sums, int count) {
  TERCET_UNROLL
  for (int i = 0; i < count; ++i) sums[i] = plan.weights[0] * values[kReach + i];
  TERCET_UNROLL
  for (int tap = 1; tap <= kReach; ++tap) {
    if (tap > kReach - 4 && tap > plan.radius) break;
    TERCET_UNROLL
    for (int i = 0; i < count; ++i) {
      sums[i] =
          fma(plan.weights[tap], values[kReach + i - tap] + values[kReach + i + tap], sums[i]);
    }
  }
}

TERCET_GROUP_FUNCTION void filter_down(TERCET_GLOBAL const T* source, BlurPlan plan, Tile tile,
                                       TERCET_LOCAL Shared* shared) {
  const Place place = place_of(plan, TERCET_GROUP_ITEM, plan.by_readers);
  const int x = tile.left + place.column - plan.radius;
  const int end = least(tile.left + plan.strip_width, plan.width) + plan.radius;
  if (place.layer >= tile.layers || x >= end) return;

  source = TERCET_ADVANCED(
      const T, source,
      (int64_t)place.layer* plan.layer_step + mirror(x, plan.width) * plan.channels);
  float values[kReadRows], sums[kBlurRows];
  TERCET_UNROLL
  for (int row = 0; row < kReadRows; ++row) values[row] = widen(source[shared->row_starts[row]]);
  filter(plan, values, sums, kBlurRows);
  const int at = place.layer * plan.layer_pitch + kReach - plan.radius + place.column;
  TERCET_UNROLL
  for (int row = 0; row < kBlurRows; ++row) shared->tile[row][at] = sums[row];
}

TERCET_GROUP_FUNCTION void filter_across(TERCET_GLOBAL T* target, BlurPlan plan, Tile tile,
                                         TERCET_LOCAL const Shared* shared) {
  const Place place = place_of(plan, TERCET_GROUP_ITEM % (kGroup / 4), plan.by_writers);
  const int x = tile.left + 4 * place.column, rows = least(plan.height - tile.top, kBlurRows);
  if (place.layer >= tile.layers || x >= least(tile.left + plan.strip_width, plan.width)) return;

  target = TERCET_ADVANCED(T, target, (int64_t)place.layer * plan.layer_step + x * plan.channels);
  const int first = place.layer * plan.layer_pitch / 4 + place.column;
  TERCET_UNROLL
  for (int skipped = 0; skipped < kBlurRows; skipped += 4) {
    const int row = skipped + TERCET_GROUP_ITEM / (kGroup / 4);
    if (row >= rows) break;
    float values[4 + 2 * kReach], sums[4];
    TERCET_UNROLL
    for (int i = 0; i < 1 + kReach / 2; ++i) {
      const Sums four = ((TERCET_LOCAL const Sums*)shared->tile[row])[first + i];
      TERCET_UNROLL
      for (int lane = 0; lane < 4; ++lane) values[4 * i + lane] = four.lanes[lane];
    }
    filter(plan, values, sums, 4);

    TERCET_GLOBAL T* to = target + (tile.top + row) * (plan.width * plan.channels);
    Pixels four;
    TERCET_UNROLL
    for (int lane = 0; lane < 4; ++lane) four.lanes[lane] = narrow(sums[lane]);
    if (plan.is_packed) {
      *(TERCET_GLOBAL Pixels*)to = four;
    } else {
      TERCET_UNROLL
      for (int lane = 0; lane < 4; ++lane) {
        if (x + lane < plan.width) to[lane * plan.channels] = four.lanes[lane];
      }
    }
  }
}

TERCET_GROUP_FUNCTION void blur_tile(TERCET_GLOBAL const T* source, TERCET_GLOBAL T* target,
                                     BlurPlan plan, int64_t number, TERCET_LOCAL Shared* shared) {
  const Division image = divide(number, plan.by_tiles);
  const int strip = quotient_of((int)image.remainder, plan.by_slices);
  const int slice = (int)image.remainder - strip * (int)plan.by_slices.divisor;
  const int band = quotient_of(strip, plan.by_strips);
  const int64_t layers_left =
      plan.layers - (plan.channels == 1 ? image.quotient : slice) * plan.tile_layers;
  const Tile tile = {band * kBlurRows,
                     (strip - band * (int)plan.by_strips.divisor) * plan.strip_width,
                     layers_left < plan.tile_layers ? (int)layers_left : plan.tile_layers};
  const int64_t start = image.quotient * plan.image_step + slice * plan.tile_layers;
  TERCET_SHARE(row, kReadRows) {
    const int y = clamped(row - kReach, -plan.radius, kBlurRows - 1 + plan.radius);
    shared->row_starts[row] = mirror(tile.top + y, plan.height) * (plan.width * plan.channels);
  }
  TERCET_SYNC();
  filter_down(source + start, plan, tile, shared);
  TERCET_SYNC();
  filter_across(target + start, plan, tile, shared);
}

#ifndef __OPENCL_C_VERSION__
}
;
#endif

TERCET_NAMESPACE_END
