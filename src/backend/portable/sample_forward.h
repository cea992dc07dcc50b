// A GPU thread places a point and samples a group of channels there. Where those are few it takes
// several points, and reads the grid one point ahead. This builds on sample_point.h.
#pragma once

// A point as the grid holds it. It is widened later, since that would wait for the load.
TERCET_STRUCT(Listed) {
  Real x, y;
  T narrow_x, narrow_y;
};

typedef struct __attribute__((aligned(sizeof(T) < 8 ? 4 * sizeof(T) : 16))) {
  T channels[kFewChannels];
} Quad;

// In two loads, since NVIDIA's compiler waits at once for a wide one that has a condition.
TERCET_THREAD_FUNCTION void fetch_point(TERCET_GLOBAL const char* maps, int64_t image, int point,
                                        Sampling sampling, SamplePlan plan, Listed* listed) {
  if (sampling.map != kGridMap) return;
  const int64_t at = 2 * (image * point_count(sampling) + point);
  if (sizeof(T) == 2 && plan.is_narrow) {
    listed->narrow_x = ((TERCET_GLOBAL const T*)maps)[at];
    listed->narrow_y = ((TERCET_GLOBAL const T*)maps)[at + 1];
  } else {
    listed->x = ((TERCET_GLOBAL const Real*)maps)[at];
    listed->y = ((TERCET_GLOBAL const Real*)maps)[at + 1];
  }
}

TERCET_THREAD_FUNCTION Point place_fetched(TERCET_GLOBAL const char* maps, int64_t image, int point,
                                           Listed listed, Sampling sampling, SamplePlan plan) {
  Pair pair = {listed.x, listed.y};
  if (sampling.map != kGridMap) {
    pair = mapped_coordinates((TERCET_GLOBAL const Real*)maps + image * map_size(sampling), point,
                              sampling);
  } else if (sizeof(T) == 2 && plan.is_narrow) {
    pair.x = (Real)widen(listed.narrow_x);
    pair.y = (Real)widen(listed.narrow_y);
  }
  return place_point(pair, sampling);
}

TERCET_THREAD_FUNCTION bool has_tap(Point point, int x, int y, Sampling sampling) {
  return is_inside(point.x.first + x, sampling.width) &&
         is_inside(point.y.first + y, sampling.height);
}

// In pixels.
TERCET_THREAD_FUNCTION int tap_offset(Point point, int x, int y, Sampling sampling) {
  return (point.y.first + y) * sampling.width + point.x.first + x;
}

// Where a thread's channels are read and written. Strides are in elements.
TERCET_STRUCT(Cursor) {
  TERCET_GLOBAL const T* from;
  TERCET_GLOBAL T* to;
  int step;  // From one pixel to the next.
  int from_stride, to_stride;
};

// Channels are read in rounds, whose loads are in flight together. Each size of round has code of
// its own, so that no channel needs a test: kInRound, then three if as many are left, or else one.
// Loops still run to kInRound, since OpenCL may unroll them before it knows the size.
enum { kInRound = kTaps == 4 ? 1 : 4 };

// Moves the rows of taps, and `to`, past `count` channels. They move by bytes, or the compiler
// would work out each address anew from an index.
TERCET_THREAD_FUNCTION void sample_round(int count, TERCET_GLOBAL const char** rows,
                                         TERCET_GLOBAL char** to, Cursor cursor, Point point,
                                         Sampling sampling) {
  const T zero = {0};
  T taps[kInRound][kArea];  // They are widened later, since that would wait for each load.
#pragma unroll
  for (int i = 0; i < kInRound; ++i) {
    if (i >= count) continue;
#pragma unroll
    for (int y = 0; y < kTaps; ++y) {
#pragma unroll
      for (int x = 0; x < kTaps; ++x) {
        T tap = zero;
        if (has_tap(point, x, y, sampling))
          tap = ((TERCET_GLOBAL const T*)rows[y])[x * cursor.step];
        taps[i][y * kTaps + x] = tap;
      }
      rows[y] += cursor.from_stride * (int64_t)sizeof(T);
    }
  }
#pragma unroll
  for (int i = 0; i < kInRound; ++i) {
    if (i >= count) continue;
    *(TERCET_GLOBAL T*)*to = narrow(blend(taps[i], point.x.weights, point.y.weights));
    *to += cursor.to_stride * (int64_t)sizeof(T);
  }
}

