// Each pixel of fold and wrap gathers its terms, so nothing is atomic and each term is read once.
// A GPU thread takes several twins: pixels whose terms have the same taps, and so lie at a fixed
// distance. They share all index arithmetic, and their loads are in flight together. Twins are the
// same pixel of several planes, or if planes are few, pixels a whole number of strides apart.
#pragma once

#include "backend/portable/window_cover.h"

TERCET_NAMESPACE_BEGIN

TERCET_STRUCT(WrapAxis) {
  CoverAxis cover;
  Divider by_turns;  // See WrapTerms.
  int64_t window_pitch, tap_pitch;
  int64_t term_pitch;  // From one of a pixel's terms to the next, in the order of their taps.
};

TERCET_STRUCT(WrapPlan) {
  WrapAxis rows, columns;
  Divider by_band_rows, by_width, by_bands;  // Threads run down a band first, then across it.
  int64_t planes, threads;
  int64_t plane_terms;
  int64_t twin_terms, twin_pixels;  // From one twin to the next, as are the following.
  int twin_planes, twin_rows, twin_windows;
  int first_rows;   // Those of the first twins.
  int window_rows;  // The plan's rows have further ones on top, which only later twins have.
  int extra_window_rows;
};

// A pixel's terms along one axis. Where a window's taps lie together, each pixel starts at its own
// turn and goes round, so that neighbouring threads read the same window at the same step.
TERCET_STRUCT(WrapTerms) {
  int64_t offset;
  int window;  // Of the first term.
  int count, turn;
};

TERCET_FUNCTION WrapTerms wrap_terms(WrapAxis axis, int pixel) {
  const Cover cover = cover_of(axis.cover, pixel);
  const int steps = greatest(cover.count - 1, 0);
  const int window = cover.window + steps * axis.cover.window_step;
  const int tap = cover.tap - steps * axis.cover.tap_step;
  const int round = quotient_of(window, axis.cover.by_window_step);
  const WrapTerms terms = {window * axis.window_pitch + tap * axis.tap_pitch, window, cover.count,
                           round - quotient_of(round, axis.by_turns) * (int)axis.by_turns.divisor};
  return terms;
}

// Which term a pixel adds at a step.
TERCET_FUNCTION int term_at(WrapTerms terms, int step, int most) {
  return step + terms.turn - (step + terms.turn < most ? 0 : most);
}

TERCET_NAMESPACE_END
