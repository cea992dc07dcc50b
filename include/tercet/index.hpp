// Reading and writing some of an array's elements, by NumPy's rules:
//
//   Array corner = image[{ellipsis, Slice{0, 8}, Slice{0, 8}}];
//   image.set(image > 200, 255);
//
// An index that is out of range throws on every device, and nothing has been written.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "tercet/array.hpp"
#include "tercet/c/index.h"
#include "tercet/scalar.hpp"
#include "tercet/view.hpp"

namespace tercet {

inline constexpr struct NewAxis {
} newaxis;

/// As many whole axes as the other subscripts leave.
inline constexpr struct Ellipsis {
} ellipsis;

/// One of the things between the brackets.
class Subscript {
 public:
  template <std::integral Integer>
    requires(!std::same_as<Integer, bool>)
  Subscript(Integer index)
      : raw_{TERCET_SUBSCRIPT_INTEGER, 0, static_cast<std::int64_t>(index), 0, 0, nullptr} {
    if (index > 0 && raw_.start < 0) raw_.start = std::numeric_limits<std::int64_t>::max();
  }

  Subscript(const Slice& range)
      : raw_{TERCET_SUBSCRIPT_SLICE,       0,
             detail::or_none(range.start), detail::or_none(range.stop),
             detail::or_none(range.step),  nullptr} {}
  Subscript(NewAxis /*unused*/) : raw_{TERCET_SUBSCRIPT_NEWAXIS, 0, 0, 0, 0, nullptr} {}
  Subscript(Ellipsis /*unused*/) : raw_{TERCET_SUBSCRIPT_ELLIPSIS, 0, 0, 0, 0, nullptr} {}

  /// Integers, or a mask of bools.
  Subscript(Array array)
      : array_(std::move(array)), raw_{TERCET_SUBSCRIPT_ARRAY, 0, 0, 0, 0, array_.handle()} {}

  /// Valid as long as this object.
  tercet_subscript raw() const { return raw_; }

 private:
  Array array_;
  tercet_subscript raw_;
};

/// One subscript, or a list of them.
class Subscripts {
 public:
  template <std::convertible_to<Subscript> One>
  Subscripts(One subscript) : list_{Subscript(std::move(subscript))} {}
  Subscripts(std::initializer_list<Subscript> list) : list_(list) {}
  Subscripts(std::vector<Subscript> list) : list_(std::move(list)) {}

  /// Valid as long as this object.
  std::vector<tercet_subscript> raw() const {
    std::vector<tercet_subscript> entries;
    entries.reserve(list_.size());
    for (const Subscript& subscript : list_) entries.push_back(subscript.raw());
    return entries;
  }

 private:
  std::vector<Subscript> list_;
};

inline Array Array::operator[](const Subscripts& subscripts) const& {
  const std::vector<tercet_subscript> raw = subscripts.raw();
  return detail::make_array(tercet_get_item, handle(), raw.data(),
                            static_cast<std::int32_t>(raw.size()));
}

// Lets go of the temporary now, so that `x.set(1, x[0][0] + 1)` need not copy x.
inline Array Array::operator[](const Subscripts& subscripts) && {
  const Array whole = std::move(*this);
  return whole[subscripts];
}

inline void Array::set(const Subscripts& subscripts, const Operand& value) & {
  const std::vector<tercet_subscript> raw = subscripts.raw();
  detail::check(tercet_set_item(reference_.address(), raw.data(),
                                static_cast<std::int32_t>(raw.size()), value.handle()));
}

struct TakeOptions {
  /// If it is not given, take flattens x, and take_along_axis uses the last axis.
  std::optional<std::int64_t> axis = std::nullopt;

  /// If false, an index out of range gives 0, and the call does not wait for the device.
  bool checked = true;
};

namespace detail {

inline tercet_take_options take_options(const TakeOptions& options) {
  tercet_take_options raw = defaults(tercet_take_options_init);
  raw.axis = or_none(options.axis);
  raw.checked = options.checked;
  return raw;
}

}  // namespace detail

/// The axes of the indices take the place of the chosen axis.
inline Array take(const Array& x, const Array& indices, const TakeOptions& options = {}) {
  const tercet_take_options raw = detail::take_options(options);
  return detail::make_array(tercet_take, x.handle(), indices.handle(), &raw);
}

/// The indices have the dimensions of x, and broadcast with it on the other axes.
inline Array take_along_axis(const Array& x, const Array& indices,
                             const TakeOptions& options = {}) {
  const tercet_take_options raw = detail::take_options(options);
  return detail::make_array(tercet_take_along_axis, x.handle(), indices.handle(), &raw);
}

}  // namespace tercet
