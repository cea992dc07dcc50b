#include "ops/create.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/fail.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/elementwise.hpp"
#include "ops/expression.hpp"
#include "ops/promotion.hpp"
#include "ops/shape.hpp"

namespace tercet::impl {
namespace {

// Holds every int64 and uint64, and their differences.
__extension__ using Wide = __int128;

constexpr double kMostElements = 0x1p58;

Wide exact(const Scalar& scalar) {
  const std::uint64_t bits = scalar.as(scalar.dtype())[0];
  return scalar.dtype() == DType::int64 ? Wide{static_cast<std::int64_t>(bits)} : Wide{bits};
}

std::int64_t checked_count(double count) {
  if (!(count <= kMostElements)) {
    fail(Fault::value, "the range has {} elements, but the limit is 2^58", count);
  }
  return static_cast<std::int64_t>(std::max(count, 0.0));
}

void check_ends(const Scalar& first, const Scalar& last, DType dtype) {
  for (const Scalar& end : {first, last}) {
    if (!end.fits(dtype)) fail(Fault::value, "{} is out of range for {}", end.text(), dtype);
  }
}

// first + i * step.
Array progression(const Scalar& first, const Scalar& step, const Array& positions, DType working) {
  return apply(Function::add, {apply(Function::multiply, {cast(positions, working), step}), first});
}

DType widest_real(const Device& device) {
  return device.supports(DType::float64) ? DType::float64 : DType::float32;
}

Array integer_range(const Scalar& start, const Scalar& stop, const Scalar& step, DType dtype,
                    Device& device) {
  const Wide first = exact(start), stride = exact(step), distance = exact(stop) - first;
  const Wide steps = (distance + stride + (stride > 0 ? -1 : 1)) / stride;
  const std::int64_t count = checked_count(static_cast<double>(steps)) > 0 ? steps : 0;
  const Wide last = first + (count - 1) * stride;
  if (count > 0) {
    check_ends(start, last < 0 ? Scalar(static_cast<std::int64_t>(last)) : Scalar(static_cast<std::uint64_t>(last)), dtype);
  }
  // Wrapping arithmetic gives the right bits for either sign.
  const Array bits =
      progression(static_cast<std::uint64_t>(first), static_cast<std::uint64_t>(stride),
                  positions(count, device), DType::uint64);
  return cast(cast(bits, std::min(first, last) < 0 ? DType::int64 : DType::uint64), dtype);
}

// Compares each element's diagonal with diagonal k.
Array compare_diagonals(Function function, std::int64_t rows, std::int64_t columns, std::int64_t k,
                        Device& device) {
  checked_size({rows, columns});
  const Array first_columns =
      apply(Function::add, {positions(rows, device), std::clamp(k, -rows, columns)});
  return apply(function, {positions(columns, device), reshape(first_columns, {rows, 1})});
}

Array triangle(Function keeps, const Array& x, std::int64_t k) {
  if (x.rank() < 2) fail(Fault::value, "x must be [..., M, N], but its shape is {}", x.shape());
  const Array is_kept = compare_diagonals(keeps, x.shape()[-2], x.shape()[-1], k, x.device());
  return apply(Function::where, {is_kept, x, false});
}

}  // namespace

Array full(const Dims& shape, const Scalar& value, std::optional<DType> dtype, Device& device) {
  const DType chosen = dtype.value_or(default_for(value.dtype()));
  return constant(value.as(chosen), shape, chosen, device);
}

Array arange(const Scalar& start, const Scalar& stop, const Scalar& step,
             std::optional<DType> dtype, Device& device) {
  const DType given = result_type({{start, stop, step}});
  check_kinds("start, stop and step", given, kOrdered);
  check_kinds("the result", dtype.value_or(given), kNumeric);
  if (step.real() == 0) fail(Fault::value, "step must not be 0");
  if (is(given, kInteger)) return integer_range(start, stop, step, dtype.value_or(given), device);

  if (!std::isfinite(start.real()) || !std::isfinite(stop.real()) || !std::isfinite(step.real())) {
    fail(Fault::value, "start, stop and step must be finite, not {}, {} and {}", start.text(),
         stop.text(), step.text());
  }
  const std::int64_t count = checked_count(std::ceil((stop.real() - start.real()) / step.real()));
  if (count > 0) check_ends(start, start.real() + static_cast<double>(count - 1) * step.real(), dtype.value_or(given));
  return cast(progression(start, step, positions(count, device), widest_real(device)),
              dtype.value_or(given));
}

Array linspace(const Scalar& start, const Scalar& stop, std::int64_t count, bool has_endpoint,
               std::optional<DType> dtype, Device& device) {
  if (count < 0) fail(Fault::value, "num must not be negative, but it is {}", count);
  const DType given = result_type({{start, stop, 0.0}});
  check_kinds("the result", dtype.value_or(given), kFloating);

  const auto gaps = static_cast<double>(std::max<std::int64_t>(count - (has_endpoint ? 1 : 0), 1));
  const auto step_between = [&](double from, double to) {
    return std::isinf(to - from) ? to / gaps - from / gaps : (to - from) / gaps;
  };
  const Complex<double> step{step_between(start.real(), stop.real()),
                             step_between(start.imaginary(), stop.imaginary())};
  const Array places = positions(count, device);
  Array values = is(given, kComplex)
                     ? progression(start, step, places, complex_for(widest_real(device)))
                     : progression(start, step.real, places, widest_real(device));
  if (has_endpoint && count > 1) {
    values = apply(Function::where, {apply(Function::equal, {places, count - 1}), stop, values});
  }
  return cast(values, dtype.value_or(given));
}

Array eye(std::int64_t rows, std::int64_t columns, std::int64_t k, DType dtype, Device& device) {
  return cast(compare_diagonals(Function::equal, rows, columns, k, device), dtype);
}

Array tril(const Array& x, std::int64_t k) { return triangle(Function::less_equal, x, k); }
Array triu(const Array& x, std::int64_t k) { return triangle(Function::greater_equal, x, k); }

std::vector<Array> meshgrid(std::span<const Array> vectors, bool is_cartesian) {
  Dims shape;
  for (const Array& vector : vectors) {
    check_shape("each array", vector, {-1}, "a vector");
    check_same_device("the first array", vectors.front(), "another", vector);
    shape.push_back(vector.size());
  }
  const bool swaps = is_cartesian && shape.rank() >= 2;
  if (swaps) std::swap(shape[0], shape[1]);
  std::vector<Array> grids;
  grids.reserve(shape.rank());
  for (int at = 0; at < shape.rank(); ++at) {
    grids.push_back(
        broadcast_to(along(vectors[at], swaps && at < 2 ? 1 - at : at, shape.rank()), shape));
  }
  return grids;
}

}  // namespace tercet::impl
