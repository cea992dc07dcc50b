#pragma once

#include <cstdint>
#include <string>

#include "base/dims.hpp"

namespace tercet::impl {

// "()", "(3,)" or "(2, 3)".
inline std::string python_tuple(const Dims& values) {
  std::string text = "(";
  for (const std::int64_t value : values) {
    text.append(text.size() > 1 ? ", " : "").append(std::to_string(value));
  }
  return text.append(values.rank() == 1 ? ",)" : ")");
}

}  // namespace tercet::impl
