// What works along axes: reductions, scans, sorts and sums of products.
#include "tercet/c/reduce.h"

#include "families.hpp"
#include "tercet/c/matmul.h"
#include "tercet/c/scan.h"
#include "tercet/c/sort.h"
#include "tercet/c/unique.h"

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

template <auto function>
nb::object sort(Call& call) {
  const auto* x = call.array("x");
  auto options = defaults(tercet_sort_options_init);
  options.axis = call.integer("axis");
  options.descending = call.flag("descending");
  return run(function, x, &options);
}

nb::object top_k(Call& call) {
  const auto* x = call.array("x");
  const std::int64_t k = call.integer("k");
  auto options = defaults(tercet_top_k_options_init);
  options.axis = call.integer("axis");
  options.largest = call.flag("largest");
  return run(tercet_top_k, x, k, &options);
}

nb::object searchsorted(Call& call) {
  const auto* x1 = call.array("x1");
  const auto* x2 = call.array("x2");
  auto options = defaults(tercet_searchsorted_options_init);
  options.side = call.choice("side", {"left", "right"});
  options.sorter = call.optional_array("sorter");
  return run(tercet_searchsorted, x1, x2, &options);
}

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
                     {"sort", sort<tercet_sort>},
                     {"argsort", sort<tercet_argsort>},
                     {"top_k", top_k},
                     {"searchsorted", searchsorted},
                     {"unique_values", of_array<tercet_unique_values>},
                     {"unique_counts", of_array<tercet_unique_counts>},
                     {"unique_inverse", of_array<tercet_unique_inverse>},
                     {"unique_all", of_array<tercet_unique_all>},
                     {"matmul", of_two_arrays<tercet_matmul>},
                     {"vecdot", vecdot},
                     {"tensordot", tensordot},
                 });
}

}  // namespace tercet::python
