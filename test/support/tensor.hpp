// Row-major host data of any dtype: what references read and write.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "support/dtypes.hpp"
#include "tercet/array.hpp"

namespace tercet::test {

using Index = std::int64_t;

Index product(const Shape& shape);

// "2x3x4", as in the library's messages.
std::string to_string(const Shape& shape);

class Tensor {
 public:
  // All zero.
  Tensor(Shape shape, DType dtype);
  Tensor(Shape shape, DType dtype, const std::vector<Number>& values);

  // Downloads the array.
  Tensor(const Array& array);  // NOLINT(google-explicit-constructor): checks take either.

  static Tensor filled(Shape shape, DType dtype, Number value);

  // 0, 1, 2 and so on.
  static Tensor counting(Shape shape, DType dtype);

  const Shape& shape() const { return shape_; }
  DType dtype() const { return dtype_; }
  Index size() const { return product(shape_); }

  // A negative axis counts from the end.
  Index extent(int axis) const { return shape_.at(axis < 0 ? axis + shape_.size() : axis); }

  std::span<const std::byte> bytes() const { return bytes_; }
  std::span<std::byte> bytes() { return bytes_; }
  std::span<const std::byte> element(Index at) const {
    return bytes().subspan(at * width_, width_);
  }

  // The real part.
  Number operator[](Index at) const { return decode(dtype_, &bytes_[at * width_]); }
  Number imaginary(Index at) const;
  void set(Index at, Number real, Number imaginary = 0);

  std::vector<Number> numbers() const;
  std::vector<double> doubles() const;
  static Tensor from_doubles(Shape shape, std::span<const double> values);

  // Element i of the result is a copy of element sources[i], or zero if that is negative.
  Tensor gather(Shape shape, std::span<const Index> sources) const;

  // Converts by the rules of astype.
  Tensor as(DType dtype) const;

  Array on(Device device) const { return asarray(bytes(), shape_, dtype_, device); }

 private:
  Shape shape_;
  DType dtype_;
  std::size_t width_;
  std::vector<std::byte> bytes_;
};

}  // namespace tercet::test
