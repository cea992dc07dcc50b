// What one GPU thread does in fold and wrap, in CUDA and in OpenCL alike; wrap_plan.h explains the
// twins. Elements of type T are added as Sums.
#pragma once

#include "backend/portable/group_prelude.h"
#include "backend/portable/wrap_plan.h"

TERCET_NAMESPACE_BEGIN

#ifdef __OPENCL_C_VERSION__
TERCET_GROUP_FUNCTION T nothing(void) { return 0; }
#else
template <class T, class Sum, Sum (*widen)(T), T (*narrow)(Sum), int kTwins, int kTerms>
struct WrapGroup {
  TERCET_GROUP_FUNCTION T nothing() { return {}; }
#endif

// Adds one row of taps to twins that all have it.
TERCET_GROUP_FUNCTION void add_row(TERCET_GLOBAL const T* row, const WrapPlan* plan,
                                   WrapTerms across, Sum* sums) {
  const int most = plan->columns.cover.most;
#pragma unroll 1
  for (int step = 0; step < most; step += kTerms) {
    T terms[kTerms][kTwins];
    bool is_real[kTerms];
    TERCET_UNROLL
    for (int i = 0; i < kTerms; ++i) {
      const int term = term_at(across, step + i, most);
      is_real[i] = step + i < most && term < across.count;
      if (!is_real[i]) continue;
      TERCET_GLOBAL const T* from = row + term * plan->columns.term_pitch;
      TERCET_UNROLL
      for (int twin = 0; twin < kTwins; ++twin, from += plan->twin_terms) terms[i][twin] = *from;
    }
    TERCET_UNROLL
    for (int i = 0; i < kTerms; ++i) {
      if (!is_real[i]) continue;
      TERCET_UNROLL
      for (int twin = 0; twin < kTwins; ++twin) sums[twin] += widen(terms[i][twin]);
    }
  }
}

TERCET_GROUP_FUNCTION void add_twins(TERCET_GLOBAL const T* source, TERCET_GLOBAL T* images,
                                     const WrapPlan* plan, int64_t thread) {
  const int height = plan->rows.cover.axis.length, width = plan->columns.cover.axis.length;
  const Division row = divide(thread, plan->by_band_rows);
  const Division column = divide(row.quotient, plan->by_width);
  const Division band = divide(column.quotient, plan->by_bands);
  const int x = (int)column.remainder;
  const int y = (int)band.remainder * (int)plan->by_band_rows.divisor + (int)row.remainder;
  if (y >= plan->first_rows) return;
  const int64_t plane = plan->twin_planes != 0 ? band.quotient * kTwins : band.quotient;
  const int planes = plan->planes - plane < kTwins ? (int)(plan->planes - plane) : kTwins;

  const WrapTerms down = wrap_terms(plan->rows, y), across = wrap_terms(plan->columns, x);
  const int64_t first = plane * plan->plane_terms + down.offset + across.offset -
                        plan->extra_window_rows * plan->rows.window_pitch;
  Sum sums[kTwins];
  TERCET_UNROLL
  for (int twin = 0; twin < kTwins; ++twin) sums[twin] = widen(nothing());
#pragma unroll 1
  for (int layer = 0; layer < plan->rows.cover.most; ++layer) {
    const int term_row = term_at(down, layer, plan->rows.cover.most);
    if (term_row >= down.count) continue;
    const int window =
        down.window - term_row * plan->rows.cover.window_step - plan->extra_window_rows;
    // Twins that are planes all have this window, and those that are rows have one plane.
    const int start = plan->twin_planes != 0 ? 0 : window;
    const int end = plan->twin_planes != 0 ? planes : plan->window_rows;
    const int apart = plan->twin_planes + plan->twin_windows;
    const int64_t row = first + term_row * plan->rows.term_pitch;
    if (is_inside(start, end) && is_inside(start + (kTwins - 1) * apart, end)) {
      add_row(source + row, plan, across, sums);
      continue;
    }
#pragma unroll 1
    for (int step = 0; step < plan->columns.cover.most; ++step) {
      const int term = term_at(across, step, plan->columns.cover.most);
      if (term >= across.count) continue;
      TERCET_GLOBAL const T* from = source + (row + term * plan->columns.term_pitch);
      T terms[kTwins];
      TERCET_UNROLL
      for (int twin = 0; twin < kTwins; ++twin, from += plan->twin_terms) {
        terms[twin] = is_inside(start + twin * apart, end) ? *from : nothing();
      }
      TERCET_UNROLL
      for (int twin = 0; twin < kTwins; ++twin) sums[twin] += widen(terms[twin]);
    }
  }

  TERCET_GLOBAL T* to = images + plane * (height * width) + (y * width + x);
  TERCET_UNROLL
  for (int twin = 0; twin < kTwins; ++twin, to += plan->twin_pixels) {
    if (twin * plan->twin_planes < planes && y + twin * plan->twin_rows < height) {
      *to = narrow(sums[twin]);
    }
  }
}

#ifndef __OPENCL_C_VERSION__
}
;
#endif

TERCET_NAMESPACE_END
