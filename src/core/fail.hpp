// Errors with formatted messages. Shapes print as 2x3x4, and dtypes by name.
#pragma once

#include <fmt/core.h>

#include <string>

#include "base/dims.hpp"
#include "base/dtype.hpp"
#include "base/error.hpp"

namespace tercet::impl {

inline const char* to_text(DType dtype) { return about(dtype).name; }
std::string to_text(const Dims& shape);

struct TextFormatter {
  static constexpr auto parse(fmt::format_parse_context& context) { return context.begin(); }

  template <class Value>
  auto format(const Value& value, fmt::format_context& context) const {
    return fmt::format_to(context.out(), "{}", to_text(value));
  }
};

[[noreturn]] void throw_formatted(Fault fault, fmt::string_view format, fmt::format_args arguments);

template <class... Arguments>
[[noreturn]] void fail(Fault fault, fmt::format_string<Arguments...> format,
                       Arguments&&... arguments) {
  throw_formatted(fault, format, fmt::make_format_args(arguments...));
}

}  // namespace tercet::impl

template <>
struct fmt::formatter<tercet::impl::DType> : tercet::impl::TextFormatter {};
template <>
struct fmt::formatter<tercet::impl::Dims> : tercet::impl::TextFormatter {};
