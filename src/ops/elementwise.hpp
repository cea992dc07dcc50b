// Elementwise functions: promotion, broadcasting and scalars. Their results are pending.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>

#include "core/array.hpp"
#include "formula/functions.hpp"
#include "ops/scalar.hpp"

namespace tercet::impl {

// An array, which it only borrows, or a scalar.
class Operand {
 public:
  Operand(const Array& array) : array_(&array) {}

  template <std::convertible_to<Scalar> Number>
  Operand(Number number) : scalar_(number) {}

  // Null for a scalar.
  const Array* array() const { return array_; }
  const Scalar& scalar() const { return scalar_; }

  // The array as it is, or the scalar as a 0-d array of this dtype on this device.
  Array as_array(DType dtype, Device& device) const;

 private:
  const Array* array_ = nullptr;
  Scalar scalar_ = 0;
};

// Without an array among them, the scalars' own default.
DType result_type(std::span<const Operand> operands);

Array apply(Function function, std::initializer_list<Operand> operands);

// As astype, but it joins the expression.
Array cast(const Array& x, DType dtype);

// The result has the dtype of x.
Array clip(const Array& x, const std::optional<Operand>& min, const std::optional<Operand>& max);

}  // namespace tercet::impl
