#pragma once

#include <cstdint>

namespace tercet::cli {

// The command's exit status.
enum class Status : std::uint8_t { done = 0, failed = 1, bad_usage = 2 };

}  // namespace tercet::cli
