// Shapes, axes, and the sizes of windows and their padding.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <utility>
#include <vector>

#include "tercet/c/base.h"

namespace tercet {

using Shape = std::vector<std::int64_t>;

/// One axis, a list of them, or none given. `{}` gives none; an empty list is `Shape{}`.
class Axes {
 public:
  Axes() = default;
  Axes(std::int64_t axis) : values_(Shape{axis}) {}
  Axes(std::initializer_list<std::int64_t> axes) : values_(axes) {}
  Axes(Shape axes) : values_(std::move(axes)) {}

  /// Valid as long as this object.
  tercet_axes raw() const {
    if (!values_) return {nullptr, TERCET_NONE};
    return {values_->data(), static_cast<std::int64_t>(values_->size())};
  }

 private:
  std::optional<Shape> values_;
};

/// One integer for both axes, or {height, width}.
struct Size2 : tercet_size2 {
  constexpr Size2(std::int64_t both) : tercet_size2{both, both} {}
  constexpr Size2(std::int64_t rows, std::int64_t columns) : tercet_size2{rows, columns} {}
};

/// One integer for all sides, {vertical, horizontal}, or {{top, bottom}, {left, right}}.
struct Padding : tercet_padding {
  struct Ends {
    constexpr Ends(std::int64_t both) : before(both), after(both) {}
    constexpr Ends(std::int64_t first, std::int64_t last) : before(first), after(last) {}

    std::int64_t before, after;
  };

  constexpr Padding(std::int64_t all) : tercet_padding{all, all, all, all} {}
  constexpr Padding(Ends vertical, Ends horizontal)
      : tercet_padding{vertical.before, vertical.after, horizontal.before, horizontal.after} {}
};

namespace detail {

/// The first member of options that have to be given by name. A list could be taken for their size
/// or their axes: `roi_align(x, rois, {7, 7})` would set spatial_scale, and `mean(x, {0, 1})`
/// keepdims.
struct ByName {};

}  // namespace detail
}  // namespace tercet
