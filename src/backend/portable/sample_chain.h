// The first pass of the gradients on a GPU. A thread gathers a point's own gradient, much as it
// would its samples, and links the point into its cell's chain. This builds on sample_point.h.
//
// A chain is sorted however threads race, so no pass has to count, scan or sort. A thread offers a
// key to a slot with an atomic maximum; the slot keeps the greater key, and the thread takes the
// lesser on to the greater's link. In the end every key lies in one slot and under a greater key,
// and only the sorted chain is like that.
#pragma once

// A slot holds 0 or a key. A head may also say that a thread gave up on a long chain, and later
// holds -1 - n for the image's nth crowded cell.
enum { kGivenUp = 0x7FFFFFFF };

// From a point to its key, and back. Early points stay in front, so late ones find out how long a
// chain is.
TERCET_THREAD_FUNCTION int flip_key(int number) { return kGivenUp - 1 - number; }

TERCET_STRUCT(Chains) {
  TERCET_GLOBAL int* is_any_crowded;
  TERCET_GLOBAL int* crowded_count;
  TERCET_GLOBAL int* heads;
  TERCET_GLOBAL int* links;
};

TERCET_THREAD_FUNCTION Chains chains_of(TERCET_GLOBAL int* memory, int64_t image, ChainPlan plan,
                                        Sampling sampling) {
  TERCET_GLOBAL int* own = memory + chains_before(image, plan, sampling);
  const Chains chains = {memory, own, own + 1, own + 1 + plan.by_cells.divisor};
  return chains;
}

TERCET_THREAD_FUNCTION void report_crowding(Chains chains) {
  if (*chains.is_any_crowded == 0) atomic_max(chains.is_any_crowded, 1);
}

// The cell whose last tap is this pixel, or -1 if that has no tap in the image.
TERCET_THREAD_FUNCTION int cell_at(int x, int y, Sampling sampling) {
  const int columns = sampling.width + kTaps - 1;
  return is_inside(x, columns) && is_inside(y, sampling.height + kTaps - 1) ? y * columns + x : -1;
}

// -1 if the point passes no gradient to the image.
TERCET_THREAD_FUNCTION int cell_of(Pair coordinates, Point point, Sampling sampling) {
  const int cell = cell_at(point.x.first + kTaps - 1, point.y.first + kTaps - 1, sampling);
  return is_finite(coordinates.x) && is_finite(coordinates.y) ? cell : -1;
}

TERCET_THREAD_FUNCTION void link_point(Chains chains, int cell, int point) {
  TERCET_GLOBAL int* slot = chains.heads + cell;
  int key = flip_key(point);
#pragma unroll 1
  for (int passed = 0; passed < longest_chain(kTaps); ++passed) {
    const int held = atomic_max(slot, key);
    if (held == 0 || held == kGivenUp) return;
    slot = chains.links + flip_key(greatest(held, key));
    key = least(held, key);
  }
  atomic_max(chains.heads + cell, (int)kGivenUp);
  report_crowding(chains);
}

// This look keeps a crowd away from a chain that has been given up. It may be out of date.
TERCET_THREAD_FUNCTION int peek_at_head(Chains chains, int cell) {
  return cell >= 0 ? ((volatile TERCET_GLOBAL int*)chains.heads)[cell] : (int)kGivenUp;
}

// An image's scouts are every `step`th point.
TERCET_THREAD_FUNCTION void link_scout(TERCET_GLOBAL const Real* maps, TERCET_GLOBAL int* memory,
                                       Sampling sampling, ChainPlan plan, Divider by_scouts,
                                       int step, int64_t index) {
  const Division scout = divide(index, by_scouts);
  if (is_scout((int)scout.remainder, (int)by_scouts.divisor)) return;
  const int element = (int)scout.remainder * step;
  const Pair coordinates =
      coordinates_of(maps + scout.quotient * map_size(sampling), element, sampling);
  const int cell = cell_of(coordinates, place_point(coordinates, sampling), sampling);
  const Chains chains = chains_of(memory, scout.quotient, plan, sampling);
  if (peek_at_head(chains, cell) != kGivenUp) link_point(chains, cell, element);
}

TERCET_THREAD_FUNCTION void slopes_on_axis(Axis axis, int length, Sampling sampling, Real* slopes) {
  tap_slopes(axis.share, kTaps, slopes);
  if (kTaps == 4) fold_padding(slopes, axis.first, length, sampling);
}

// `grad` and `plane` are those of the first channel.
TERCET_THREAD_FUNCTION Pair gradient_of_point(TERCET_GLOBAL const T* grad,
                                              TERCET_GLOBAL const T* plane, Point point,
                                              Sampling sampling) {
  Real x_slopes[4], y_slopes[4];
  slopes_on_axis(point.x, sampling.width, sampling, x_slopes);
  slopes_on_axis(point.y, sampling.height, sampling, y_slopes);
  T incoming[kInFlight], taps[(int)kInFlight * kArea];
  clear_elements(incoming, kInFlight);
  clear_elements(taps, (int)kInFlight * kArea);
  Pair sum = {0, 0};
#pragma unroll 1
  for (int left = sampling.channels; left > 0; left -= kInFlight) {
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) {
      if (i < left) {
        incoming[i] = *grad;
        read_taps(plane, point, sampling, taps + i * kArea);
      }
      grad += point_count(sampling);
      plane += sampling.height * sampling.width;
    }
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) {
      if (i >= left) continue;
      sum.x = fma(widen(incoming[i]), blend(taps + i * kArea, x_slopes, point.y.weights), sum.x);
      sum.y = fma(widen(incoming[i]), blend(taps + i * kArea, point.x.weights, y_slopes), sum.y);
    }
  }
  sum.x *= point.x.slope;
  sum.y *= point.y.slope;
  return sum;
}

// grad_grid and `memory` are null where that half of the work is not wanted.
TERCET_THREAD_FUNCTION void visit_points(TERCET_GLOBAL const T* grad, TERCET_GLOBAL const T* images,
                                         TERCET_GLOBAL const Real* maps,
                                         TERCET_GLOBAL Real* grad_grid, TERCET_GLOBAL int* memory,
                                         Sampling sampling, ChainPlan chain_plan, TilePlan plan,
                                         int64_t tile, int thread) {
  const TilePlace place = tile_place(plan, tile, thread);
  if (place.element >= place.end) return;
  const int64_t plane = place.image * sampling.channels;
  const Chains chains = chains_of(memory, place.image, chain_plan, sampling);
  TERCET_GLOBAL const Real* map = maps + place.image * map_size(sampling);
  Pair next = coordinates_of(map, place.element, sampling);
#pragma unroll 1
  for (int element = place.element; element < place.end; element += kTileSide) {
    const Point point = place_point(next, sampling);
    const int cell = memory && !is_scout(element, plan.size) ? cell_of(next, point, sampling) : -1;
    if (element + kTileSide < place.end) next = coordinates_of(map, element + kTileSide, sampling);

    const int head = peek_at_head(chains, cell);
    if (grad_grid) {
      ((TERCET_GLOBAL Pair*)grad_grid)[place.image * plan.size + element] =
          gradient_of_point(grad + plane * plan.size + element,
                            images + plane * (sampling.height * sampling.width), point, sampling);
    }
    if (head != kGivenUp) link_point(chains, cell, element);
  }
}
