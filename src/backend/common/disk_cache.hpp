// Compiled kernels, kept from one process to the next.
//
// A file holds a checksum, the whole key and the binary, and appears by a rename. One that is cut
// short, damaged or another key's counts as missing, and a folder that cannot be written as empty.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tercet::impl {

// The key names all that the binary depends on: source, options, device and driver.
std::optional<std::string> load_binary(std::string_view key);
void store_binary(std::string_view key, std::string_view binary);

// The first is false if the user has turned the cache off; the second, unless they named a folder.
bool keeps_binaries();
bool has_chosen_folder();

}  // namespace tercet::impl
