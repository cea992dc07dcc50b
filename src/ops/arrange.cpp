#include "ops/arrange.hpp"

#include <vector>

#include "core/fail.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/create.hpp"
#include "ops/expression.hpp"
#include "ops/gather.hpp"
#include "ops/promotion.hpp"
#include "ops/scan.hpp"
#include "ops/shape.hpp"
#include "ops/sort.hpp"

namespace tercet::impl {
namespace {

// Both are checked, so their sum cannot overflow.
std::int64_t checked_sum(std::int64_t a, std::int64_t b) {
  return checked_size({a}) + checked_size({b});
}

Array join(std::span<const Array> arrays, int axis) {
  const Array& first = arrays.front();
  Dims shape = first.shape();
  shape[axis] = 0;
  DType dtype = first.dtype();
  for (const Array& other : arrays) {
    if (other.rank() != first.rank() || other.shape().without(axis) != shape.without(axis)) {
      fail(Fault::value, "the shapes {} and {} may differ only on axis {}", first.shape(),
           other.shape(), axis);
    }
    check_same_device("the first array", first, "another", other);
    shape[axis] = checked_sum(shape[axis], other.shape()[axis]);
    dtype = promote(dtype, other.dtype());
  }
  if (arrays.size() == 1) return first;
  Array result(shape, dtype, first.device());
  std::int64_t start = 0;
  for (const Array& array : arrays) {
    const std::int64_t stop = start + array.shape()[axis];
    overwrite(slice(result, axis, start, stop), array);
    start = stop;
  }
  return result;
}

// Repeats each block of the axes from `first_in_block` on, which stretches `axis`.
Array repeat_blocks(const Array& x, int axis, int first_in_block, std::int64_t count) {
  if (count < 0) fail(Fault::value, "cannot repeat something {} times", count);
  if (count == 1) return x;
  Dims shape = x.shape();
  shape[axis] = checked_size({shape[axis], count});
  if (checked_size(shape) == 0) return {shape, x.dtype(), x.device()};
  const std::int64_t blocks = Dims(std::span(x.shape().begin(), first_in_block)).product();
  const std::int64_t block = x.size() / blocks;
  return reshape(contiguous(broadcast_to(reshape(x, {blocks, 1, block}), {blocks, count, block})),
                 shape);
}

Array repeat_each(const Array& x, const Array& repeats, int axis) {
  check_kinds("repeats", repeats.dtype(), kInteger);
  check_same_device("x", x, "repeats", repeats);
  const std::int64_t extent = x.shape()[axis];
  if (repeats.rank() > 1 || (repeats.size() != 1 && repeats.size() != extent)) {
    fail(Fault::value, "repeats must hold 1 or {} counts, but its shape is {}", extent,
         repeats.shape());
  }
  if (extent == 0) return x;

  // Within this limit the sum cannot wrap.
  const std::int64_t most = (std::int64_t{1} << 62) / extent;
  const Array counts = broadcast_to(as_indices(repeats), {extent});
  if (const std::optional<std::int64_t> wrong = find_outside(counts, 0, most)) {
    fail(Fault::value, "cannot repeat something {} times", *wrong);
  }
  const Array ends = cumulative_sum(counts);
  const auto total = to_item<std::int64_t>(slice(ends, 0, -1, {}));
  if (x.is_empty())
    return {x.shape().without(axis).with_inserted(axis, total), x.dtype(), x.device()};
  return gather(
      x, along(searchsorted(ends, positions(total, x.device()), Side::right), axis, x.rank()),
      axis);
}

Array roll_axis(const Array& x, std::int64_t shift, int axis) {
  const std::int64_t extent = x.shape()[axis];
  if (x.is_empty() || shift % extent == 0) return x;
  const std::int64_t cut = -(shift % extent);
  return join({{slice(x, axis, cut, {}), slice(x, axis, {}, cut)}}, axis);
}

// Which of `extent` elements each of `count` places shows, from `first` on.
Array border_sources(Border border, std::int64_t first, std::int64_t count, std::int64_t extent,
                     Device& device) {
  const Array places = apply(Function::add, {positions(count, device), first});
  if (border == Border::wrap) return apply(Function::remainder, {places, extent});
  const std::int64_t period = border == Border::reflect ? 2 * extent - 2 : 2 * extent;
  const Array phase = apply(Function::remainder, {places, period});
  const Array mirrored = apply(Function::subtract, {extent - 1 + period / 2, phase});
  return apply(Function::minimum, {phase, mirrored});
}

// Fills the `count` places from `first` on, counted from the start of `inside`.
Array border_values(const Array& inside, int axis, std::int64_t first, std::int64_t count,
                    Border border) {
  const std::int64_t extent = inside.shape()[axis];
  if (border == Border::edge || extent == 1) {
    return first < 0 ? slice(inside, axis, 0, 1) : slice(inside, axis, -1, {});
  }
  const Array sources = border_sources(border, first, count, extent, inside.device());
  return gather(inside, along(sources, axis, inside.rank()), axis);
}

}  // namespace

Array concat(std::span<const Array> arrays, std::optional<std::int64_t> axis) {
  if (arrays.empty()) fail(Fault::value, "there must be at least one array");
  if (axis) return join(arrays, checked_axis(*axis, arrays.front().rank()));
  std::vector<Array> vectors;
  for (const Array& array : arrays) vectors.push_back(flatten(array));
  return join(vectors, 0);
}

Array stack(std::span<const Array> arrays, std::int64_t axis) {
  std::vector<Array> layers;
  for (const Array& array : arrays) {
    if (array.shape() != arrays.front().shape()) {
      fail(Fault::value, "the arrays must have one shape, not {} and {}", arrays.front().shape(),
           array.shape());
    }
    layers.push_back(expand_dims(array, {axis}));
  }
  return concat(layers, axis);
}

Array tile(const Array& x, const Dims& repetitions) {
  Array result = x;
  while (result.rank() < repetitions.rank()) result = expand_dims(result, {0});
  // The whole is checked first, since the axes grow one at a time.
  Dims shape = result.shape();
  for (int at = -1; at >= -repetitions.rank(); --at) {
    if (repetitions[at] < 0)
      fail(Fault::value, "cannot repeat something {} times", repetitions[at]);
    shape[at] = checked_size({shape[at], repetitions[at]});
  }
  if (checked_size(shape) == 0) return {shape, x.dtype(), x.device()};
  x.device().check_fits(shape.product() * size_of(x.dtype()));
  for (int at = -1; at >= -repetitions.rank(); --at) {
    result = repeat_blocks(result, result.rank() + at, result.rank() + at, repetitions[at]);
  }
  return result;
}

Array repeat(const Array& x, const Operand& repeats, std::optional<std::int64_t> axis) {
  const Array source = axis ? x : flatten(x);
  const int at = checked_axis(axis.value_or(0), source.rank());
  if (repeats.array() != nullptr) return repeat_each(source, *repeats.array(), at);
  check_kinds("repeats", repeats.scalar().dtype(), kInteger);
  const auto count = static_cast<std::int64_t>(repeats.scalar().as(DType::int64)[0]);
  return repeat_blocks(source, at, at + 1, count);
}

Array roll(const Array& x, const Dims& shifts, const std::optional<Dims>& axes) {
  const int count = axes ? axes->rank() : 1;
  if (shifts.rank() != 1 && shifts.rank() != count) {
    fail(Fault::value, "there are {} shifts for {} axes", shifts.rank(), axes ? count : 0);
  }
  if (!axes) return reshape(roll_axis(flatten(x), shifts[0], 0), x.shape());
  Array result = x;
  for (int at = 0; at < count; ++at) {
    result =
        roll_axis(result, shifts[shifts.rank() == 1 ? 0 : at], checked_axis((*axes)[at], x.rank()));
  }
  return result;
}

Array pad(const Array& x, const Dims& before, const Dims& after, Border border,
          const Scalar& value) {
  if (before.rank() != x.rank()) {
    fail(Fault::value, "there are widths for {} axes, but x is {}", before.rank(), x.shape());
  }
  Dims shape = x.shape();
  for (int at = -1; at >= -before.rank(); --at) {
    if (before[at] < 0 || after[at] < 0) {
      fail(Fault::value, "widths must not be negative, but they are {} and {}", before[at],
           after[at]);
    }
    shape[at] = checked_sum(shape[at], checked_sum(before[at], after[at]));
    if (border != Border::constant && x.shape()[at] == 0 && shape[at] > 0) {
      fail(Fault::value, "axis {} is empty, so only a constant can extend it", x.rank() + at);
    }
  }
  const Array filler = full({}, value, x.dtype(), x.device());
  Array result(shape, x.dtype(), x.device());

  // Each axis extends what the axes before it have filled.
  const auto region = [&](int first_unfilled) {
    Array view = result;
    for (int at = first_unfilled; at < 0; ++at) {
      view = slice(view, at, before[at], before[at] + x.shape()[at]);
    }
    return view;
  };
  overwrite(region(-before.rank()), x);
  for (int at = -before.rank(); at < 0; ++at) {
    const auto extend = [&](std::int64_t first, std::int64_t count) {
      const Array side = slice(region(at + 1), at, before[at] + first, before[at] + first + count);
      if (side.is_empty()) return;
      overwrite(side, border == Border::constant
                          ? filler
                          : border_values(region(at), x.rank() + at, first, count, border));
    };
    extend(-before[at], before[at]);
    extend(x.shape()[at], after[at]);
  }
  return result;
}

Array diff(const Array& x, std::int64_t axis, std::int64_t order,
           const std::optional<Array>& prepend, const std::optional<Array>& append) {
  if (order < 0) fail(Fault::value, "n must not be negative, but it is {}", order);
  const int at = checked_axis(axis, x.rank());
  Dims end_shape = x.shape();
  end_shape[at] = 1;
  std::vector<Array> parts;
  for (const std::optional<Array>& part : {prepend, std::optional(x), append}) {
    if (part) parts.push_back(part->rank() == 0 ? broadcast_to(*part, end_shape) : *part);
  }
  if (parts.front().rank() != x.rank()) {
    fail(Fault::value, "prepend is {}, but x is {}", parts.front().shape(), x.shape());
  }
  Array result = join(parts, at);
  if (order >= result.shape()[at] || result.is_empty()) return slice(result, at, order, {});
  const Function difference =
      result.dtype() == DType::bool_ ? Function::not_equal : Function::subtract;
  for (std::int64_t round = 0; round < order; ++round) {
    result = apply(difference, {slice(result, at, 1, {}), slice(result, at, {}, -1)});
  }
  return result;
}

}  // namespace tercet::impl
