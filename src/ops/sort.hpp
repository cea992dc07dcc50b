// Sorting, selecting and searching. NaN is the greatest value, the zeros are equal, and equal
// elements keep their order. Indices are int64.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "core/array.hpp"

namespace tercet::impl {

enum class Direction { ascending, descending };
enum class Side { left, right };

// Refuses more elements than one sorted run can have.
void check_sortable_length(std::int64_t length);

Array sort(const Array& x, std::int64_t axis, Direction direction);
Array argsort(const Array& x, std::int64_t axis, Direction direction);

// The first k values of a sort, and their indices.
std::pair<Array, Array> top_k(const Array& x, std::int64_t k, std::int64_t axis,
                              Direction direction);

Array searchsorted(const Array& sorted, const Array& values, Side side,
                   const std::optional<Array>& sorter = {});

}  // namespace tercet::impl
