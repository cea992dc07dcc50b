// Sorting, selecting and searching, for every dtype but the complex ones. NaN is the greatest
// value, and -0 equals +0. Indices are int64.
#pragma once

#include <cstdint>
#include <optional>

#include "tercet/array.hpp"
#include "tercet/c/sort.h"

namespace tercet {

struct SortOptions {
  std::int64_t axis = -1;
  bool descending = false;
};

struct TopKOptions {
  std::int64_t axis = -1;
  bool largest = true;
};

struct TopKResult {
  Array values;
  Array indices;
};

enum class SearchSide : std::int32_t {
  left = TERCET_SEARCH_LEFT,    ///< Before the elements that equal the value.
  right = TERCET_SEARCH_RIGHT,  ///< After them.
};

struct SearchsortedOptions {
  SearchSide side = SearchSide::left;
  std::optional<Array> sorter = {};  ///< The indices that sort x1, clamped if out of range.
};

namespace detail {

inline tercet_sort_options sort_options(const SortOptions& options) {
  tercet_sort_options raw = defaults(tercet_sort_options_init);
  raw.axis = options.axis;
  raw.descending = options.descending;
  return raw;
}

}  // namespace detail

/// Equal elements keep their order and their bits, in either direction.
inline Array sort(const Array& x, const SortOptions& options = {}) {
  const tercet_sort_options raw = detail::sort_options(options);
  return detail::make_array(tercet_sort, x.handle(), &raw);
}

inline Array argsort(const Array& x, const SortOptions& options = {}) {
  const tercet_sort_options raw = detail::sort_options(options);
  return detail::make_array(tercet_argsort, x.handle(), &raw);
}

/// The first k elements of a sort, in that order. A tie goes to the lower index.
inline TopKResult top_k(const Array& x, std::int64_t k, const TopKOptions& options = {}) {
  tercet_top_k_options raw = detail::defaults(tercet_top_k_options_init);
  raw.axis = options.axis;
  raw.largest = options.largest;
  return detail::make_arrays<TopKResult>(tercet_top_k, x.handle(), k, &raw);
}

/// Where each element of x2 would go in x1, which is one-dimensional and ascending.
inline Array searchsorted(const Array& x1, const Array& x2,
                          const SearchsortedOptions& options = {}) {
  tercet_searchsorted_options raw = detail::defaults(tercet_searchsorted_options_init);
  raw.side = static_cast<tercet_search_side>(options.side);
  raw.sorter = detail::or_null(options.sorter);
  return detail::make_array(tercet_searchsorted, x1.handle(), x2.handle(), &raw);
}

}  // namespace tercet
