// Errors with formatted messages. Shapes print as 2x3x4, and dtypes by name.
#pragma once

#include <fmt/format.h>

#include <string>
#include <utility>

#include "base/dims.hpp"
#include "base/dtype.hpp"
#include "base/error.hpp"

template <>
struct fmt::formatter<tercet::impl::DType> : fmt::formatter<fmt::string_view> {
  auto format(tercet::impl::DType dtype, fmt::format_context& context) const {
    return fmt::formatter<fmt::string_view>::format(about(dtype).name, context);
  }
};

template <>
struct fmt::formatter<tercet::impl::Dims> : fmt::formatter<fmt::string_view> {
  auto format(const tercet::impl::Dims& shape, fmt::format_context& context) const {
    std::string text;
    for (const std::int64_t extent : shape) {
      text += (text.empty() ? "" : "x") + std::to_string(extent);
    }
    return fmt::formatter<fmt::string_view>::format(text.empty() ? "0-d" : text, context);
  }
};

namespace tercet::impl {

template <class... Arguments>
[[noreturn]] void fail(Fault fault, fmt::format_string<Arguments...> format,
                       Arguments&&... arguments) {
  throw Error(fault, fmt::format(format, std::forward<Arguments>(arguments)...));
}

}  // namespace tercet::impl
