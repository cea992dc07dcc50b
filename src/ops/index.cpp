#include "ops/index.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/fail.hpp"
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

  // Once computed, pending arrays let go of x, which may then be written in place.
  values.evaluate();
  if (is_only_reference) x.evaluate_readers();

  // A value that is a view of x shares it twice, as given and as `values`.
  const bool is_unseen =
      !values.shares_storage_with(x)
          ? x.sharers() == 1
          : x.sharers() == 3 && value.array() != &x &&
                are_apart(values.layout(), select(x.layout(), subscripts).layout);
  if (is_only_reference && is_unseen && !x.layout().is_broadcast()) {
    assign(x, select(x.layout(), subscripts), values);
    return std::nullopt;
  }
  const Selection selection = select(Layout::row_major(x.shape()), subscripts);
  Array fresh = duplicate(x);
  assign(fresh, selection, values);
  return fresh;
}

}  // namespace tercet::impl
