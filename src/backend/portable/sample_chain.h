// The first pass of the image's gradient on a GPU links each point into its cell's chain. A thread
// takes kLinked points, which wait for memory together. This builds on sample_point.h.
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
  TERCET_GLOBAL int* crowding;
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

TERCET_THREAD_FUNCTION void report_crowding(TERCET_GLOBAL int* crowding, int when) {
  if (*crowding < when) atomic_max(crowding, when);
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

// Takes each key that is not 0 down the chain of its cell.
TERCET_THREAD_FUNCTION void link_keys(Chains chains, const int* cells, int* keys) {
  TERCET_GLOBAL int* slots[kLinked];
#pragma unroll
  for (int i = 0; i < kLinked; ++i) slots[i] = chains.heads + cells[i];
#pragma unroll 1
  for (int passed = 0; passed < longest_chain(kTaps); ++passed) {
    int held[kLinked], any = 0;
#pragma unroll
    for (int i = 0; i < kLinked; ++i) {
      held[i] = keys[i] != 0 ? atomic_max(slots[i], keys[i]) : 0;
    }
#pragma unroll
    for (int i = 0; i < kLinked; ++i) {
      slots[i] = chains.links + flip_key(greatest(held[i], keys[i]));
      keys[i] = held[i] == kGivenUp ? 0 : least(held[i], keys[i]);
      any |= keys[i];
    }
    if (any == 0) return;
  }
#pragma unroll
  for (int i = 0; i < kLinked; ++i) {
    if (keys[i] != 0) atomic_max(chains.heads + cells[i], (int)kGivenUp);
  }
  report_crowding(chains.crowding, kCrowdedInLinking);
}

TERCET_THREAD_FUNCTION void link_points(TERCET_GLOBAL const Real* maps, TERCET_GLOBAL int* memory,
                                        Sampling sampling, ChainPlan plan, LinkPass pass,
                                        int64_t index) {
  const Division thread = divide(index, pass.by_threads);
  const Chains chains = chains_of(memory, thread.quotient, plan, sampling);
  const bool is_any_crowded = *chains.crowding != kUncrowded;
  maps += thread.quotient * map_size(sampling);

  int cells[kLinked], keys[kLinked];
  Pair listed[kLinked] = {{0, 0}};
#pragma unroll
  for (int i = 0; i < kLinked; ++i) {
    const int number = (int)thread.remainder + i * (int)pass.by_threads.divisor;
    const bool is_due = number < pass.points && !is_scout(number, pass.points);
    keys[i] = is_due ? flip_key(number * pass.step) : 0;
    fetch_ahead(maps, flip_key(keys[i]), point_count(sampling), sampling, listed + i);
  }
#pragma unroll
  for (int i = 0; i < kLinked; ++i) {
    const Pair coordinates = fetched_coordinates(maps, flip_key(keys[i]), sampling, listed[i]);
    cells[i] = cell_of(coordinates, place_point(coordinates, sampling), sampling);
    if (cells[i] < 0) keys[i] = 0;
  }
  if (is_any_crowded) {
    // This look keeps a crowd away from a chain that has been given up. It may be out of date.
    volatile TERCET_GLOBAL int* heads = chains.heads;
#pragma unroll
    for (int i = 0; i < kLinked; ++i) {
      if (heads[greatest(cells[i], 0)] == kGivenUp) keys[i] = 0;
    }
  }
  link_keys(chains, cells, keys);
}
