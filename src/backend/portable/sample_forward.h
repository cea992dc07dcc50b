// A GPU thread places a point and samples a group of channels there. Where channels are few it
// takes several points. This builds on sample_point.h.
#pragma once

// Takes `count` channels, and moves the pointers past them.
TERCET_THREAD_FUNCTION void sample_round(int count, TERCET_GLOBAL const T** from,
                                         TERCET_GLOBAL T** to, Point point, Sampling sampling) {
  T taps[(int)kRound * kArea];
  read_taps(*from, count, point, sampling, taps);
  *from += count * (int64_t)(sampling.height * sampling.width);
#pragma unroll
  for (int i = 0; i < kRound; ++i) {
    if (i >= count) continue;
    **to = narrow(blend(taps + i * kArea, point.x.weights, point.y.weights));
    *to += point_count(sampling);
  }
}

TERCET_THREAD_FUNCTION void sample_tile(TERCET_GLOBAL const T* images,
                                        TERCET_GLOBAL const Real* maps, TERCET_GLOBAL T* samples,
                                        Sampling sampling, TilePlan plan, int64_t tile,
                                        int thread) {
  const TilePlace place = tile_place(plan, tile, thread);
  if (place.element >= place.end) return;
  const int pixels = sampling.height * sampling.width;
  const int64_t plane = place.image * sampling.channels + place.group * kSamplesPerThread;
  const int channels =
      least(kSamplesPerThread, sampling.channels - place.group * kSamplesPerThread);
  TERCET_GLOBAL const Real* map = maps + place.image * map_size(sampling);
  Pair next = {0, 0};
  fetch_ahead(map, place.element, place.end, sampling, &next);
#pragma unroll 1
  for (int element = place.element; element < place.end; element += kTileSide) {
    const Point point = place_point(fetched_coordinates(map, element, sampling, next), sampling);
    fetch_ahead(map, element + kTileSide, place.end, sampling, &next);
    TERCET_GLOBAL const T* from = images + plane * pixels;
    TERCET_GLOBAL T* to = samples + plane * plan.size + element;
    int left = channels;
#pragma unroll 1
    for (; left >= kRound; left -= kRound) sample_round(kRound, &from, &to, point, sampling);
    if (kRound > 3 && left == 3) {
      sample_round(3, &from, &to, point, sampling);
    } else {
#pragma unroll 1
      for (; left > 0; --left) sample_round(1, &from, &to, point, sampling);
    }
  }
}

TERCET_THREAD_FUNCTION void fill_strip(TERCET_GLOBAL const Real* theta, TERCET_GLOBAL Real* grid,
                                       StripPlan plan, int64_t index) {
  const Strip strip = strip_at(plan, index);
  TERCET_GLOBAL const Real* matrix = theta + 6 * strip.image;
  const Real x =
      grid_coordinate((Real)strip.column, (int)plan.by_width.divisor, plan.align_corners);
  for (int row = strip.top; row < strip.bottom; ++row) {
    const Real y = grid_coordinate((Real)row, plan.height, plan.align_corners);
    const Pair pair = {apply_row(matrix, x, y), apply_row(matrix + 3, x, y)};
    ((TERCET_GLOBAL Pair*)grid)[strip_point(plan, strip, row)] = pair;
  }
}
