// The first pass over the points, a patch at a time. It finds their gradients, and for each tile
// the rectangle of the grid that reaches it: only the first and last row and column with a tile's
// bit go to memory. This builds on sample_slope.h and sample_reach.h.
#pragma once

TERCET_STRUCT(Survey) {
  Patch patch;
  uint32_t points[kPatchSide][kPatchSide + 1];  // Padded, so that columns miss each other's banks.
  uint32_t lines[2][kPatchSide];                // Columns, then rows.
  Pair parts[kMostShares];
};

// An item takes a column or a row, and then one side of one.
TERCET_THREAD_FUNCTION void report_lines(TERCET_LOCAL Survey* survey, TileWindow window,
                                         BackwardPlan plan) {
  TERCET_LOCAL const Patch* patch = &survey->patch;
  TERCET_SHARE(line, 2 * kPatchSide) {
    const int axis = line / kPatchSide, at = line % kPatchSide;
    const int length = at < patch->size[axis] ? patch->size[1 - axis] : 0;
    TERCET_LOCAL const uint32_t* word = axis == 0 ? &survey->points[0][at] : survey->points[at];
    uint32_t bits = 0;
#pragma unroll 8
    for (int i = 0; i < length; ++i, word += axis == 0 ? kPatchSide + 1 : 1) bits |= *word;
    survey->lines[axis][at] = bits;
  }
  TERCET_SYNC();
  TERCET_SHARE(edge, 4 * kPatchSide) {
    const int side = edge / kPatchSide, axis = side % 2, at = edge % kPatchSide;
    const int position = patch->corner[axis] + at, beyond = side < 2 ? at - 1 : at + 1;
    uint32_t bits = survey->lines[axis][at];
    if (is_inside(beyond, kPatchSide)) bits &= ~survey->lines[axis][beyond];
#pragma unroll 1
    while (bits != 0) {
      const uint32_t bit = 31 - (uint32_t)clz(bits);
      bits ^= 1U << bit;
      TERCET_GLOBAL Reach* reach = reach_at(patch, window.column + (int)(bit % kWindowWidth),
                                            window.row + (int)(bit / kWindowWidth), plan);
      if (reach != 0)
        atomic_max(reach->sides + side, side < 2 ? flip_side(position) : position + 1);
    }
  }
}

TERCET_THREAD_FUNCTION void place_patch(TERCET_LOCAL Patch* patch, TERCET_GLOBAL const T* grad,
                                        TERCET_GLOBAL const T* images,
                                        TERCET_GLOBAL const Real* maps,
                                        TERCET_GLOBAL Real* grad_grid, Ledger ledger,
                                        Sampling sampling, BackwardPlan plan, int64_t index) {
  const Division image = divide(index, plan.by_patches);
  const int row = quotient_of((int)image.remainder, plan.by_patches_across);
  const int column = (int)image.remainder - row * (int)plan.by_patches_across.divisor;
  const int left = column * plan.patch_width, top = row * plan.patch_height;
  const int width = least(plan.patch_width, plan.pitch - left);
  const int height = least(plan.patch_height, plan.rows - top), points = point_count(sampling);
  patch->grad = grad + image.quotient * sampling.channels * points;
  patch->image = images + image.quotient * sampling.channels * (sampling.height * sampling.width);
  patch->map = maps + image.quotient * map_size(sampling);
  patch->gradients = (TERCET_GLOBAL Pair*)grad_grid + image.quotient * points;
  patch->reaches = ledger.reaches + image.quotient * plan.by_tiles.divisor;
  patch->corner[0] = left;
  patch->corner[1] = top;
  patch->size[0] = width;
  patch->size[1] = height;
  patch->middle = least((top + height / 2) * plan.pitch + left + width / 2, points - 1);
}

