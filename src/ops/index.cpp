#include "ops/index.hpp"

#include <algorithm>
#include <initializer_list>
#include <numeric>

#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/external.hpp"
#include "ops/gather.hpp"
#include "ops/shape.hpp"

namespace tercet::impl {
namespace {

void check_devices(const Array& x, std::span<const Subscript> subscripts) {
  for (const Subscript& subscript : subscripts) {
    if (const auto* array = std::get_if<Array>(&subscript)) {
      check_same_device("x", x, "an index array", *array);
    }
  }
}

// Whether a write to x could be seen through no other array, but for those that the caller answers
// for. They may be null. Pending arrays that read x are computed first, and so let go of it.
bool may_write_in_place(const Array& x, bool is_only_reference,
                        std::initializer_list<const Array*> excused = {}) {
  if (!is_only_reference || x.layout().is_broadcast()) return false;
  x.evaluate_readers();
  const auto is_other_sharer = [&](const Array* array) {
    return array != nullptr && array != &x && array->shares_storage_with(x);
  };
  return x.sharers() == 1 + std::ranges::count_if(excused, is_other_sharer);
}

// Rows lie in different stretches of memory, and columns at different places between strides.
bool are_apart(const Layout& a, const Layout& b) {
  std::int64_t period = 0;
  for (const Layout* layout : {&a, &b}) {
    for (int axis = 0; axis < layout->shape.rank(); ++axis) {
      if (layout->shape[axis] > 1) period = std::gcd(period, layout->strides[axis]);
    }
  }
  if (period > 1 && (a.offset - b.offset) % period != 0) return true;
  return a.reach().second < b.reach().first || b.reach().second < a.reach().first;
}

// As in NumPy, a value may have more axes than its place, if those are of extent 1.
Array fitted(Array value, const Dims& shape) {
  while (value.rank() > shape.rank() && value.shape()[0] == 1) value = squeeze(value, Dims{0});
  return broadcast_to(value, shape);
}

// x[mask] = one value needs no list of places, and so no wait for the device. It is pending, and
// fuses with what follows.
std::optional<Array> fill_by_mask(const Array& x, std::span<const Subscript> subscripts,
                                  const Array& value) {
  const Array* mask = subscripts.size() == 1 ? std::get_if<Array>(subscripts.data()) : nullptr;
  if (mask == nullptr || mask->dtype() != DType::bool_ || mask->shape() != x.shape() ||
      value.rank() != 0) {
    return std::nullopt;
  }
  return apply(Function::where, {*mask, value, x});
}

void assign(const Array& x, const Selection& selection, const Array& value) {
  const Array table = x.with_layout(selection.layout);
  if (!selection.indices) return overwrite(table, fitted(value, selection.shape));
  Dims shape = table.shape();
  shape[selection.axis] = selection.indices->size();
  const Array values = reshape(fitted(value, selection.shape), shape);
  if (selection.may_repeat)
    return scatter_in_order(table, *selection.indices, selection.axis, values);
  scatter(table, along(*selection.indices, selection.axis, table.rank()), selection.axis, values);
}

void assign_external(const Array& x, std::span<const Subscript> subscripts, const Array& values) {
  if (const std::optional<Array> filled = fill_by_mask(x, subscripts, values)) {
    return overwrite_external(x, *filled);
  }
  Selection selection = select(x.layout(), subscripts);
  if (!selection.indices)
    return overwrite_external(x.with_layout(selection.layout), fitted(values, selection.shape));
  check_writable(x);
  if (x.storage()->is_skewed()) {
    const Array aligned = duplicate(x);
    assign(aligned, select(aligned.layout(), subscripts), values);
    return overwrite_external(x, aligned);
  }
  selection.indices = apart_from(x, *selection.indices);
  assign(x, selection, apart_from(x, values));
}

}  // namespace

Array get_item(const Array& x, std::span<const Subscript> subscripts) {
  check_devices(x, subscripts);
  const Selection selection = select(x.layout(), subscripts);
  Array table = x.with_layout(selection.layout);
  if (!selection.indices) return table;
  return reshape(
      gather(table, along(*selection.indices, selection.axis, table.rank()), selection.axis),
      selection.shape);
}

std::optional<Array> set_item(const Array& x, bool is_only_reference,
                              std::span<const Subscript> subscripts, const Operand& value) {
  check_devices(x, subscripts);
  if (value.array() != nullptr) check_same_device("x", x, "the value", *value.array());
  const Array values = cast(value.as_array(x.dtype(), x.device()), x.dtype());
  if (x.is_external()) {
    assign_external(x, subscripts, values);
    return std::nullopt;
  }
  if (std::optional<Array> filled = fill_by_mask(x, subscripts, values)) return filled;

  values.evaluate();
  if (may_write_in_place(x, is_only_reference, {value.array(), &values})) {
    const Selection selection = select(x.layout(), subscripts);
    if (!values.shares_storage_with(x) || are_apart(values.layout(), selection.layout)) {
      assign(x, selection, values);
      return std::nullopt;
    }
  }
  const Selection selection = select(Layout::row_major(x.shape()), subscripts);
  Array fresh = duplicate(x);
  assign(fresh, selection, values);
  return fresh;
}

std::optional<Array> copy_into(const Array& x, bool is_only_reference, const Array& source) {
  if (x.is_external()) {
    overwrite_external(x, source);
    return std::nullopt;
  }
  if (&x == &source) return std::nullopt;
  // A pending x would be computed only to be overwritten.
  if (!x.recipe() && may_write_in_place(x, is_only_reference)) {
    overwrite(x, source);
    return std::nullopt;
  }
  Array fresh(x.shape(), x.dtype(), x.device());
  overwrite(fresh, source);
  return fresh;
}

}  // namespace tercet::impl
