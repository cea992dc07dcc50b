// Arrays as text for people, in the manner of NumPy.
#pragma once

#include <cstdint>
#include <memory>
#include <ostream>
#include <string>

#include "tercet/array.hpp"
#include "tercet/c/print.h"

namespace tercet {

struct ToStringOptions {
  std::int64_t precision = 8;     ///< The most digits after the point.
  std::int64_t threshold = 1000;  ///< An array of more elements is summarised.
  std::int64_t edge_items = 3;    ///< How many positions a summary shows at each end of an axis.
  std::int64_t line_width = 75;
};

/// Waits for the array, and downloads only the elements that are shown.
inline std::string to_string(const Array& x, const ToStringOptions& options = {}) {
  tercet_to_string_options raw = detail::defaults(tercet_to_string_options_init);
  raw.precision = options.precision;
  raw.threshold = options.threshold;
  raw.edge_items = options.edge_items;
  raw.line_width = options.line_width;
  char* text = nullptr;
  detail::check(tercet_to_string(x.handle(), &raw, &text));
  const std::unique_ptr<char, void (*)(char*)> owner(text, tercet_string_free);
  return text;
}

/// Writes to_string(x), whatever the stream's precision and locale.
inline std::ostream& operator<<(std::ostream& out, const Array& x) { return out << to_string(x); }

}  // namespace tercet
