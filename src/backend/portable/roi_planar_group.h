// ROI pooling of a few large planes on a GPU, in CUDA and in OpenCL alike. The backend's own
// element header comes first.
//
// A team of items runs along the pixels of one bin of one channel. Their maxima meet in local
// memory, where one item for each team picks among them.
#pragma once

#include "backend/portable/group_prelude.h"
#include "backend/portable/roi_planar_plan.h"

TERCET_NAMESPACE_BEGIN

#ifdef __OPENCL_C_VERSION__
enum { kGroup = GROUP };
TERCET_GROUP_FUNCTION bool exceeds(T a, T b) { return beats(key_of(a), key_of(b)); }
#else
template <class T, class Coordinate, int kGroup>
struct RoiPlanarGroup {
  TERCET_GROUP_FUNCTION bool exceeds(T a, T b) { return cuda::beats(a, b); }
#endif

enum { kTeams = kGroup / kRoiTeam };

typedef struct {
  int pixel;  // -1 if there is none.
  T value;
} Maximum;

// Of every kRoiTeam-th pixel of the bin, from the member's own on.
TERCET_GROUP_FUNCTION Maximum find_maximum(TERCET_GLOBAL const T* plane, int width, RoiBin bin,
                                           int member, Maximum best) {
  if (member >= bin.area) return best;
  const int across = kRoiTeam % bin.width, step = kRoiTeam / bin.width * width + across;
  int x = member % bin.width, pixel = bin.first + member / bin.width * width + x;
  best.value = plane[pixel];
  best.pixel = pixel;
#pragma unroll 4
  for (int left = (bin.area - 1 - member) / kRoiTeam; left > 0; --left) {
    const bool wraps = x + across >= bin.width;
    x += wraps ? across - bin.width : across;
    pixel += wraps ? step + width - bin.width : step;
    const Maximum next = {pixel, plane[pixel]};
    if (exceeds(next.value, best.value)) best = next;
  }
  return best;
}

// A task is kTeams outputs in a row. `maxima` has room for kGroup.
TERCET_GROUP_FUNCTION void pool_outputs(TERCET_GLOBAL const T* features,
                                        TERCET_GLOBAL const Coordinate* boxes,
                                        TERCET_GLOBAL T* values, TERCET_GLOBAL int* argmax,
                                        RoiPlanarPlan plan, Coordinate scale, int64_t task,
                                        TERCET_LOCAL Maximum* maxima) {
  const RoiShape shape = plan.shape;
  const int item = TERCET_GROUP_ITEM, team = item / kRoiTeam, member = item % kRoiTeam;
  Maximum best = {-1};
  if (task * kTeams + team < plan.outputs) {
    const Division bin = divide(task * kTeams + team, plan.by_bins);
    const Division box = divide(bin.quotient, plan.by_channels);
    const RoiBin placed =
        place_bin(shape, plan.by_bin_columns, boxes + 5 * box.quotient, scale, (int)bin.remainder);
    const int64_t start =
        placed.image_start * shape.channels + box.remainder * (shape.height * shape.width);
    best = find_maximum(features + start, shape.width, placed, member, best);
  }
  TERCET_SYNC();  // The last task is done with.
  maxima[member * kTeams + team] = best;
  TERCET_SYNC();

  const int64_t output = task * kTeams + item;
  if (item >= kTeams || output >= plan.outputs) return;
  best = maxima[item];
  for (int other = 1; other < kRoiTeam; ++other) {
    const Maximum next = maxima[other * kTeams + item];
    const bool wins = next.pixel < best.pixel ? !exceeds(best.value, next.value)
                                              : exceeds(next.value, best.value);
    if (next.pixel >= 0 && wins) best = next;
  }
  values[output] = best.value;
  argmax[output] = best.pixel;
}

#ifndef __OPENCL_C_VERSION__
}
;
#endif

TERCET_NAMESPACE_END
