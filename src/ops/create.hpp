// New arrays whose values follow from a rule. All are pending.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/array.hpp"
#include "ops/scalar.hpp"

namespace tercet::impl {

Array full(const Dims& shape, const Scalar& value, std::optional<DType> dtype, Device& device);

Array arange(const Scalar& start, const Scalar& stop, const Scalar& step,
             std::optional<DType> dtype, Device& device);

Array linspace(const Scalar& start, const Scalar& stop, std::int64_t count, bool has_endpoint,
               std::optional<DType> dtype, Device& device);

// Diagonal k starts at column k of the first row.
Array eye(std::int64_t rows, std::int64_t columns, std::int64_t k, DType dtype, Device& device);
Array tril(const Array& x, std::int64_t k);
Array triu(const Array& x, std::int64_t k);

// With `is_cartesian`, the first two vectors run along the second axis and the first.
std::vector<Array> meshgrid(std::span<const Array> vectors, bool is_cartesian);

}  // namespace tercet::impl
