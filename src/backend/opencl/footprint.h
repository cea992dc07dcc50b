// What the portable bodies of the sampling kernels need. The host defines TAPS.
#pragma once

#include "backend/opencl/element.h"
#include "backend/portable/sample_matrix.h"
#include "backend/portable/sample_plan.h"

#define TERCET_THREAD_FUNCTION static inline __attribute__((always_inline))

enum { kTaps = TAPS };

#include "backend/portable/sample_point.h"
