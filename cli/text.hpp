// File names and drivers' messages can hold any bytes. These keep them plain text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tercet::cli {

// Spells out control codes and bytes that are not UTF-8, as in \x1b.
std::string printable(std::string_view text);

// With its quotes. A byte that is not UTF-8 becomes U+FFFD, since JSON cannot hold it.
std::string json_string(std::string_view text);

// For a value of the outermost object, with an item a line.
std::string json_list(const std::vector<std::string>& items);

// "1 photo" or "2 photos". `plural` is for a noun that does not just take an s.
std::string counted(std::int64_t count, std::string_view noun, std::string_view plural = "");

// One line on standard error, after whatever has been printed so far.
void print_error(std::string_view message);

}  // namespace tercet::cli
