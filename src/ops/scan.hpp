// Running sums and products. Only an array of at most one dimension may leave out the axis.
#pragma once

#include <cstdint>
#include <optional>

#include "core/array.hpp"

namespace tercet::impl {

Array cumulative_sum(const Array& x, std::optional<std::int64_t> axis = {},
                     std::optional<DType> dtype = {}, bool include_initial = false);

Array cumulative_prod(const Array& x, std::optional<std::int64_t> axis = {},
                      std::optional<DType> dtype = {}, bool include_initial = false);

}  // namespace tercet::impl
