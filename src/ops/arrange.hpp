// New arrays that are put together from the elements of others.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/array.hpp"
#include "ops/elementwise.hpp"

namespace tercet::impl {

// Without an axis, those that take one first flatten their input.
Array concat(std::span<const Array> arrays, std::optional<std::int64_t> axis);
Array stack(std::span<const Array> arrays, std::int64_t axis);
Array tile(const Array& x, const Dims& repetitions);
Array repeat(const Array& x, const Operand& repeats, std::optional<std::int64_t> axis);
Array roll(const Array& x, const Dims& shifts, const std::optional<Dims>& axes);

enum class Border : std::uint8_t { constant, edge, reflect, symmetric, wrap };

Array pad(const Array& x, const Dims& before, const Dims& after, Border border,
          const Scalar& value);

Array diff(const Array& x, std::int64_t axis, std::int64_t order,
           const std::optional<Array>& prepend, const std::optional<Array>& append);

}  // namespace tercet::impl
