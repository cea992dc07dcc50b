// `tercet devices`: what can run, and why the rest cannot.
#pragma once

#include <optional>

#include "status.hpp"
#include "tercet/device.hpp"

namespace tercet::cli {

struct DevicesOptions {
  std::optional<Device> device;  // Empty for all.
  bool json = false;
};

Status list_devices(const DevicesOptions& options);

}  // namespace tercet::cli
