// Lookups along one axis. A negative index counts from the end.
#pragma once

#include <cstdint>
#include <optional>

#include "core/array.hpp"

namespace tercet::impl {

// Integers as int64. What is too large for that stays too large.
Array as_indices(const Array& integers);

// The first that is below `low` or above `high`. It waits for the device.
std::optional<std::int64_t> find_outside(const Array& indices, std::int64_t low, std::int64_t high);

void check_index(std::int64_t index, int axis, std::int64_t extent);
void check_indices(const Array& indices, int axis, std::int64_t extent);

// In these two, the indices are int64 and of the table's rank, and broadcast with it on the other
// axes. One that is out of range gives 0, or is passed over. The axis may span the memory of the
// others too, so the table's size may be too large to count.
Array gather(const Array& table, const Array& indices, int axis);

// Writes into the table's memory, whoever shares it. No element may be named twice. The values have
// the table's dtype, and broadcast.
void scatter(const Array& table, const Array& indices, int axis, const Array& values);

// The same for a vector of indices that are in range and may repeat. The last value wins.
void scatter_in_order(const Array& table, const Array& indices, int axis, const Array& values);

// Unless they are checked, indices out of range give 0, and nothing waits for the device.
Array take(const Array& x, const Array& indices, std::optional<std::int64_t> axis, bool is_checked);
Array take_along_axis(const Array& x, const Array& indices, std::int64_t axis, bool is_checked);

}  // namespace tercet::impl
