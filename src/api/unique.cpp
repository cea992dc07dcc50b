#include "tercet/c/unique.h"

#include <array>

#include "api/boundary.hpp"
#include "ops/unique.hpp"

using namespace tercet::impl;

tercet_status tercet_unique_values(const tercet_array* x, tercet_array** values) {
  return return_array("unique_values", values, [&] { return unique_values(array_of("x", x)); });
}

tercet_status tercet_unique_counts(const tercet_array* x, tercet_array** values,
                                   tercet_array** counts) {
  return return_arrays("unique_counts", values, counts,
                       [&] { return unique_counts(array_of("x", x)); });
}

tercet_status tercet_unique_inverse(const tercet_array* x, tercet_array** values,
                                    tercet_array** inverse_indices) {
  return return_arrays("unique_inverse", values, inverse_indices,
                       [&] { return unique_inverse(array_of("x", x)); });
}

tercet_status tercet_unique_all(const tercet_array* x, tercet_array** values,
                                tercet_array** indices, tercet_array** inverse_indices,
                                tercet_array** counts) {
  return guard("unique_all", [&] {
    const std::array outputs{values, indices, inverse_indices, counts};
    for (tercet_array** output : outputs) required("an output pointer", output);
    const Unique unique = unique_all(array_of("x", x));
    std::array<tercet_array*, 4> handles{};
    hand_over(std::array{unique.values, unique.indices, unique.inverse_indices, unique.counts},
              handles.data());
    for (std::size_t at = 0; at < outputs.size(); ++at) *outputs[at] = handles[at];
  });
}
