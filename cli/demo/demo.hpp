// `tercet demo`: four ops and a panorama, timed on every device and compared with the CPU.
#pragma once

#include <optional>
#include <string>

#include "status.hpp"
#include "tercet/device.hpp"

namespace tercet::cli {

struct DemoOptions {
  std::string photo;         // Empty for the one that Tercet ships.
  std::string second_photo;  // Empty for another view of the first.
  std::string out = "tercet-demo";
  std::optional<Device> device;  // Empty for all.
};

Status run_demo(const DemoOptions& options);

}  // namespace tercet::cli
