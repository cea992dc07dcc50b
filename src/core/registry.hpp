// The backends and their devices. A backend is loaded when it is first asked for.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/device.hpp"

namespace tercet::impl {

struct Backend {
  const char* name;
  std::vector<Device*> devices;
  std::string problem;  // Why there is no device.
};

int backend_count();
const Backend& backend_at(int position);

// Both include the devices that were made from queues.
std::vector<Device*> all_devices();
std::vector<Device*> opencl_devices();

Device& host_device();

// Takes "cpu", "cuda", "opencl:1" and the like, or "auto".
Device& find_device(std::string_view id);

// A further OpenCL device, numbered after the others, unless one has this default queue already.
Device& device_for_opencl_queue(void* queue);

Device& default_device();
void set_default_device(Device& device);

}  // namespace tercet::impl
