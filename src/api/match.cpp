#include "tercet/c/match.h"

#include "api/boundary.hpp"
#include "ops/match.hpp"

using namespace tercet::impl;

namespace {

constexpr tercet_match_options kDefaults{
    .struct_size = sizeof kDefaults, .ratio = 0.8, .has_ratio = 1, .cross_check = 0};

}  // namespace

tercet_status tercet_match_options_init(tercet_match_options* options, size_t size) {
  return init_options("match_options_init", options, size, kDefaults);
}

tercet_status tercet_match(const tercet_array* descriptors_a, const tercet_array* descriptors_b,
                           const tercet_match_options* options, tercet_array** pairs,
                           tercet_array** distance) {
  return return_arrays("match", pairs, distance, [&] {
    const tercet_match_options chosen = options_of(options, kDefaults);
    return match(array_of("descriptors_a", descriptors_a), array_of("descriptors_b", descriptors_b),
                 chosen.has_ratio ? std::optional(chosen.ratio) : std::nullopt,
                 chosen.cross_check != 0);
  });
}
