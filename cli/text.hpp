// File names and drivers' messages can hold any bytes. These keep them plain text.
#pragma once

#include <string>
#include <string_view>

namespace tercet::cli {

// Spells out control codes and bytes that are not UTF-8, as in \x1b.
std::string printable(std::string_view text);

// With its quotes. A byte that is not UTF-8 becomes U+FFFD, since JSON cannot hold it.
std::string json_string(std::string_view text);

// One line on standard error, after whatever has been printed so far.
void print_error(std::string_view message);

}  // namespace tercet::cli
