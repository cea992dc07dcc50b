// Which elements of an array a list of subscripts names, by NumPy's rules.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <variant>

#include "core/array.hpp"

namespace tercet::impl {

struct Slice {
  std::optional<std::int64_t> start, stop;
  std::int64_t step;
};
struct NewAxis {};
struct Ellipsis {};

using Subscript = std::variant<std::int64_t, Slice, NewAxis, Ellipsis, Array>;

// Without an array among the subscripts, the layout shows the elements. With arrays, the axes that
// they index have become one axis of the layout, and the indices are places along it.
struct Selection {
  Layout layout;
  Dims shape;                    // As the user sees it.
  std::optional<Array> indices;  // A vector of int64, all in range.
  int axis = 0;
  bool may_repeat = false;
};

// Checking a subscript that is an array waits for its device.
Selection select(const Layout& layout, std::span<const Subscript> subscripts);

}  // namespace tercet::impl
