// From a GPU thread's number to its pixels, and from a pixel to the terms of its sum.
#pragma once

#include "backend/portable/window_cover.h"

TERCET_NAMESPACE_BEGIN

// A thread takes one column of kWrapRows rows, and loads kWrapTerms terms of each at a time.
enum { kWrapRows = 4, kWrapTerms = 3 };

TERCET_STRUCT(WrapAxis) {
  CoverAxis cover;
  int64_t window_pitch, tap_pitch;
  int64_t term_pitch;  // From one of a pixel's terms to the next, in the order of their taps.
};

TERCET_STRUCT(WrapPlan) {
  WrapAxis rows, columns;
  Divider by_width, by_bands;
  Divider by_turns;     // See term_at.
  int64_t plane_pitch;  // Of the terms.
  int64_t threads;
};

TERCET_STRUCT(WrapPlace) {
  int64_t plane;
  int top, x;
};

// A pixel's terms along one axis.
TERCET_STRUCT(WrapTerms) {
  int64_t offset;
  int count, turn;
};

TERCET_FUNCTION WrapAxis plan_wrap_axis(WindowAxis axis, int64_t window_pitch, int64_t tap_pitch) {
  WrapAxis plan = {plan_cover(axis), window_pitch, tap_pitch, 0};
  if (plan.cover.most > 1) {
    plan.term_pitch = plan.cover.tap_step * tap_pitch - plan.cover.window_step * window_pitch;
  }
  return plan;
}

// One of the pitches is 1: a window's for fold, and a tap's for wrap.
TERCET_FUNCTION WrapPlan plan_wrap(Tiling tiling, int64_t planes, int64_t window_pitch,
                                   int64_t tap_pitch) {
  const WindowAxis rows = tiling.rows, columns = tiling.columns;
  const WrapAxis across = plan_wrap_axis(columns, window_pitch, tap_pitch);
  const int bands = (rows.length - 1) / kWrapRows + 1;
  const WrapPlan plan = {
      plan_wrap_axis(rows, columns.count * window_pitch, columns.size * tap_pitch),
      across,
      divider_of(columns.length),
      divider_of(bands),
      divider_of(tap_pitch == 1 ? across.cover.most : 1),
      (int64_t)window_count(tiling) * tap_count(tiling),
      planes * bands * columns.length};
  return plan;
}

TERCET_FUNCTION WrapPlace wrap_place(WrapPlan plan, int64_t thread) {
  const Division column = divide(thread, plan.by_width);
  const Division band = divide(column.quotient, plan.by_bands);
  const WrapPlace place = {band.quotient, (int)band.remainder * kWrapRows, (int)column.remainder};
  return place;
}

// A pixel past the image gets the terms of the last one.
TERCET_FUNCTION WrapTerms wrap_terms(WrapAxis axis, Divider by_turns, int pixel) {
  const Cover cover = cover_of(axis.cover, least(pixel, axis.cover.axis.length - 1));
  const int steps = greatest(cover.count - 1, 0);
  const int window = cover.window + steps * axis.cover.window_step;
  const int tap = cover.tap - steps * axis.cover.tap_step;
  const WrapTerms terms = {
      window * axis.window_pitch + tap * axis.tap_pitch, cover.count,
      (int)divide(quotient_of(window, axis.cover.by_window_step), by_turns).remainder};
  return terms;
}

// Which term a pixel adds at a step. Where a window's taps lie together, each pixel starts at its
// own term and goes round, so that neighbouring threads read the same window at the same step.
TERCET_FUNCTION int term_at(WrapTerms terms, int step, int most) {
  if (step >= most) return most;
  return step + terms.turn - (step + terms.turn < most ? 0 : most);
}

TERCET_NAMESPACE_END
