#pragma once

#include <algorithm>

#include "backend/launch.hpp"
#include "backend/portable/resize.h"
#include "base/arithmetic.hpp"

namespace tercet::impl {

// Longer bands are summed in parts.
inline constexpr int kMostResizeTaps = 128;

// Along a dense axis, the parts are a multiple of this, so that they fill vectors.
inline constexpr int kResizePartStep = 16;

// The source is of a float dtype or uint8.
struct ResizeKernels : Interface {
  virtual ~ResizeKernels() = default;

  // [planes, H, W] to [planes, h, w]: down and then across, rounded once. The source has the
  // target's dtype, or the one that its sums are computed in. No axis has more than
  // kMostResizeTaps.
  virtual void resize(Launch& launch, const View& source, const View& target,
                      const ResizeAxis& down, const ResizeAxis& across) const = 0;

  // [outer, length, inner] to [outer, positions, parts, inner], in the dtype that sums are computed
  // in. Part p holds taps p, p + parts, and so on. If inner is 1, there is one part, or a multiple
  // of kResizePartStep.
  virtual void sum_parts(Launch& launch, const View& source, const View& target,
                         const ResizeAxis& axis) const = 0;
};

// Calls body.operator()<From, To>() with the element types of a resize.
template <class Body>
void visit_resize(const View& source, const View& target, Body&& body) {
  visit_pixel(target.dtype, [&]<class T>() {
    if (source.dtype == target.dtype) return body.template operator()<T, T>();
    body.template operator()<RealFor<T>, T>();
  });
}

// The most source pixels that the taps of this many neighbouring positions can span.
inline std::int64_t source_span(const ResizeAxis& axis, std::int64_t positions) {
  const std::int64_t moved = divide_up(axis.bands.slope * (positions - 1), axis.bands.by.divisor);
  return std::min<std::int64_t>(moved + axis.taps, axis.bands.length);
}

// The most positions whose source_span is within `span`, which is no less than the taps.
inline std::int64_t positions_within(const ResizeAxis& axis, std::int64_t span) {
  if (span >= axis.bands.length) return axis.bands.count;
  return (span - axis.taps) * axis.bands.by.divisor / axis.bands.slope + 1;
}

}  // namespace tercet::impl
