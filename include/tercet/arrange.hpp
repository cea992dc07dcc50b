// New arrays that are put together from the elements of others. A negative axis counts from the
// end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <utility>
#include <vector>

#include "tercet/array.hpp"
#include "tercet/c/arrange.h"
#include "tercet/scalar.hpp"

namespace tercet {

/// Joins arrays along an axis that they have; with std::nullopt, flattened. Their dtypes promote.
inline Array concat(const std::vector<Array>& arrays, std::optional<std::int64_t> axis = 0) {
  return detail::make_array(tercet_concat, detail::handles(arrays).data(), std::ssize(arrays),
                            detail::or_none(axis));
}

/// Joins arrays of one shape along a new axis.
inline Array stack(const std::vector<Array>& arrays, std::int64_t axis = 0) {
  return detail::make_array(tercet_stack, detail::handles(arrays).data(), std::ssize(arrays), axis);
}

/// Repeats the whole of x along its last axes, of which some may be new.
inline Array tile(const Array& x, const Shape& repetitions) {
  return detail::make_array(tercet_tile, x.handle(), repetitions.data(),
                            detail::length(repetitions));
}

/// Repeats each element, by one count or by a count for each. Without an axis, x is flattened.
inline Array repeat(const Array& x, const Operand& repeats, std::optional<std::int64_t> axis = {}) {
  return detail::make_array(tercet_repeat, x.handle(), repeats.handle(), detail::or_none(axis));
}

/// Moves elements toward higher positions, and around the end. Without axes, x rolls as if flat.
inline Array roll(const Array& x, const Shape& shift, const Axes& axis = {}) {
  return detail::make_array(tercet_roll, x.handle(), shift.data(), detail::length(shift),
                            axis.raw());
}

inline Array roll(const Array& x, std::int64_t shift, const Axes& axis = {}) {
  return roll(x, Shape{shift}, axis);
}

/// What stands before "a b c".
enum class PadMode : std::int32_t {
  constant = TERCET_PAD_CONSTANT,    ///< v v
  edge = TERCET_PAD_EDGE,            ///< a a
  reflect = TERCET_PAD_REFLECT,      ///< c b
  symmetric = TERCET_PAD_SYMMETRIC,  ///< b a
  wrap = TERCET_PAD_WRAP,            ///< b c
};

/// As in NumPy: one width for all ends, {before, after} for all axes, or such a pair for each axis.
class PadWidth {
 public:
  using Ends = std::pair<std::int64_t, std::int64_t>;

  PadWidth(std::int64_t all) : PadWidth(all, all) {}
  PadWidth(std::int64_t before, std::int64_t after) : axes_{Ends(before, after)} {}
  PadWidth(std::initializer_list<Ends> axes) : axes_(axes) {}
  PadWidth(std::vector<Ends> axes) : axes_(std::move(axes)) {}

  /// A lone pair is repeated for each of the axes.
  std::vector<Ends> for_axes(std::size_t count) const {
    return axes_.size() == 1 ? std::vector<Ends>(count, axes_.front()) : axes_;
  }

 private:
  std::vector<Ends> axes_;
};

struct PadOptions {
  PadMode mode = PadMode::constant;
  Scalar constant_values = 0;
};

/// Extends each axis at both ends: `pad(image, {{0, 0}, {2, 2}, {0, 1}})`.
inline Array pad(const Array& x, const PadWidth& pad_width, const PadOptions& options = {}) {
  Shape before, after;
  for (const auto& [first, last] : pad_width.for_axes(x.shape().size())) {
    before.push_back(first);
    after.push_back(last);
  }
  tercet_pad_options raw = detail::defaults(tercet_pad_options_init);
  raw.mode = static_cast<tercet_pad_mode>(options.mode);
  raw.constant_values = options.constant_values.raw();
  return detail::make_array(tercet_pad, x.handle(), before.data(), after.data(),
                            detail::length(before), &raw);
}

struct DiffOptions {
  std::int64_t axis = -1;
  std::int64_t n = 1;
  std::optional<Array> prepend = std::nullopt;  ///< Joined to x first, as is the next.
  std::optional<Array> append = std::nullopt;
};

/// Each element less the one before it, n times over. For bools, whether they differ.
inline Array diff(const Array& x, const DiffOptions& options = {}) {
  tercet_diff_options raw = detail::defaults(tercet_diff_options_init);
  raw.axis = options.axis;
  raw.n = options.n;
  raw.prepend = detail::or_null(options.prepend);
  raw.append = detail::or_null(options.append);
  return detail::make_array(tercet_diff, x.handle(), &raw);
}

}  // namespace tercet
