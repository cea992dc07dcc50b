// The command line that the benchmarks share: [--device DEVICE]... [PATH].
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "tercet/device.hpp"

namespace tercet::bench {

struct Arguments {
  std::vector<Device> devices;  // All, if none is named.
  std::optional<std::filesystem::path> path;
};

// Nothing if the line has another form. Throws if a device is missing.
std::optional<Arguments> parse_arguments(int argc, char** argv);

}  // namespace tercet::bench
