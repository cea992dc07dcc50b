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

std::atomic<Device*> chosen_default = nullptr;

Backend load_backend(int position) {
  Backend backend{.name = kBackendNames[position], .devices = {}, .problem = {}};
  try {
    for (auto& driver : position == 0 ? find_cpu_drivers() : load_module(backend.name)) {
      const auto index = static_cast<int>(backend.devices.size());
      backend.devices.push_back(new Device(backend.name, index, std::move(driver)));
    }
  } catch (const Error& error) {
    backend.devices.clear();
    backend.problem = error.what();
  }
  return backend;
}

Device& device_of(const Backend& backend, std::size_t index) {
  if (backend.devices.empty()) {
    fail(Fault::runtime, "the {} backend is not available: {}", backend.name, backend.problem);
  }
  if (index >= backend.devices.size()) {
    fail(Fault::value, "there is no {}:{}; the last {} device is {}", backend.name, index,
         backend.name, backend.devices.back()->id());
  }
  return *backend.devices[index];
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
    const std::vector<Device*>& more = backend_at(position).devices;
    devices.insert(devices.end(), more.begin(), more.end());
  }
  return devices;
}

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
