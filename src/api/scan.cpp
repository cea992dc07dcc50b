#include "tercet/c/scan.h"

#include "api/boundary.hpp"
#include "ops/nonzero.hpp"
#include "ops/scan.hpp"

using namespace tercet::impl;

namespace {

constexpr tercet_cumulative_options kDefaults{.struct_size = sizeof kDefaults,
                                              .axis = TERCET_NONE,
                                              .dtype = TERCET_AUTO_DTYPE,
                                              .include_initial = 0};

Array call(decltype(cumulative_sum) op, const tercet_array* x,
           const tercet_cumulative_options* options) {
  const tercet_cumulative_options chosen = options_of(options, kDefaults);
  return op(array_of("x", x), optional_integer(chosen.axis), optional_dtype(chosen.dtype),
            chosen.include_initial != 0);
}

}  // namespace

tercet_status tercet_cumulative_options_init(tercet_cumulative_options* options, size_t size) {
  return init_options("cumulative_options_init", options, size, kDefaults);
}

tercet_status tercet_cumulative_sum(const tercet_array* x, const tercet_cumulative_options* options,
                                    tercet_array** result) {
  return return_array("cumulative_sum", result, [&] { return call(cumulative_sum, x, options); });
}

tercet_status tercet_cumulative_prod(const tercet_array* x,
                                     const tercet_cumulative_options* options,
                                     tercet_array** result) {
  return return_array("cumulative_prod", result, [&] { return call(cumulative_prod, x, options); });
}

tercet_status tercet_nonzero(const tercet_array* x, tercet_array** coordinates) {
  return guard("nonzero", [&] { hand_over(nonzero(array_of("x", x)), coordinates); });
}
