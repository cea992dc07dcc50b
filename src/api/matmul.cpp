#include "tercet/c/matmul.h"

#include "api/boundary.hpp"
#include "ops/matmul.hpp"

using namespace tercet::impl;

namespace {

constexpr tercet_vecdot_options kVecdotDefaults{.struct_size = sizeof kVecdotDefaults, .axis = -1};

constexpr tercet_tensordot_options kTensordotDefaults{.struct_size = sizeof kTensordotDefaults,
                                                      .count = 2,
                                                      .x1_axes = {nullptr, TERCET_NONE},
                                                      .x2_axes = {nullptr, TERCET_NONE}};

}  // namespace

tercet_status tercet_matmul(const tercet_array* x1, const tercet_array* x2, tercet_array** result) {
  return return_array("matmul", result,
                      [&] { return matmul(array_of("x1", x1), array_of("x2", x2)); });
}

tercet_status tercet_vecdot_options_init(tercet_vecdot_options* options, size_t size) {
  return init_options("vecdot_options_init", options, size, kVecdotDefaults);
}

tercet_status tercet_vecdot(const tercet_array* x1, const tercet_array* x2,
                            const tercet_vecdot_options* options, tercet_array** result) {
  return return_array("vecdot", result, [&] {
    return vecdot(array_of("x1", x1), array_of("x2", x2),
                  options_of(options, kVecdotDefaults).axis);
  });
}

tercet_status tercet_tensordot_options_init(tercet_tensordot_options* options, size_t size) {
  return init_options("tensordot_options_init", options, size, kTensordotDefaults);
}

tercet_status tercet_tensordot(const tercet_array* x1, const tercet_array* x2,
                               const tercet_tensordot_options* options, tercet_array** result) {
  return return_array("tensordot", result, [&] {
    const Array &left = array_of("x1", x1), &right = array_of("x2", x2);
    const tercet_tensordot_options given = options_of(options, kTensordotDefaults);
    const std::optional<Dims> x1_axes = optional_axes("x1_axes", given.x1_axes);
    const std::optional<Dims> x2_axes = optional_axes("x2_axes", given.x2_axes);
    if (x1_axes && x2_axes) return tensordot(left, right, *x1_axes, *x2_axes);
    if (x1_axes || x2_axes) fail(Fault::value, "give both x1_axes and x2_axes, or neither");
    return tensordot(left, right, given.count);
  });
}
