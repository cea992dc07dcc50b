#include "tercet/c/colmap.h"

#include "api/boundary.hpp"
#include "api/features.hpp"
#include "io/colmap.hpp"

using namespace tercet::impl;

namespace {

constexpr tercet_write_colmap_options kDefaults{.struct_size = sizeof kDefaults};

}  // namespace

tercet_status tercet_write_colmap_options_init(tercet_write_colmap_options* options, size_t size) {
  return init_options("write_colmap_options_init", options, size, kDefaults);
}

tercet_status tercet_write_colmap_features(const char* path, const tercet_features* features,
                                           const tercet_write_colmap_options* options) {
  return guard("write_colmap_features", [&] {
    options_of(options, kDefaults);
    write_colmap_features(&required("path", path), required("features", features).value);
  });
}

tercet_status tercet_write_colmap_matches(const char* path, const char* const* names_a,
                                          const char* const* names_b,
                                          const tercet_array* const* pairs, int64_t count,
                                          const tercet_write_colmap_options* options) {
  return guard("write_colmap_matches", [&] {
    options_of(options, kDefaults);
    std::vector<NamedMatches> list;
    for (Array& array : arrays_of("pairs", pairs, count)) {
      list.push_back({.name_a = string_at("names_a", names_a, list.size()),
                      .name_b = string_at("names_b", names_b, list.size()),
                      .pairs = std::move(array)});
    }
    write_colmap_matches(&required("path", path), list);
  });
}
