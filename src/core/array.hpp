#pragma once

#include <cstdint>
#include <memory>
#include <mutex>

#include "core/device.hpp"
#include "core/layout.hpp"

namespace tercet::impl {

// A piece of one device's memory, shared by the arrays that show it.
class Storage {
 public:
  Storage(Device& device, std::int64_t bytes);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  Device& device() const { return device_; }

  // The memory, once the stream has been ordered after the uses that it would race with.
  void* for_reading(const std::shared_ptr<Stream>& stream);
  void* for_writing(const std::shared_ptr<Stream>& stream);

 private:
  Device& device_;
  std::mutex history_mutex_;
  Block block_;
};

// Kernels reach an array's memory only through Call::read and Call::write.
class Array {
 public:
  // Row-major, with values that are not set.
  Array(const Dims& shape, DType dtype, Device& device);

  const Layout& layout() const { return layout_; }
  const Dims& shape() const { return layout_.shape; }
  int rank() const { return shape().rank(); }
  std::int64_t size() const { return shape().product(); }
  std::int64_t bytes() const { return size() * size_of(dtype_); }
  bool is_empty() const { return size() == 0; }
  DType dtype() const { return dtype_; }
  Device& device() const { return storage_->device(); }

  bool shares_storage() const { return storage_.use_count() > 1; }

  // Another view of the same memory.
  Array with_layout(const Layout& layout) const;

 private:
  friend class Call;

  Layout layout_;
  DType dtype_;
  std::shared_ptr<Storage> storage_;
};

}  // namespace tercet::impl
