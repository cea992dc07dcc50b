// Reductions and scans.
#include "tercet/c/reduce.h"

#include "families.hpp"
#include "tercet/c/scan.h"

namespace tercet::python {
namespace {

template <auto function>
nb::object reduce(Call& call) {
  const auto* x = call.array("x");
  auto options = defaults(tercet_reduce_options_init);
  options.axis = call.axes("axis");
  options.keepdims = call.flag("keepdims");
  return run(function, x, &options);
}

template <auto function>
nb::object sum(Call& call) {
  const auto* x = call.array("x");
  auto options = defaults(tercet_sum_options_init);
  options.axis = call.axes("axis");
  options.dtype = call.dtype();
  options.keepdims = call.flag("keepdims");
  return run(function, x, &options);
}

template <auto function>
nb::object spread(Call& call) {
  const auto* x = call.array("x");
  auto options = defaults(tercet_var_options_init);
  options.axis = call.axes("axis");
  options.correction = call.real("correction");
  options.keepdims = call.flag("keepdims");
  return run(function, x, &options);
}

template <auto function>
nb::object position(Call& call) {
  const auto* x = call.array("x");
  auto options = defaults(tercet_argmax_options_init);
  options.axis = call.optional_integer("axis");
  options.keepdims = call.flag("keepdims");
  return run(function, x, &options);
}

template <auto function>
nb::object cumulative(Call& call) {
  const auto* x = call.array("x");
  auto options = defaults(tercet_cumulative_options_init);
  options.axis = call.optional_integer("axis");
  options.dtype = call.dtype();
  options.include_initial = call.flag("include_initial");
  return run(function, x, &options);
}

nb::object nonzero(Call& call) {
  const auto* x = call.array("x");
  return run_for_tuple(info_of(x).ndim, tercet_nonzero, x);
}

}  // namespace

void define_reduce(nb::module_& module) {
  define(module, {
                     {"sum", sum<tercet_sum>},
                     {"prod", sum<tercet_prod>},
                     {"mean", reduce<tercet_mean>},
                     {"min", reduce<tercet_min>},
                     {"max", reduce<tercet_max>},
                     {"any", reduce<tercet_any>},
                     {"all", reduce<tercet_all>},
                     {"count_nonzero", reduce<tercet_count_nonzero>},
                     {"var", spread<tercet_var>},
                     {"std", spread<tercet_std>},
                     {"argmin", position<tercet_argmin>},
                     {"argmax", position<tercet_argmax>},
                     {"cumulative_sum", cumulative<tercet_cumulative_sum>},
                     {"cumulative_prod", cumulative<tercet_cumulative_prod>},
                     {"nonzero", nonzero},
                 });
}

}  // namespace tercet::python
