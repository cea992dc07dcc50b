// Plans for fold and wrap.
#pragma once

#include <cstdint>

#include "backend/launch.hpp"
#include "backend/portable/wrap_plan.h"
#include "backend/window_order.hpp"
#include "base/arithmetic.hpp"

namespace tercet::impl {

inline WrapAxis plan_wrap_axis(WindowAxis axis, Pitches pitches, bool has_turns) {
  const CoverAxis cover = plan_cover(axis);
  const std::int64_t term_pitch =
      cover.most > 1 ? cover.tap_step * pitches.tap - cover.window_step * pitches.window : 0;
  return {cover, divider_of(has_turns ? cover.most : 1), pitches.window, pitches.tap, term_pitch};
}

// What a GPU thread has in flight: some terms of one row, for each of its twins.
struct WrapShare {
  int twins, terms;
  int band_rows;  // For wrap, where rows share the sectors of their terms.
};
inline constexpr WrapShare kManyTerms{4, 3, 4}, kManyTwins{16, 1, 1};

// Few terms leave much index arithmetic to be shared. Wide elements lack the registers for that.
inline bool takes_many_twins(const View& images, const Tiling& tiling) {
  return size_of(images.dtype) <= 4 && plan_cover(tiling.columns).most < kManyTerms.terms;
}

inline WrapPlan plan_wrap(const Tiling& tiling, std::int64_t planes, Inner inner, WrapShare share) {
  const int twins = share.twins;
  const Pitches down = row_pitches(tiling, inner);
  WindowAxis rows = tiling.rows;
  WrapPlan plan{};
  plan.planes = planes;
  plan.plane_terms = std::int64_t{window_count(tiling)} * tap_count(tiling);
  plan.window_rows = rows.count;

  const std::int64_t strides = divide_up(rows.length, rows.stride);
  const bool has_room =
      std::int64_t{rows.count} * rows.stride + rows.before + rows.length < 1 << 29;
  std::int64_t sets = planes;
  if (planes % twins != 0 && planes < 4L * twins && strides >= 2L * twins && has_room) {
    plan.twin_windows = static_cast<int>(divide_up(strides, twins));
    plan.first_rows = plan.twin_rows = plan.twin_windows * rows.stride;
    plan.twin_terms = plan.twin_windows * down.window;
    plan.twin_pixels = std::int64_t{plan.twin_rows} * tiling.columns.length;
    plan.extra_window_rows = (twins - 1) * plan.twin_windows;
    rows.count += plan.extra_window_rows;
    rows.before += plan.extra_window_rows * rows.stride;
  } else {
    plan.twin_planes = 1;
    plan.first_rows = rows.length;
    plan.twin_terms = plan.plane_terms;
    plan.twin_pixels = plane_size(tiling);
    sets = divide_up(planes, twins);
  }

  const bool has_turns = inner == Inner::taps;
  plan.rows = plan_wrap_axis(rows, down, has_turns);
  plan.columns = plan_wrap_axis(tiling.columns, column_pitches(tiling, inner), has_turns);
  const int band_rows = has_turns ? least(share.band_rows, plan.first_rows) : 1;
  const std::int64_t bands = divide_up(plan.first_rows, band_rows);
  plan.by_band_rows = divider_of(band_rows);
  plan.by_width = divider_of(tiling.columns.length);
  plan.by_bands = divider_of(bands);
  plan.threads = sets * bands * band_rows * tiling.columns.length;
  return plan;
}

}  // namespace tercet::impl
