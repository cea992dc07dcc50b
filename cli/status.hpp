// How a command ends.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "tercet/base.hpp"
#include "text.hpp"

namespace tercet::cli {

enum class Status : std::uint8_t { done = 0, failed = 1, bad_usage = 2 };

// A mistake in the command line that the parser cannot see. Any other exception is a failure.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...));
}

// Runs a trial of some options on no data, so that the library is their one judge.
template <class Trial>
void check_usage(const Trial& trial) {
  try {
    trial();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::value) throw;
    throw UsageError(error.what());
  }
}

// Prints both lists. Only problems make a failure.
inline Status conclude(const std::vector<std::string>& notes,
                       const std::vector<std::string>& problems) {
  for (const std::string& note : notes) print_error("note: " + note);
  for (const std::string& problem : problems) print_error(problem);
  return problems.empty() ? Status::done : Status::failed;
}

}  // namespace tercet::cli
