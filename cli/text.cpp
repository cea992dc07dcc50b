#include "text.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <optional>

namespace tercet::cli {
namespace {

struct Character {
  std::string_view bytes;
  std::optional<std::uint32_t> code;  // Empty for a single byte that is not UTF-8.
};

Character first_character(std::string_view text) {
  const Character stray{.bytes = text.substr(0, 1), .code = std::nullopt};
  const auto lead = static_cast<unsigned char>(text.front());
  const std::size_t length = std::countl_one(lead);
  if (length == 0) return {.bytes = stray.bytes, .code = lead};
  if (length == 1 || length > 4 || length > text.size()) return stray;

  std::uint32_t code = lead & (0x7fU >> length);
  for (const unsigned char byte : text.substr(1, length - 1)) {
    if (std::countl_one(byte) != 1) return stray;
    code = (code << 6) | (byte & 0x3fU);
  }
  constexpr std::array<std::uint32_t, 5> kLowestOfLength{0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  if (code < kLowestOfLength[length] || code > 0x10ffff || is_surrogate) return stray;
  return {.bytes = text.substr(0, length), .code = code};
}

bool is_control(std::uint32_t code) { return code < 0x20 || (code >= 0x7f && code < 0xa0); }

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const Character next = first_character(text);
    text.remove_prefix(next.bytes.size());
    if (next.code && !is_control(*next.code)) {
      result += next.bytes;
    } else {
      for (const unsigned char byte : next.bytes) result += fmt::format("\\x{:02x}", byte);
    }
  }
  return result;
}

std::string json_string(std::string_view text) {
  std::string result = "\"";
  while (!text.empty()) {
    const Character next = first_character(text);
    text.remove_prefix(next.bytes.size());
    if (!next.code || is_control(*next.code)) {
      result += fmt::format("\\u{:04x}", next.code.value_or(0xfffd));
    } else {
      if (next.bytes == "\"" || next.bytes == "\\") result += '\\';
      result += next.bytes;
    }
  }
  return result + '"';
}

std::string json_list(const std::vector<std::string>& items) {
  return items.empty() ? "[]" : fmt::format("[\n    {}\n  ]", fmt::join(items, ",\n    "));
}

std::string counted(std::int64_t count, std::string_view noun, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", noun);
  return plural.empty() ? fmt::format("{} {}s", count, noun) : fmt::format("{} {}", count, plural);
}

void print_error(std::string_view message) {
  std::fflush(stdout);
  // Not fmt::print, which throws if standard error is closed.
  std::fprintf(stderr, "tercet: %s\n", printable(message).c_str());
}

}  // namespace tercet::cli
