#include "arguments.hpp"

#include <string>
#include <string_view>

namespace tercet::bench {

std::optional<Arguments> parse_arguments(int argc, char** argv) {
  constexpr std::string_view kJoined = "--device=";
  Arguments arguments;
  for (int at = 1; at < argc; ++at) {
    const std::string word = argv[at];
    if (word == "--device" && at + 1 < argc) {
      arguments.devices.emplace_back(argv[++at]);
    } else if (word.starts_with(kJoined)) {
      arguments.devices.emplace_back(word.substr(kJoined.size()));
    } else if (word.starts_with('-') || arguments.path) {
      return std::nullopt;
    } else {
      arguments.path = word;
    }
  }
  if (arguments.devices.empty()) arguments.devices = devices();
  return arguments;
}

}  // namespace tercet::bench
