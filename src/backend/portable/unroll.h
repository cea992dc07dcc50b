// Loops that a GPU needs unrolled, to keep arrays in registers. An OpenCL compiler for a CPU takes
// seconds over such code and gains nothing, so the host defines ON_CPU for it.
#pragma once

#include "backend/portable/prelude.h"

#ifdef ON_CPU
#define TERCET_UNROLL_ON_GPU _Pragma("unroll 1")
#else
#define TERCET_UNROLL_ON_GPU TERCET_UNROLL
#endif
