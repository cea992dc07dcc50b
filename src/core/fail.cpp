#include "core/fail.hpp"

namespace tercet::impl {

std::string to_text(const Dims& shape) {
  if (shape.rank() == 0) return "0-d";
  std::string text = std::to_string(shape[0]);
  for (int axis = 1; axis < shape.rank(); ++axis) text += fmt::format("x{}", shape[axis]);
  return text;
}

void throw_formatted(Fault fault, fmt::string_view format, fmt::format_args arguments) {
  throw Error(fault, fmt::vformat(format, arguments));
}

}  // namespace tercet::impl
