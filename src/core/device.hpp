#pragma once

#include <atomic>
#include <cstdint>
#include <forward_list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "backend/interop.hpp"
#include "core/allocator.hpp"
#include "core/memory_pool.hpp"
#include "core/stream.hpp"

namespace tercet::impl {

// A backend's driver, with the streams and memory that the core manages for it. Never destroyed,
// so that arrays may outlive main.
class Device {
 public:
  Device(const char* backend, int index, std::unique_ptr<Driver> driver);

  const char* backend() const { return backend_; }
  int index() const { return index_; }
  const std::string& id() const { return id_; }
  const Hardware& hardware() const { return hardware_; }
  const Kernels& kernels() const { return kernels_; }
  InteropDriver& driver() const { return static_cast<InteropDriver&>(*driver_); }

  // The host's memory can be used in place, and its work is done when a call returns.
  bool is_host() const { return is_host_; }

  // Drivers do not survive a fork: their threads stay behind.
  bool is_lost_to_fork() const;
  void check_usable() const;

  bool supports(DType dtype) const;
  void check_supports(DType dtype) const;

  const std::shared_ptr<Stream>& default_stream();
  std::shared_ptr<Stream> make_stream();
  std::shared_ptr<Stream> make_stream(std::unique_ptr<Queue> queue);
  void synchronize();

  // Before the device is first used. The native queue must last for ever.
  void borrow_default_stream(void* native);

  // Refuses more than the device has in all.
  void check_fits(std::int64_t bytes) const;

  Block allocate(std::int64_t bytes);
  void release(Block block) noexcept;
  void empty_cache();
  void set_allocator(const std::optional<Allocator>& allocator);
  MemoryUsage memory_usage() const { return pool_.usage(); }

 private:
  void prepare_host_for_forks();
  Block take(std::int64_t bytes, const std::shared_ptr<Stream>& stream);

  const char* backend_;
  int index_;
  bool is_host_;
  std::string id_;
  int forks_at_birth_;
  std::unique_ptr<Driver> driver_;
  Hardware hardware_;
  Kernels kernels_;
  MemoryPool pool_;
  std::atomic<const Allocator*> allocator_ = nullptr;
  std::forward_list<Allocator> allocators_;  // Another thread may still be using an earlier one.

  std::once_flag default_stream_made_;
  std::shared_ptr<Stream> default_stream_;
  std::mutex streams_mutex_;
  std::vector<std::weak_ptr<Stream>> streams_;
};

}  // namespace tercet::impl
