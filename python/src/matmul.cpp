// Sums of products.
#include "tercet/c/matmul.h"
#include "families.hpp"

namespace tercet::python {
namespace {

nb::object vecdot(Call& call) {
  const auto* x1 = call.array("x1");
  const auto* x2 = call.array("x2");
  auto options = defaults(tercet_vecdot_options_init);
  options.axis = call.integer("axis");
  return run(tercet_vecdot, x1, x2, &options);
}

// Takes a count, or else None and two lists of axes.
nb::object tensordot(Call& call) {
  const auto* x1 = call.array("x1");
  const auto* x2 = call.array("x2");
  auto options = defaults(tercet_tensordot_options_init);
  if (call.skip_none()) {
    options.x1_axes = call.axes("axes");
    options.x2_axes = call.axes("axes");
  } else {
    options.count = call.integer("axes");
  }
  return run(tercet_tensordot, x1, x2, &options);
}

}  // namespace

void define_matmul(nb::module_& module) {
  define(module, {
                     {"matmul", of_two_arrays<tercet_matmul>},
                     {"vecdot", vecdot},
                     {"tensordot", tensordot},
                 });
}

}  // namespace tercet::python
