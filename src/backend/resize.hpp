#pragma once

#include <algorithm>

#include "backend/launch.hpp"
#include "backend/portable/resize.h"
#include "base/arithmetic.hpp"

namespace tercet::impl {

// Longer bands are summed by themselves, in runs of no more taps than this.
inline constexpr int kMostResizeTaps = 128;

// Images are [images, H, W, C] of a float dtype or uint8, and each is indexed in 32 bits. Planes
// have a C of 1. The order of a sum never depends on C, nor on `inner`.
struct ResizeKernels : Interface {
  virtual ~ResizeKernels() = default;

  // Down and then across, rounded once. The source has the target's dtype, or the one that its sums
  // are computed in. No axis has more than kMostResizeTaps.
  virtual void resize(Launch& launch, const View& source, const View& target,
                      const ResizeAxis& down, const ResizeAxis& across) const = 0;

  // Copies the one pixel in each band.
  virtual void pick(Launch& launch, const View& source, const View& target, const ResizeAxis& down,
                    const ResizeAxis& across) const = 0;

  // [outer, length, inner] to [outer, positions, chunks, inner]. A band is cut into chunks of
  // `runs` * kMostResizeTaps taps, whose mean is its sum. `runs` is a power of two, up to 16, or 32
  // for a mean. Either side may have the dtype that the other's sums are computed in.
  virtual void sum_bands(Launch& launch, const View& source, const View& target,
                         const ResizeAxis& axis, int runs) const = 0;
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
