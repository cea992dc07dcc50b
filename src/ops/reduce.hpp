// Reductions over some of an array's axes.
#pragma once

#include <cstdint>
#include <optional>

#include "core/array.hpp"

namespace tercet::impl {

struct ReducedAxes {
  std::optional<Dims> axes = std::nullopt;  // All, if not given.
  bool keepdims = false;
};

Array sum(const Array& x, const ReducedAxes& over = {}, std::optional<DType> dtype = {});
Array prod(const Array& x, const ReducedAxes& over = {}, std::optional<DType> dtype = {});

Array mean(const Array& x, const ReducedAxes& over = {});
Array variance(const Array& x, const ReducedAxes& over = {}, double correction = 0);
Array standard_deviation(const Array& x, const ReducedAxes& over = {}, double correction = 0);

Array min(const Array& x, const ReducedAxes& over = {});
Array max(const Array& x, const ReducedAxes& over = {});

// Without an axis, these count positions in row-major order.
Array argmin(const Array& x, std::optional<std::int64_t> axis = {}, bool keepdims = false);
Array argmax(const Array& x, std::optional<std::int64_t> axis = {}, bool keepdims = false);

Array any(const Array& x, const ReducedAxes& over = {});
Array all(const Array& x, const ReducedAxes& over = {});
Array count_nonzero(const Array& x, const ReducedAxes& over = {});

}  // namespace tercet::impl
