// What the portable bodies of the sampling kernels need. The host defines TAPS.
#pragma once

#include "backend/opencl/element.h"
#include "backend/portable/sample_matrix.h"
#include "backend/portable/sample_plan.h"

#define TERCET_THREAD_FUNCTION static inline __attribute__((always_inline))

enum { kTaps = TAPS };

#include "backend/portable/sample_point.h"

// A group that is smaller than a tile goes over it in several rounds.
#define FOR_EACH_IN_TILES(tile, item, plan) \
  FOR_EACH_GROUP(tile, (plan).count) FOR_EACH_IN_GROUP(item, kTileThreads)