// An item goes down a column. Neighbouring items take two rows of kPatchRun, since a compact group
// of points touches the fewest cache lines under a rotation.
TERCET_THREAD_FUNCTION void survey_column(TERCET_LOCAL Survey* survey, TileWindow window, int item,
                                          Sampling sampling, BackwardPlan plan, bool is_deriving,
                                          bool is_noting) {
  TERCET_LOCAL const Patch* patch = &survey->patch;
  const int slot = item >> plan.lane_shift, lane = item - (slot << plan.lane_shift);
  const int is_wide = plan.patch_width > kPatchRun ? 1 : 0;
  const int x = (slot & (kPatchRun - 1)) + (slot >> 5 & is_wide) * kPatchRun;
  const int top = (slot >> 4 & 1) + (slot >> 5 >> is_wide) * 2;
  const int height = x < patch->size[0] ? patch->size[1] : 0;
  const int first = lane * plan.part_channels;
  const int channels = least(plan.lane_channels, sampling.channels - first);
  TERCET_GLOBAL const T* grad =
      TERCET_KNOWN_GLOBAL(patch->grad) + (int64_t)first * plan.grad.channel;
  TERCET_GLOBAL const T* image =
      TERCET_KNOWN_GLOBAL(patch->image) + (int64_t)first * plan.images.channel;
  TERCET_GLOBAL const Real* map = TERCET_KNOWN_GLOBAL(patch->map);

  // These fit, since a grid that is not folded has a run of rows.
  const uint32_t stride = plan.turn_rows * plan.pitch;
  uint32_t point = (uint32_t)(patch->corner[1] + top) * plan.pitch + (patch->corner[0] + x);
  const uint32_t end = least((patch->corner[1] + height) * plan.pitch, point_count(sampling));
  Pair listed = {0, 0};
  if (sampling.map == kGridMap && point < end) listed = listed_coordinates(map, point);
  int y = top;
#pragma unroll 1
  for (; point < end; y += plan.turn_rows, point += stride) {
    const Pair coordinates = fetched_coordinates(map, point, sampling, listed);
    if (sampling.map == kGridMap && point + stride < end) {
      listed = listed_coordinates(map, point + stride);
    }
    const Point placed = place_point(coordinates, sampling);
    Spot spot = spot_of(coordinates, sampling);
    if (kTaps > 1) spot.x = placed.x.first, spot.y = placed.y.first;
    uint32_t bits = 0;
    if (is_noting & reaches_pixels(spot, 0, 0, sampling.width, sampling.height)) {
      bits = note_tiles(patch, window, spot, x, y, plan);
    }
    if (lane == 0) survey->points[y][x] = bits;
    if (!is_deriving) continue;
    Pair gradient = {0, 0};
    if (kTaps > 1) {
      gradient = gradient_of_point(grad + point * plan.grad.pixel, image, channels, placed,
                                   sampling, plan);
    }
    if (kTaps > 1 && plan.lane_shift > 0) {
      survey->parts[((y * kPatchRun + x) << plan.lane_shift) + lane] = gradient;
    } else {
      TERCET_KNOWN_GLOBAL(patch->gradients)[point] = gradient;
    }
  }
  if (y < height && lane == 0) survey->points[y][x] = 0;  // Past the end of a folded grid.
}

TERCET_THREAD_FUNCTION void join_parts(TERCET_LOCAL const Survey* survey, int slot,
                                       Sampling sampling, BackwardPlan plan) {
  TERCET_LOCAL const Patch* patch = &survey->patch;
  const int x = slot % kPatchRun, y = slot / kPatchRun;
  const int point = (patch->corner[1] + y) * plan.pitch + patch->corner[0] + x;
  if (x >= patch->size[0] || point >= point_count(sampling)) return;
  Pair sum = {0, 0};
  for (int part = slot << plan.lane_shift; part < (slot + 1) << plan.lane_shift; ++part) {
    sum.x += survey->parts[part].x;
    sum.y += survey->parts[part].y;
  }
  patch->gradients[point] = sum;
}

// Call it once the patch has been placed.
TERCET_THREAD_FUNCTION void survey_patch(TERCET_LOCAL Survey* survey, Sampling sampling,
                                         BackwardPlan plan, bool is_deriving, bool is_noting) {
  TERCET_LOCAL const Patch* patch = &survey->patch;
  TERCET_SYNC();
  const TileWindow window =
      window_around(spot_of(coordinates_of(patch->map, patch->middle, sampling), sampling));
#pragma unroll 1
  TERCET_SHARE(item, kBackwardGroup) {
    survey_column(survey, window, item, sampling, plan, is_deriving, is_noting);
  }
  TERCET_SYNC();
  const bool has_parts = kTaps > 1 && plan.lane_shift > 0 && is_deriving;
  TERCET_SHARE(slot, has_parts ? patch->size[1] * kPatchRun : 0)
  join_parts(survey, slot, sampling, plan);
  report_lines(survey, window, plan);
  TERCET_SYNC();
}
