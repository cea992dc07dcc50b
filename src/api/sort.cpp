#include "tercet/c/sort.h"

#include "api/boundary.hpp"
#include "ops/sort.hpp"

using namespace tercet::impl;

namespace {

constexpr tercet_sort_options kSortDefaults{
    .struct_size = sizeof kSortDefaults, .axis = -1, .descending = 0, .reserved = 0};

constexpr tercet_top_k_options kTopKDefaults{
    .struct_size = sizeof kTopKDefaults, .axis = -1, .largest = 1, .reserved = 0};

constexpr tercet_searchsorted_options kSearchDefaults{.struct_size = sizeof kSearchDefaults,
                                                      .sorter = nullptr,
                                                      .side = TERCET_SEARCH_LEFT,
                                                      .reserved = 0};

Direction direction_of(tercet_flag descends) {
  return descends ? Direction::descending : Direction::ascending;
}

Side side_of(tercet_search_side side) {
  if (side == TERCET_SEARCH_LEFT) return Side::left;
  if (side == TERCET_SEARCH_RIGHT) return Side::right;
  fail(Fault::value, "side must be left (0) or right (1), not {}", side);
}

}  // namespace

tercet_status tercet_sort_options_init(tercet_sort_options* options, size_t size) {
  return init_options("sort_options_init", options, size, kSortDefaults);
}

tercet_status tercet_sort(const tercet_array* x, const tercet_sort_options* options,
                          tercet_array** result) {
  return return_array("sort", result, [&] {
    const tercet_sort_options chosen = options_of(options, kSortDefaults);
    return sort(array_of("x", x), chosen.axis, direction_of(chosen.descending));
  });
}

tercet_status tercet_argsort(const tercet_array* x, const tercet_sort_options* options,
                             tercet_array** result) {
  return return_array("argsort", result, [&] {
    const tercet_sort_options chosen = options_of(options, kSortDefaults);
    return argsort(array_of("x", x), chosen.axis, direction_of(chosen.descending));
  });
}

tercet_status tercet_top_k_options_init(tercet_top_k_options* options, size_t size) {
  return init_options("top_k_options_init", options, size, kTopKDefaults);
}

tercet_status tercet_top_k(const tercet_array* x, int64_t k, const tercet_top_k_options* options,
                           tercet_array** values, tercet_array** indices) {
  return return_arrays("top_k", values, indices, [&] {
    const tercet_top_k_options chosen = options_of(options, kTopKDefaults);
    return top_k(array_of("x", x), k, chosen.axis, direction_of(chosen.largest));
  });
}

tercet_status tercet_searchsorted_options_init(tercet_searchsorted_options* options, size_t size) {
  return init_options("searchsorted_options_init", options, size, kSearchDefaults);
}

tercet_status tercet_searchsorted(const tercet_array* x1, const tercet_array* x2,
                                  const tercet_searchsorted_options* options,
                                  tercet_array** result) {
  return return_array("searchsorted", result, [&] {
    const tercet_searchsorted_options chosen = options_of(options, kSearchDefaults);
    return searchsorted(array_of("x1", x1), array_of("x2", x2), side_of(chosen.side),
                        optional_array(chosen.sorter));
  });
}
