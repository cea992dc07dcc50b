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

std::int64_t checked_count(double count) {
  if (!(count <= static_cast<double>(kMaxElements))) {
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

// Where the distance between two numbers overflows, the work is done on their halves.
double scale_between(double start, double stop) { return std::isinf(stop - start) ? 2 : 1; }

DType widest_real(const Device& device) {
  return device.supports(DType::float64) ? DType::float64 : DType::float32;
}

Array integer_range(const Scalar& start, const Scalar& stop, const Scalar& step, DType dtype,
                    Device& device) {
  const Whole first = start.whole(), stride = step.whole(), distance = stop.whole() - first;
  const Whole steps = (distance + stride + (stride > 0 ? -1 : 1)) / stride;
  if (checked_count(static_cast<double>(steps)) == 0) return {{0}, dtype, device};
  const Whole last = first + (steps - 1) * stride;
  const DType exact = std::min(first, last) < 0 ? DType::int64 : DType::uint64;
  check_ends(start, Scalar::of(last), dtype);
  check_ends(start, Scalar::of(last), exact);
  // Wrapping arithmetic gives the right bits for either sign.
  const Array bits =
      progression(static_cast<std::uint64_t>(first), static_cast<std::uint64_t>(stride),
                  positions(static_cast<std::int64_t>(steps), device), DType::uint64);
  return cast(cast(bits, exact), dtype);
}

Array real_range(double start, double stop, double step, DType dtype, Device& device) {
  if (!std::isfinite(start) || !std::isfinite(stop) || !std::isfinite(step)) {
    fail(Fault::value, "start, stop and step must be finite, not {}, {} and {}", start, stop, step);
  }
  if (step > 0 ? start >= stop : start <= stop) return {{0}, dtype, device};
  const double scale = scale_between(start, stop), first = start / scale, stride = step / scale;
  const std::int64_t count =
      checked_count(std::max(std::ceil((stop / scale - first) / stride), 1.0));
  check_ends(start, (first + static_cast<double>(count - 1) * stride) * scale, dtype);
  const Array values = progression(first, stride, positions(count, device), widest_real(device));
  return cast(apply(Function::multiply, {values, scale}), dtype);
}

// Compares each element's diagonal with diagonal k.
Array compare_diagonals(Function function, std::int64_t rows, std::int64_t columns, std::int64_t k,
                        Device& device) {
  if (checked_size({rows, columns}) == 0) return {{rows, columns}, DType::bool_, device};
  const Array first_columns =
      apply(Function::add, {positions(rows, device), std::clamp(k, -rows, columns)});
  return apply(function, {positions(columns, device), reshape(first_columns, {rows, 1})});
}

Array triangle(Function keeps, const Array& x, std::int64_t k) {
  check_matrices("x", x);
  if (x.is_empty()) return x;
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
  return real_range(start.real(), stop.real(), step.real(), dtype.value_or(given), device);
}

Array linspace(const Scalar& start, const Scalar& stop, std::int64_t count, bool has_endpoint,
               std::optional<DType> dtype, Device& device) {
  if (count < 0) fail(Fault::value, "num must not be negative, but it is {}", count);
  const DType given = result_type({{start, stop, 0.0}});
  check_kinds("the result", dtype.value_or(given), kFloating);

  if (count == 1) return full({1}, start, dtype.value_or(given), device);

  const auto gaps = static_cast<double>(count - (has_endpoint ? 1 : 0));
  const double scale = std::max(scale_between(start.real(), stop.real()),
                                scale_between(start.imaginary(), stop.imaginary()));
  const Complex<double> first{start.real() / scale, start.imaginary() / scale};
  const Complex<double> step{(stop.real() / scale - first.real) / gaps,
                             (stop.imaginary() / scale - first.imaginary) / gaps};
  const Array places = positions(count, device);
  Array values = is(given, kComplex)
                     ? progression(first, step, places, complex_for(widest_real(device)))
                     : progression(first.real, step.real, places, widest_real(device));
  values = apply(Function::multiply, {values, scale});
  if (has_endpoint) {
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
