#include "tercet/c/print.h"

#include <cstdlib>
#include <cstring>
#include <new>

#include "api/boundary.hpp"
#include "io/print.hpp"

using namespace tercet::impl;

namespace {

constexpr tercet_to_string_options kDefaults{.struct_size = sizeof kDefaults,
                                             .precision = 8,
                                             .threshold = 1000,
                                             .edge_items = 3,
                                             .line_width = 75};

}  // namespace

tercet_status tercet_to_string_options_init(tercet_to_string_options* options, size_t size) {
  return init_options("to_string_options_init", options, size, kDefaults);
}

tercet_status tercet_to_string(const tercet_array* x, const tercet_to_string_options* options,
                               char** result) {
  return guard("to_string", [&] {
    char*& output = required("the output pointer", result);
    const tercet_to_string_options chosen = options_of(options, kDefaults);
    const std::string text = to_string(array_of("x", x), {.precision = chosen.precision,
                                                          .threshold = chosen.threshold,
                                                          .edge_items = chosen.edge_items,
                                                          .line_width = chosen.line_width});
    char* copy = strdup(text.c_str());
    if (copy == nullptr) throw std::bad_alloc();
    output = copy;
  });
}

void tercet_string_free(char* string) { std::free(string); }
