// Sorting, selecting, searching and distinct values.
#include "tercet/c/sort.h"
#include "families.hpp"
#include "tercet/c/unique.h"

namespace tercet::python {
namespace {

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

}  // namespace

void define_sort(nb::module_& module) {
  define(module, {
                     {"sort", sort<tercet_sort>},
                     {"argsort", sort<tercet_argsort>},
                     {"top_k", top_k},
                     {"searchsorted", searchsorted},
                     {"unique_values", of_array<tercet_unique_values>},
                     {"unique_counts", of_array<tercet_unique_counts>},
                     {"unique_inverse", of_array<tercet_unique_inverse>},
                     {"unique_all", of_array<tercet_unique_all>},
                 });
}

}  // namespace tercet::python
