// Shapes and strides: which elements of a buffer an array shows.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include "base/dims.hpp"

namespace tercet::impl {

// Leaves room to count bytes of the widest dtype, and to round them up.
inline constexpr std::int64_t kMaxElements = std::int64_t{1} << 58;

struct Layout {
  Dims shape;
  Dims strides;
  std::int64_t offset = 0;

  // Refuses negative extents, and sizes whose bytes could overflow.
  static Layout row_major(const Dims& shape, std::int64_t offset = 0);

  bool is_contiguous() const;

  // Whether several positions show one element.
  bool is_broadcast() const;

  // Also true for strides that interleave, which no view of a dense array has.
  bool may_overlap_itself() const;

  // The lowest and the highest offset, if there are elements.
  std::pair<std::int64_t, std::int64_t> reach() const;

  // Empty if no strides give this shape, which has as many elements.
  std::optional<Layout> reshaped(const Dims& new_shape) const;

  Layout permuted(const Dims& axes) const;
  Layout broadcast(const Dims& new_shape) const;

  // Python's start:stop:step.
  Layout sliced(std::int64_t axis, std::optional<std::int64_t> start,
                std::optional<std::int64_t> stop, std::int64_t step) const;

  // Both take an axis that is not negative. The first leaves the axis out, fixed at a position.
  Layout at(int axis, std::int64_t position) const;
  Layout with_axis(int axis, std::int64_t extent, std::int64_t stride) const;

  bool operator==(const Layout&) const = default;
};

// A negative axis counts from the end. Both refuse one that is out of range.
int checked_axis(std::int64_t axis, int rank);
using AxisSet = std::array<bool, kMaxRank>;
AxisSet checked_axes(const Dims& axes, int rank);

Dims broadcast_shapes(const Dims& a, const Dims& b);

// Refuses what Layout::row_major refuses, and so cannot overflow.
std::int64_t checked_size(const Dims& shape);

// Fills in the one extent that may be -1, and checks that the elements are as many as in `from`.
Dims infer_shape(const Dims& from, Dims wanted);

}  // namespace tercet::impl
