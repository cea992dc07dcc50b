// Names of devices.
#include "harness.hpp"

using namespace tercet;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string name(data, data + size);
  try {
    const Device device(name.c_str());
    fuzz::require(Device(device.id()) == device, "a device's id names another");
  } catch (const Error& error) {
    const bool is_missing =
        std::string_view(error.what()).find("is not available") != std::string_view::npos;
    fuzz::require(error.kind() != ErrorKind::runtime || is_missing, error.what());
  }
  return 0;
}
