// Other views of an array's memory.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/array.hpp"

namespace tercet::impl {

Array slice(const Array& x, std::int64_t axis, std::optional<std::int64_t> start,
            std::optional<std::int64_t> stop, std::int64_t step = 1);

Array permute_dims(const Array& x, const Dims& axes);
Array moveaxis(const Array& x, const Dims& sources, const Dims& destinations);
Array matrix_transpose(const Array& x);

Array broadcast_to(const Array& x, const Dims& shape);
std::vector<Array> broadcast_arrays(std::span<const Array> arrays);

// The axes are counted in the result.
Array expand_dims(const Array& x, const Dims& axes);

// A vector as one axis of `rank`, whose other extents are 1.
Array along(const Array& vector, int axis, int rank);

// Without axes, the first takes all of extent 1, and the second all.
Array squeeze(const Array& x, const std::optional<Dims>& axes);
Array flip(const Array& x, const std::optional<Dims>& axes);

std::vector<Array> unstack(const Array& x, std::int64_t axis);

}  // namespace tercet::impl
