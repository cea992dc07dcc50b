#include "ops/selection.hpp"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "core/fail.hpp"
#include "ops/copy.hpp"
#include "ops/elementwise.hpp"
#include "ops/gather.hpp"
#include "ops/nonzero.hpp"
#include "ops/shape.hpp"

namespace tercet::impl {
namespace {

// Indices into an axis that has been taken out of the layout.
struct Pick {
  Array indices;
  std::int64_t extent, stride;
};

int axes_taken_by(const Subscript& subscript) {
  if (const auto* array = std::get_if<Array>(&subscript)) {
    return array->dtype() == DType::bool_ ? array->rank() : 1;
  }
  return std::holds_alternative<NewAxis>(subscript) || std::holds_alternative<Ellipsis>(subscript)
             ? 0
             : 1;
}

// How many axes the subscripts leave to an ellipsis.
int spare_axes(const Dims& shape, std::span<const Subscript> subscripts) {
  std::int64_t taken = 0;
  int ellipses = 0;
  for (const Subscript& subscript : subscripts) {
    taken += axes_taken_by(subscript);
    if (std::holds_alternative<Ellipsis>(subscript) && ++ellipses > 1) {
      fail(Fault::index, "there may be only one ellipsis");
    }
  }
  if (taken > shape.rank()) {
    fail(Fault::index, "the subscripts index {} axes, but a {} array has {}", taken, shape,
         shape.rank());
  }
  return shape.rank() - static_cast<int>(taken);
}

// One pick for the axes of several: places in the stretch of memory that those axes span.
Pick merged(std::span<const Pick> picks, Layout& rest) {
  std::int64_t lowest = 0, extent = 1;
  for (const Pick& pick : picks) {
    const std::int64_t reach = std::max<std::int64_t>(pick.extent - 1, 0) * pick.stride;
    lowest += std::min<std::int64_t>(reach, 0);
    extent += std::abs(reach);
  }
  rest.offset += lowest;
  Array places = Operand(-lowest).as_array(DType::int64, picks[0].indices.device());
  for (const auto& [indices, length, stride] : picks) {
    const Array wrapped = apply(
        Function::where,
        {apply(Function::less, {indices, 0}), apply(Function::add, {indices, length}), indices});
    places = apply(Function::add, {places, apply(Function::multiply, {wrapped, stride})});
  }
  return {places, extent, 1};
}

class Walk {
 public:
  Walk(const Layout& layout, std::span<const Subscript> subscripts)
      : whole_(layout), spare_(spare_axes(layout.shape, subscripts)), rest_{{}, {}, layout.offset} {
    for (const Subscript& subscript : subscripts) {
      std::visit([this](const auto& kind) { take(kind); }, subscript);
      note_place(std::holds_alternative<std::int64_t>(subscript) ||
                 std::holds_alternative<Array>(subscript));
    }
    while (axis_ < whole_.shape.rank()) keep_axis();
  }

  Selection selection() {
    if (picks_.empty()) return {.layout = rest_, .shape = rest_.shape, .indices = {}};
    const Pick pick = picks_.size() == 1 ? picks_.front() : merged(picks_, rest_);
    const int axis = groups_ == 1 ? first_place_ : 0;
    Dims shape = rest_.shape;
    for (int added = 0; added < pick.indices.rank(); ++added) {
      shape = shape.with_inserted(axis + added, pick.indices.shape()[added]);
    }
    return {.layout = rest_.with_axis(axis, pick.extent, pick.stride),
            .shape = shape,
            .indices = flatten(pick.indices),
            .axis = axis,
            .may_repeat = may_repeat_ && pick.indices.size() > 1};
  }

 private:
  void keep_axis() {
    rest_ = rest_.with_axis(rest_.shape.rank(), whole_.shape[axis_], whole_.strides[axis_]);
    ++axis_;
  }

  // The axes of the indices stand where the arrays and integers stood, if those are side by side.
  void note_place(bool is_index) {
    if (is_index && !was_index_ && groups_++ == 0) first_place_ = rest_.shape.rank();
    was_index_ = is_index;
  }

  void take(std::int64_t index) {
    const std::int64_t extent = whole_.shape[axis_];
    check_index(index, axis_, extent);
    rest_.offset += (index < 0 ? index + extent : index) * whole_.strides[axis_++];
  }

  void take(const Slice& slice) {
    keep_axis();
    rest_ = rest_.sliced(-1, slice.start, slice.stop, slice.step);
  }

  void take(NewAxis /*unused*/) { rest_ = rest_.with_axis(rest_.shape.rank(), 1, 0); }

  void take(Ellipsis /*unused*/) {
    for (int kept = 0; kept < spare_; ++kept) keep_axis();
  }

  void take(const Array& array) {
    if (array.dtype() == DType::bool_) return take_mask(array);
    if (!is(array.dtype(), kInteger)) {
      fail(Fault::index, "an index array must hold integers or bools, not {}", array.dtype());
    }
    const Array indices = as_indices(array);
    check_indices(indices, axis_, whole_.shape[axis_]);
    add({indices, whole_.shape[axis_], whole_.strides[axis_]});
    may_repeat_ = true;
    ++axis_;
  }

  void take_mask(const Array& mask) {
    const Layout covered{Dims(std::span(whole_.shape.begin() + axis_, mask.rank())),
                         Dims(std::span(whole_.strides.begin() + axis_, mask.rank()))};
    if (mask.shape() != covered.shape) {
      fail(Fault::index, "a {} mask does not match the {} that it indexes", mask.shape(),
           covered.shape);
    }
    axis_ += mask.rank();
    if (const std::optional<Layout> run = covered.reshaped({mask.size()})) {
      return add({flat_nonzero(mask), mask.size(), run->strides[0]});
    }
    const std::vector<Array> coordinates = nonzero(mask);
    for (int at = 0; at < mask.rank(); ++at)
      add({coordinates[at], covered.shape[at], covered.strides[at]});
  }

  void add(const Pick& pick) {
    try {
      index_shape_ = broadcast_shapes(index_shape_, pick.indices.shape());
    } catch (const Error& error) {
      fail(Fault::index, "among the index arrays, {}", error.what());
    }
    picks_.push_back(pick);
  }

  const Layout& whole_;
  int spare_;
  int axis_ = 0;  // The next of whole_ to be taken.
  Layout rest_;   // The axes that no array or integer takes.
  std::vector<Pick> picks_;
  Dims index_shape_;
  bool may_repeat_ = false;
  bool was_index_ = false;
  int groups_ = 0;
  int first_place_ = 0;
};

}  // namespace

Selection select(const Layout& layout, std::span<const Subscript> subscripts) {
  return Walk(layout, subscripts).selection();
}

}  // namespace tercet::impl
