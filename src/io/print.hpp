// Arrays as text for people, in the manner of NumPy's repr.
#pragma once

#include <cstdint>
#include <string>

#include "core/array.hpp"

namespace tercet::impl {

struct PrintOptions {
  std::int64_t precision;
  std::int64_t threshold;
  std::int64_t edge_items;
  std::int64_t line_width;
};

std::string to_string(const Array& x, const PrintOptions& options);

}  // namespace tercet::impl
