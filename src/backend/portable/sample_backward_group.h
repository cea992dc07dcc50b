// All that a group does in the passes of sample_backward.h. As well as what sample_point.h needs, a
// backend defines kGroup, an atomic_max that returns the old value, and the macros
// TERCET_KNOWN_GLOBAL, TERCET_SYNC_GLOBAL and TERCET_SYNC_IF.
#pragma once

// clang-format off: each builds on those before it.
#include "backend/portable/sample_point.h"
#include "backend/portable/sample_slope.h"
#include "backend/portable/sample_reach.h"
#include "backend/portable/sample_survey.h"
#include "backend/portable/sample_chain.h"
#include "backend/portable/sample_lists.h"
#include "backend/portable/sample_job.h"
#include "backend/portable/sample_stage.h"
#include "backend/portable/sample_gather.h"
// clang-format on
