#include "core/registry.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <utility>

#include "core/fail.hpp"
#include "core/module.hpp"

namespace tercet::impl {
namespace {

// The host comes first; "auto" takes the first GPU of the others.
constexpr std::array kBackendNames{"cpu", "cuda", "opencl"};

constexpr int kOpenclPosition = 2;

struct QueueDevices {
  std::mutex mutex;
  std::vector<Device*> devices;
};

std::atomic<Device*> chosen_default = nullptr;

// Nothing may fail once the host is made, since a second one would add its fork handlers again.
Backend load_backend(int position) {
  Backend backend{.name = kBackendNames[position], .devices = {}, .problem = {}};
  try {
    Drivers drivers = position == 0 ? find_cpu_drivers() : load_module(backend.name);
    backend.devices.reserve(drivers.size());
    for (auto& driver : drivers) {
      const auto index = static_cast<int>(backend.devices.size());
      backend.devices.push_back(new Device(backend.name, index, std::move(driver)));
    }
  } catch (const Error& error) {
    backend.devices.clear();
    backend.problem = error.what();
  }
  return backend;
}

std::vector<Device*> devices_of(const Backend& backend) {
  std::vector<Device*> devices = backend.devices;
  if (backend.name == kBackendNames[kOpenclPosition]) {
    auto& made = instance<QueueDevices>();
    const std::scoped_lock lock(made.mutex);
    devices.insert(devices.end(), made.devices.begin(), made.devices.end());
  }
  return devices;
}

Device& device_of(const Backend& backend, std::size_t index) {
  if (index < backend.devices.size()) return *backend.devices[index];
  const std::vector<Device*> devices = devices_of(backend);
  if (devices.empty()) {
    fail(Fault::runtime, "the {} backend is not available: {}", backend.name, backend.problem);
  }
  if (index >= devices.size()) {
    fail(Fault::value, "there is no {}:{}; the last {} device is {}", backend.name, index,
         backend.name, devices.back()->id());
  }
  return *devices[index];
}

Device& best_device() {
  for (int position = 1; position < backend_count(); ++position) {
    for (Device* device : backend_at(position).devices) {
      if (device->hardware().is_gpu) return *device;
    }
  }
  return host_device();
}

Device& initial_default() {
  const char* id = std::getenv("TERCET_DEVICE");
  if (id == nullptr || *id == '\0') return host_device();
  try {
    return find_device(id);
  } catch (const Error& error) {
    fail(error.fault(), "TERCET_DEVICE is '{}', but {}", id, error.what());
  }
}

}  // namespace

int backend_count() { return kBackendNames.size(); }

const Backend& backend_at(int position) {
  if (position < 0 || position >= backend_count()) {
    fail(Fault::index, "position {} is out of range for {} backends", position, backend_count());
  }
  // Plain pointers: nothing here is destroyed at exit.
  static std::array<std::once_flag, kBackendNames.size()> loaded;
  static std::array<const Backend*, kBackendNames.size()> backends;
  std::call_once(loaded[position],
                 [&] { backends[position] = new Backend(load_backend(position)); });
  return *backends[position];
}

std::vector<Device*> all_devices() {
  std::vector<Device*> devices;
  for (int position = 0; position < backend_count(); ++position) {
    const std::vector<Device*> more = devices_of(backend_at(position));
    devices.insert(devices.end(), more.begin(), more.end());
  }
  return devices;
}

std::vector<Device*> opencl_devices() { return devices_of(backend_at(kOpenclPosition)); }

Device& host_device() { return device_of(backend_at(0), 0); }

Device& find_device(std::string_view id) {
  if (id == "auto") return best_device();

  const std::size_t colon = id.find(':');
  const std::string_view digits = colon == std::string_view::npos ? "0" : id.substr(colon + 1);
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), index);
  const auto* name = std::ranges::find(kBackendNames, id.substr(0, colon));
  if (name == kBackendNames.end() || error != std::errc() || end != digits.data() + digits.size()) {
    fail(Fault::value,
         "'{}' is not a device; use cpu, cuda, opencl or auto, with an index if needed, as in "
         "opencl:1",
         id);
  }
  return device_of(backend_at(static_cast<int>(name - kBackendNames.begin())), index);
}

Device& device_for_opencl_queue(void* queue) {
  const Backend& backend = backend_at(kOpenclPosition);
  const Device& first = device_of(backend, 0);
  first.check_usable();
  auto& made = instance<QueueDevices>();
  const std::scoped_lock lock(made.mutex);
  for (Device* device : made.devices) {
    if (device->default_stream()->native() == queue) return *device;
  }
  const auto index = static_cast<int>(backend.devices.size() + made.devices.size());
  auto device = std::make_unique<Device>(backend.name, index, first.driver().driver_for(queue));
  device->borrow_default_stream(queue);
  made.devices.push_back(device.get());
  return *device.release();
}

Device& default_device() {
  Device* device = chosen_default.load();
  if (device == nullptr) {
    chosen_default.compare_exchange_strong(device, &initial_default());
    device = chosen_default.load();
  }
  return *device;
}

void set_default_device(Device& device) { chosen_default.store(&device); }

}  // namespace tercet::impl
