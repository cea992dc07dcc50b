#include "devices.hpp"

#include <fmt/format.h>

#include <string>
#include <vector>

#include "text.hpp"

namespace tercet::cli {
namespace {

struct Inventory {
  std::vector<Device> devices;
  std::vector<BackendInfo> missing;
};

Inventory take_inventory(const std::optional<Device>& only) {
  if (only) return {.devices = {*only}, .missing = {}};
  Inventory inventory{.devices = devices(), .missing = backends()};
  std::erase_if(inventory.missing, [](const BackendInfo& found) { return found.problem.empty(); });
  return inventory;
}

void print_table(const Inventory& inventory) {
  constexpr double kGibibyte = 1 << 30;
  for (const Device& device : inventory.devices) {
    fmt::print("{:<10}{}, {:.1f} GiB{}\n", device.id(), printable(device.name()),
               static_cast<double>(device.total_memory()) / kGibibyte,
               device.has_float64() ? "" : ", no float64");
  }
  for (const BackendInfo& backend : inventory.missing) {
    fmt::print("{:<10}not available: {}\n", backend.name, printable(backend.problem));
  }
}

void print_json(const Inventory& inventory) {
  std::vector<std::string> present;
  present.reserve(inventory.devices.size());
  for (const Device& device : inventory.devices) {
    present.push_back(
        fmt::format(R"({{"id": {}, "backend": {}, "index": {}, "name": {}, "total_memory": {}, )"
                    R"("has_float64": {}}})",
                    json_string(device.id()), json_string(device.backend()), device.index(),
                    json_string(device.name()), device.total_memory(), device.has_float64()));
  }
  std::vector<std::string> missing;
  missing.reserve(inventory.missing.size());
  for (const BackendInfo& backend : inventory.missing) {
    missing.push_back(fmt::format(R"({{"backend": {}, "problem": {}}})", json_string(backend.name),
                                  json_string(backend.problem)));
  }
  fmt::print("{{\n  \"devices\": {},\n  \"missing\": {}\n}}\n", json_list(present),
             json_list(missing));
}

}  // namespace

Status list_devices(const DevicesOptions& options) {
  const Inventory inventory = take_inventory(options.device);
  if (options.json) {
    print_json(inventory);
  } else {
    print_table(inventory);
  }
  // Throws if TERCET_DEVICE is wrong. It comes last, since the list shows what would be right.
  default_device();
  return Status::done;
}

}  // namespace tercet::cli
