// Running sums and products, and the places of an array's nonzero elements.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "tercet/array.hpp"
#include "tercet/c/scan.h"

namespace tercet {

struct CumulativeOptions {
  std::optional<std::int64_t> axis = std::nullopt;  ///< Required for more than one dimension.
  std::optional<DType> dtype = std::nullopt;        ///< As for sum.
  bool include_initial = false;                     ///< Puts 0, or 1 for a product, first.
};

namespace detail {

template <class Function>
Array cumulative(Function function, const Array& x, const CumulativeOptions& options) {
  tercet_cumulative_options raw = defaults(tercet_cumulative_options_init);
  raw.axis = or_none(options.axis);
  raw.dtype = dtype_or_auto(options.dtype);
  raw.include_initial = options.include_initial;
  return make_array(function, x.handle(), &raw);
}

}  // namespace detail

inline Array cumulative_sum(const Array& x, const CumulativeOptions& options = {}) {
  return detail::cumulative(tercet_cumulative_sum, x, options);
}

inline Array cumulative_prod(const Array& x, const CumulativeOptions& options = {}) {
  return detail::cumulative(tercet_cumulative_prod, x, options);
}

/// For each axis, the int64 coordinates of the nonzero elements in row-major order. Waits for the
/// device.
inline std::vector<Array> nonzero(const Array& x) {
  return detail::make_list(static_cast<std::size_t>(x.ndim()), tercet_nonzero, x.handle());
}

}  // namespace tercet
