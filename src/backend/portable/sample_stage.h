// Reads a chunk of a job's points into local memory, with a few channels of their gradients. This
// builds on sample_job.h.
#pragma once

enum { kGathered = 16 / sizeof(Real) };

// Local memory takes these in one access.
typedef struct __attribute__((aligned(16))) {
  Real of[kGathered];
} Channels;

typedef struct __attribute__((aligned(kGathered * sizeof(T)))) {
  T of[kGathered];
} Elements;

TERCET_THREAD_FUNCTION Channels widen_all(Elements elements) {
  Channels channels;
#pragma unroll
  for (int i = 0; i < kGathered; ++i) channels.of[i] = widen(elements.of[i]);
  return channels;
}

// Within the 32 KiB that every device has.
TERCET_STRUCT(Stage) {
  union {
    Channels incoming[kChunk];
    int offsets[kChunk];  // In grad, where it is read as it lies.
  };
  Pair shares[kTaps == 1 ? 1 : kChunk];
  Job job;
  Chains chains;
};

// Drops the points that do not reach the tile.
TERCET_THREAD_FUNCTION void find_cells(TERCET_LOCAL Stage* stage, Sampling sampling, int* points,
                                       int* cells) {
  TERCET_LOCAL const Job* job = &stage->job;
  TERCET_GLOBAL const Real* map = TERCET_KNOWN_GLOBAL(job->map);
  Pair coordinates[kSlots] = {{0, 0}};
  if (sampling.map == kGridMap) {
#pragma unroll
    for (int turn = 0; turn < kSlots; ++turn) {
      if (points[turn] >= 0) coordinates[turn] = listed_coordinates(map, points[turn]);
    }
  } else {
#pragma unroll
    for (int turn = 0; turn < kSlots; ++turn) {
      if (points[turn] >= 0) coordinates[turn] = mapped_coordinates(map, points[turn], sampling);
    }
  }
  const int left = job->left, top = job->top, columns = job->columns, rows = job->rows;
#pragma unroll
  for (int turn = 0; turn < kSlots; ++turn) {
    if (points[turn] < 0) continue;
    const Spot spot = spot_of(coordinates[turn], sampling);
    cells[turn] = (spot.y + kTaps - 1 - top) * kCellSide + spot.x + kTaps - 1 - left;
    if (kTaps > 1) stage->shares[own_slot(turn)] = spot.shares;
    if (!reaches_pixels(spot, left, top, columns, rows)) points[turn] = -1;
  }
}

TERCET_THREAD_FUNCTION void fetch_points(TERCET_GLOBAL const T* grad, Steps steps, int channels,
                                         const int* points, Elements* incoming) {
#pragma unroll
  for (int turn = 0; turn < kSlots; ++turn) {
    if (points[turn] < 0) continue;
    TERCET_GLOBAL const T* from = grad + points[turn] * steps.pixel;
    if (steps.is_packed) {
      incoming[turn] = *(TERCET_GLOBAL const Elements*)from;
      continue;
    }
#pragma unroll
    for (int i = 0; i < kGathered; ++i, from += steps.channel) {
      if (i == 0 || i < channels) incoming[turn].of[i] = *from;
    }
  }
}

// If the chunk `is_new`, its points are linked while their gradients are on the way.
TERCET_THREAD_FUNCTION void stage_chunk(TERCET_LOCAL Stage* stage, int begin, bool is_new,
                                        TERCET_GLOBAL const T* grad, int channels,
                                        Sampling sampling, BackwardPlan plan, int* points) {
  int cells[kSlots] = {0};
  if (is_new) {
    clear_chains(&stage->chains);
    find_points(&stage->job, begin, plan, points);
    find_cells(stage, sampling, points, cells);
  }
  Elements incoming[kSlots] = {{{0}}};
  fetch_points(grad, plan.grad, channels, points, incoming);
  TERCET_SYNC_IF(is_new);
  if (is_new) link_slots(&stage->chains, points, cells);
#pragma unroll
  for (int turn = 0; turn < kSlots; ++turn) {
    if (points[turn] >= 0) stage->incoming[own_slot(turn)] = widen_all(incoming[turn]);
  }
  TERCET_SYNC();
  relink_crowd(&stage->chains, is_new && stage->chains.is_crowded != 0, points, cells);
}
