// Backends, devices, streams and device memory.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tercet/base.hpp"
#include "tercet/c/device.h"

namespace tercet {

/// A place where arrays live and ops run. It lasts as long as the process.
class Device {
 public:
  /// The default device, as it is now.
  Device() { detail::check(tercet_default_device(&handle_)); }

  /// "cpu", "cuda", "opencl:1" and the like, or "auto" for the best device.
  Device(const char* id) { detail::check(tercet_device_find(id, &handle_)); }
  Device(const std::string& id) : Device(id.c_str()) {}

  explicit Device(const tercet_device* handle) noexcept : handle_(handle) {}

  /// "cpu", "cuda:0", "opencl:1".
  std::string id() const { return info().id; }
  std::string_view backend() const { return info().backend; }
  int index() const { return info().index; }
  std::string_view name() const { return info().name; }
  std::int64_t total_memory() const { return info().total_memory; }
  bool has_float64() const { return info().has_float64 != 0; }
  bool is_gpu() const { return info().is_gpu != 0; }

  const tercet_device* handle() const noexcept { return handle_; }

  friend bool operator==(const Device&, const Device&) = default;

 private:
  tercet_device_info info() const { return detail::query(tercet_device_get_info, handle_); }

  const tercet_device* handle_ = nullptr;
};

struct BackendInfo {
  std::string_view name;
  std::string_view problem;  ///< Why it has no device; empty if it has one.
};

/// Every backend that Tercet knows, whether or not it works on this machine.
inline std::vector<BackendInfo> backends() {
  std::int32_t count = 0;
  detail::check(tercet_backend_count(&count));
  std::vector<BackendInfo> found;
  for (std::int32_t position = 0; position < count; ++position) {
    const tercet_backend_info info = detail::query(tercet_backend_get_info, position);
    found.push_back({info.name, info.problem != nullptr ? info.problem : ""});
  }
  return found;
}

/// The devices of all backends, the CPU first.
inline std::vector<Device> devices() {
  std::int32_t count = 0;
  detail::check(tercet_device_count(&count));
  std::vector<Device> found;
  for (std::int32_t position = 0; position < count; ++position) {
    const tercet_device* handle = nullptr;
    detail::check(tercet_device_at(position, &handle));
    found.emplace_back(handle);
  }
  return found;
}

/// Where new arrays go, for the whole process: at first TERCET_DEVICE, else the CPU.
inline Device default_device() { return {}; }

inline void set_default_device(Device device) {
  detail::check(tercet_set_default_device(device.handle()));
}

/// Waits for the work on every stream of the device.
inline void synchronize(Device device = {}) { detail::check(tercet_synchronize(device.handle())); }

/// In bytes.
struct MemoryInfo {
  std::int64_t in_use;  ///< Held by live arrays.
  std::int64_t cached;  ///< Kept for reuse.
  std::int64_t peak;    ///< The highest in_use so far.
};

inline MemoryInfo memory_info(Device device = {}) {
  const tercet_memory_usage usage = detail::query(tercet_memory_info, device.handle());
  return {usage.in_use, usage.cached, usage.peak};
}

/// Hands the cached memory back to the system.
inline void empty_cache(Device device = {}) { detail::check(tercet_empty_cache(device.handle())); }

/// An ordered queue of work on one device. Copies refer to the same queue.
class Stream {
 public:
  /// Makes a new stream.
  explicit Stream(Device device = {}) {
    detail::check(tercet_stream_create(device.handle(), reference_.address()));
  }

  /// Takes over one reference.
  explicit Stream(tercet_stream* adopted) noexcept : reference_(adopted) {}

  Device device() const {
    const tercet_device* device = nullptr;
    detail::check(tercet_stream_device(handle(), &device));
    return Device(device);
  }

  void synchronize() const { detail::check(tercet_stream_synchronize(handle())); }

  tercet_stream* handle() const noexcept { return reference_.get(); }

 private:
  detail::Reference<tercet_stream, tercet_stream_retain, tercet_stream_release> reference_;
};

/// The stream that the calling thread's work on the device goes to.
inline Stream current_stream(Device device = {}) {
  tercet_stream* handle = nullptr;
  detail::check(tercet_current_stream(device.handle(), &handle));
  return Stream(handle);
}

/// Makes a stream the calling thread's current one on its device, until the scope ends.
class StreamScope {
 public:
  [[nodiscard]] explicit StreamScope(const Stream& stream)
      : previous_(current_stream(stream.device())) {
    detail::check(tercet_set_current_stream(stream.handle()));
  }
  StreamScope(const StreamScope&) = delete;
  StreamScope& operator=(const StreamScope&) = delete;
  ~StreamScope() { tercet_set_current_stream(previous_.handle()); }

 private:
  Stream previous_;
};

}  // namespace tercet
