// A GPU thread places a point and samples a group of channels there, kInFlight at a time. Where
// channels are few it takes several points, and fetches each one's coordinates a turn ahead.
// This builds on sample_point.h.
#pragma once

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
  Pair next = coordinates_of(map, place.element, sampling);
#pragma unroll 1
  for (int element = place.element; element < place.end; element += kTileSide) {
    const Point point = place_point(next, sampling);
    if (element + kTileSide < place.end) next = coordinates_of(map, element + kTileSide, sampling);

    TERCET_GLOBAL const T* from = images + plane * pixels;
    TERCET_GLOBAL T* to = samples + plane * plan.size + element;
    T taps[(int)kInFlight * kArea];
    clear_elements(taps, (int)kInFlight * kArea);
#pragma unroll 1
    for (int channel = 0; channel < channels; channel += kInFlight) {
#pragma unroll
      for (int i = 0; i < kInFlight; ++i, from += pixels) {
        read_taps(from, point, sampling, taps + i * kArea);
      }
#pragma unroll
      for (int i = 0; i < kInFlight; ++i, to += plan.size) {
        *to = narrow(blend(taps + i * kArea, point.x.weights, point.y.weights));
      }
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
