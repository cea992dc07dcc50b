#include "support/tensor.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace tercet::test {
namespace {

Number wrap(Number value, DType dtype) {
  std::array<std::byte, sizeof(std::int64_t)> bytes{};
  encode(value < 0 ? int64 : uint64, value, bytes.data());
  return decode(dtype, bytes.data());
}

void check_count(std::size_t given, const Shape& shape) {
  if (std::cmp_not_equal(given, product(shape))) {
    throw std::invalid_argument(std::to_string(given) + " values do not fill " + to_string(shape));
  }
}

}  // namespace

Index product(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies());
}

std::string to_string(const Shape& shape) {
  std::string text;
  for (const Index extent : shape) {
    if (!text.empty()) text += 'x';
    text += std::to_string(extent);
  }
  return text.empty() ? "0-d" : text;
}

Tensor::Tensor(Shape shape, DType dtype)
    : shape_(std::move(shape)), dtype_(dtype), width_(dtype_size(dtype)), bytes_(size() * width_) {}

Tensor::Tensor(Shape shape, DType dtype, const std::vector<Number>& values)
    : Tensor(std::move(shape), dtype) {
  check_count(values.size(), shape_);
  for (Index at = 0; at < std::ssize(values); ++at) set(at, values[at]);
}

Tensor::Tensor(const Array& array) : Tensor(array.shape(), array.dtype()) { array.to_host(bytes_); }

Tensor Tensor::filled(Shape shape, DType dtype, Number value) {
  const std::vector<Index> sources(product(shape), 0);
  return Tensor({}, dtype, {value}).gather(std::move(shape), sources);
}

Tensor Tensor::counting(Shape shape, DType dtype) {
  std::vector<Number> values(product(shape));
  std::iota(values.begin(), values.end(), 0);
  return {std::move(shape), dtype, values};
}

Number Tensor::imaginary(Index at) const {
  return is_complex(dtype_) ? decode(dtype_, &bytes_[at * width_ + width_ / 2]) : 0;
}

void Tensor::set(Index at, Number real, Number imaginary) {
  encode(dtype_, real, &bytes_[at * width_]);
  if (is_complex(dtype_)) encode(dtype_, imaginary, &bytes_[at * width_ + width_ / 2]);
}

std::vector<Number> Tensor::numbers() const {
  std::vector<Number> values(size());
  for (Index at = 0; at < std::ssize(values); ++at) values[at] = (*this)[at];
  return values;
}

std::vector<double> Tensor::doubles() const {
  std::vector<double> values(size());
  for (Index at = 0; at < std::ssize(values); ++at) values[at] = static_cast<double>((*this)[at]);
  return values;
}

Tensor Tensor::from_doubles(Shape shape, std::span<const double> values) {
  check_count(values.size(), shape);
  Tensor result(std::move(shape), float64);
  std::ranges::copy(std::as_bytes(values), result.bytes_.begin());
  return result;
}

Tensor Tensor::gather(Shape shape, std::span<const Index> sources) const {
  check_count(sources.size(), shape);
  Tensor result(std::move(shape), dtype_);
  for (std::size_t at = 0; at < sources.size(); ++at) {
    if (sources[at] < 0) continue;
    std::memcpy(&result.bytes_[at * width_], &bytes_.at(sources[at] * width_), width_);
  }
  return result;
}

Tensor Tensor::as(DType dtype) const {
  Tensor result(shape_, dtype);
  const bool wraps = is_integer(dtype_) && is_integer(dtype);
  for (Index at = 0, count = size(); at < count; ++at) {
    const Number real = (*this)[at];
    if (dtype == bool_) {
      result.set(at, real != 0 || imaginary(at) != 0 ? 1 : 0);
    } else {
      result.set(at, wraps ? wrap(real, dtype) : real, imaginary(at));
    }
  }
  return result;
}

}  // namespace tercet::test