TERCET_THREAD_FUNCTION void sample_channels(int left, Cursor cursor, Point point,
                                            Sampling sampling) {
  TERCET_GLOBAL const char* rows[kTaps];
#pragma unroll
  for (int y = 0; y < kTaps; ++y) {
    rows[y] =
        (TERCET_GLOBAL const char*)(cursor.from + tap_offset(point, 0, y, sampling) * cursor.step);
  }
  TERCET_GLOBAL char* to = (TERCET_GLOBAL char*)cursor.to;
#pragma unroll 1
  for (; left >= kInRound; left -= kInRound)
    sample_round(kInRound, rows, &to, cursor, point, sampling);
  if (kInRound > 3 && left == 3) {
    sample_round(3, rows, &to, cursor, point, sampling);
  } else if (kInRound > 1) {
#pragma unroll 1
    for (; left > 0; --left) sample_round(1, rows, &to, cursor, point, sampling);
  }
}

// Four neighbouring channels, with one load for each tap.
TERCET_THREAD_FUNCTION void sample_quad(Cursor cursor, Point point, Sampling sampling) {
  T taps[kFewChannels][kArea];
#pragma unroll
  for (int tap = 0; tap < kArea; ++tap) {
    const int x = tap % kTaps, y = tap / kTaps;
    Quad quad = {{0}};
    if (has_tap(point, x, y, sampling)) {
      quad = *(TERCET_GLOBAL const Quad*)(cursor.from +
                                          tap_offset(point, x, y, sampling) * cursor.step);
    }
#pragma unroll
    for (int i = 0; i < kFewChannels; ++i) taps[i][tap] = quad.channels[i];
  }
  Quad samples;
#pragma unroll
  for (int i = 0; i < kFewChannels; ++i) {
    samples.channels[i] = narrow(blend(taps[i], point.x.weights, point.y.weights));
  }
  if (sampling.channels > kFewChannels) {
    *(TERCET_GLOBAL Quad*)cursor.to = samples;
    return;
  }
#pragma unroll
  for (int i = 0; i < kFewChannels; ++i) cursor.to[i * cursor.to_stride] = samples.channels[i];
}

// The threads of a point share its channels in quads, or else by turns.
TERCET_THREAD_FUNCTION void sample_pixel(TERCET_GLOBAL const T* image, TERCET_GLOBAL T* samples,
                                         int element, Point point, Sampling sampling,
                                         SamplePlan plan) {
  const int lanes = (int)plan.by_lanes.divisor, channels = sampling.channels;
  const int number = quotient_of(element, plan.by_lanes), lane = element - number * lanes;
  const int first = plan.is_packed ? lane * kFewChannels : lane;
  const bool is_few = channels <= kFewChannels;
  const Cursor cursor = {image + first, samples + (is_few ? number : number * channels + first),
                         channels, lanes, is_few ? point_count(sampling) : lanes};
  if (plan.is_packed) {
    sample_quad(cursor, point, sampling);
  } else {
    sample_channels(quotient_of(channels - 1 - lane, plan.by_lanes) + 1, cursor, point, sampling);
  }
}

TERCET_THREAD_FUNCTION int point_of(int element, SamplePlan plan, bool is_interleaved) {
  return is_interleaved ? quotient_of(element, plan.by_lanes) : element;
}

// Kernels pass `is_interleaved` as a constant.
TERCET_THREAD_FUNCTION void sample_tile(TERCET_GLOBAL const T* images,
                                        TERCET_GLOBAL const char* maps, TERCET_GLOBAL T* samples,
                                        Sampling sampling, SamplePlan plan, bool is_interleaved,
                                        int block, int thread) {
  const TilePlace place = place_thread(plan, block, thread);
  if (place.element >= place.end) return;
  const int pixels = sampling.height * sampling.width, points = point_count(sampling);
  const int first_channel = is_interleaved ? 0 : place.group * plan.group;
  const int64_t plane = place.image * sampling.channels + first_channel;
  images += plane * pixels;
  samples += plane * points;

  Listed listed = {0};
  fetch_point(maps, place.image, point_of(place.element, plan, is_interleaved), sampling, plan,
              &listed);
#pragma unroll 1
  for (int element = place.element; element < place.end; element += kTileSide) {
    const Point point = place_fetched(maps, place.image, point_of(element, plan, is_interleaved),
                                      listed, sampling, plan);
    if (element + kTileSide < place.end) {
      fetch_point(maps, place.image, point_of(element + kTileSide, plan, is_interleaved), sampling,
                  plan, &listed);
    }
    if (is_interleaved) {
      sample_pixel(images, samples, element, point, sampling, plan);
    } else {
      const Cursor cursor = {images, samples + element, 1, pixels, points};
      sample_channels(least(plan.group, sampling.channels - first_channel), cursor, point,
                      sampling);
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
