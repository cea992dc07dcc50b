// The grid's gradient on a GPU. A thread gathers a point's own, much as it would its samples. This
// builds on sample_point.h.
#pragma once

typedef struct __attribute__((aligned(kQuad * sizeof(T)))) {
  T of[kQuad];
} Quad;

// The channels whose loads are in flight together.
enum { kInFlight = kTaps == 4 ? 1 : (int)kQuad };

// A point on its way through the channels. A tap outside the image is read at the edge and then
// dropped, since a load under a condition would have its address worked out there as well.
TERCET_STRUCT(Slopes) {
  TERCET_GLOBAL const T* grad;
  TERCET_GLOBAL const T* image;
  uint32_t columns[4], rows[4];  // In elements.
  Real across[4], down[4];
  Pair sum;
};

TERCET_THREAD_FUNCTION void prepare_axis(Axis axis, int length, int step, Sampling sampling,
                                         uint32_t* offsets, Real* slopes) {
#pragma unroll
  for (int tap = 0; tap < kTaps; ++tap)
    offsets[tap] = clamped(axis.first + tap, 0, length - 1) * step;
  tap_slopes(axis.share, kTaps, slopes);
  if (kTaps == 4) fold_padding(slopes, axis.first, length, sampling);
}

TERCET_THREAD_FUNCTION Quad read_channels(TERCET_GLOBAL const T* from, int step, int count,
                                          bool is_packed) {
  if (is_packed) return *(TERCET_GLOBAL const Quad*)from;
  Quad quad = {{0}};
#pragma unroll
  for (int i = 0; i < kQuad; ++i, from += step) {
    if (i < count) quad.of[i] = *from;
  }
  return quad;
}

// Adds `count` channels, and moves past them. That and `is_packed` are constants.
TERCET_THREAD_FUNCTION void add_channels(int count, bool is_packed, Slopes* at, Point point,
                                         Sampling sampling, BackwardPlan plan) {
  const Quad incoming = read_channels(at->grad, plan.grad.channel, count, is_packed);
  Quad pixels[kArea];
#pragma unroll
  for (int tap = 0; tap < kArea; ++tap) {
    pixels[tap] = read_channels(at->image + (at->rows[tap / kTaps] + at->columns[tap % kTaps]),
                                plan.images.channel, count, is_packed);
  }
  at->grad += count * (int64_t)plan.grad.channel;
  at->image += count * (int64_t)plan.images.channel;
#pragma unroll
  for (int i = 0; i < kInFlight; ++i) {
    if (i >= count) continue;
    const T zero = {0};
    T taps[kArea];
#pragma unroll
    for (int tap = 0; tap < kArea; ++tap) {
      const bool is_real = is_inside(point.x.first + tap % kTaps, sampling.width) &
                           is_inside(point.y.first + tap / kTaps, sampling.height);
      taps[tap] = is_real ? pixels[tap].of[i] : zero;
    }
    const Real factor = widen(incoming.of[i]);
    at->sum.x = fma(factor, blend(taps, at->across, point.y.weights), at->sum.x);
    at->sum.y = fma(factor, blend(taps, point.x.weights, at->down), at->sum.y);
  }
}

TERCET_THREAD_FUNCTION void add_part(int channels, Slopes* at, Point point, Sampling sampling,
                                     BackwardPlan plan) {
  if (kInFlight > 1 && plan.grad.is_packed && plan.images.is_packed) {
#pragma unroll 1
    for (; channels > 0; channels -= kQuad) add_channels(kQuad, true, at, point, sampling, plan);
  } else if (kInFlight > 1 && channels == 3) {
    add_channels(3, false, at, point, sampling, plan);
  } else {
#pragma unroll 1
    for (; kInFlight > 1 && channels >= kQuad; channels -= kQuad) {
      add_channels(kQuad, false, at, point, sampling, plan);
    }
#pragma unroll 1
    for (; channels > 0; --channels) add_channels(1, false, at, point, sampling, plan);
  }
}

// Over whole parts of the channels. The pointers are those of the first, and `grad` the point's
// own.
TERCET_THREAD_FUNCTION Pair gradient_of_point(TERCET_GLOBAL const T* grad,
                                              TERCET_GLOBAL const T* image, int channels,
                                              Point point, Sampling sampling, BackwardPlan plan) {
  Slopes at = {grad, image, {0}, {0}, {0}, {0}, {0, 0}};
  const int step = plan.images.pixel;
  prepare_axis(point.x, sampling.width, step, sampling, at.columns, at.across);
  prepare_axis(point.y, sampling.height, sampling.width * step, sampling, at.rows, at.down);
  Pair gradient = {0, 0};
#pragma unroll 1
  for (; channels > 0; channels -= plan.part_channels) {
    at.sum.x = at.sum.y = 0;
    add_part(least(channels, plan.part_channels), &at, point, sampling, plan);
    gradient.x += at.sum.x * point.x.slope;
    gradient.y += at.sum.y * point.y.slope;
  }
  return gradient;
}
