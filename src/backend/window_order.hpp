// The two orders in which the taps of a plane's windows are stored.
#pragma once

#include <cstdint>

#include "backend/portable/window.h"

namespace tercet::impl {

// Which runs fastest: taps for unwrap and wrap, and windows for unfold and fold.
enum class Inner : bool { taps, windows };

// In elements, along one axis of the image.
struct Pitches {
  std::int64_t window, tap;
};

inline Pitches column_pitches(const Tiling& tiling, Inner inner) {
  return inner == Inner::taps ? Pitches{tap_count(tiling), 1} : Pitches{1, window_count(tiling)};
}

inline Pitches row_pitches(const Tiling& tiling, Inner inner) {
  const Pitches columns = column_pitches(tiling, inner);
  return {tiling.columns.count * columns.window, tiling.columns.size * columns.tap};
}

}  // namespace tercet::impl
