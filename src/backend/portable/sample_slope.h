// The grid's gradient on a GPU. A thread gathers a point's own, much as it would its samples, over
// all channels. This builds on sample_point.h.
#pragma once

// A point on its way through the channels.
TERCET_STRUCT(SlopeSum) {
  TERCET_GLOBAL const T* grad;
  TERCET_GLOBAL const T* plane;
  Real x_slopes[4], y_slopes[4];
  Pair sum;
};

TERCET_THREAD_FUNCTION void slopes_on_axis(Axis axis, int length, Sampling sampling, Real* slopes) {
  tap_slopes(axis.share, kTaps, slopes);
  if (kTaps == 4) fold_padding(slopes, axis.first, length, sampling);
}

// Adds `count` channels, and moves past them.
TERCET_THREAD_FUNCTION void add_round(int count, SlopeSum* at, Point point, Sampling sampling) {
  T incoming[kRound], taps[(int)kRound * kArea];
#pragma unroll
  for (int i = 0; i < kRound; ++i) {
    if (i >= count) continue;
    incoming[i] = *at->grad;
    at->grad += point_count(sampling);
  }
  read_taps(at->plane, count, point, sampling, taps);
  at->plane += count * (int64_t)(sampling.height * sampling.width);
#pragma unroll
  for (int i = 0; i < kRound; ++i) {
    if (i >= count) continue;
    const T* own = taps + i * kArea;
    at->sum.x = fma(widen(incoming[i]), blend(own, at->x_slopes, point.y.weights), at->sum.x);
    at->sum.y = fma(widen(incoming[i]), blend(own, point.x.weights, at->y_slopes), at->sum.y);
  }
}

// `grad` and `plane` are those of the first channel.
TERCET_THREAD_FUNCTION Pair gradient_of_point(TERCET_GLOBAL const T* grad,
                                              TERCET_GLOBAL const T* plane, Point point,
                                              Sampling sampling) {
  SlopeSum at = {grad, plane, {0}, {0}, {0, 0}};
  slopes_on_axis(point.x, sampling.width, sampling, at.x_slopes);
  slopes_on_axis(point.y, sampling.height, sampling, at.y_slopes);
  int left = sampling.channels;
#pragma unroll 1
  for (; left >= kRound; left -= kRound) add_round(kRound, &at, point, sampling);
  if (kRound > 3 && left == 3) {
    add_round(3, &at, point, sampling);
  } else {
#pragma unroll 1
    for (; left > 0; --left) add_round(1, &at, point, sampling);
  }
  const Pair gradient = {at.sum.x * point.x.slope, at.sum.y * point.y.slope};
  return gradient;
}

TERCET_THREAD_FUNCTION void derive_tile(TERCET_GLOBAL const T* grad, TERCET_GLOBAL const T* images,
                                        TERCET_GLOBAL const Real* maps,
                                        TERCET_GLOBAL Real* grad_grid, Sampling sampling,
                                        TilePlan plan, int64_t tile, int thread) {
  const TilePlace place = tile_place(plan, tile, thread);
  grad += place.image * sampling.channels * plan.size;
  images += place.image * sampling.channels * (sampling.height * sampling.width);
  maps += place.image * map_size(sampling);
  TERCET_GLOBAL Pair* gradients = (TERCET_GLOBAL Pair*)grad_grid + place.image * plan.size;
  Pair next = {0, 0};
  fetch_ahead(maps, place.element, place.end, sampling, &next);
#pragma unroll 1
  for (int element = place.element; element < place.end; element += kTileSide) {
    const Point point = place_point(fetched_coordinates(maps, element, sampling, next), sampling);
    fetch_ahead(maps, element + kTileSide, place.end, sampling, &next);
    gradients[element] = gradient_of_point(grad + element, images, point, sampling);
  }
}
