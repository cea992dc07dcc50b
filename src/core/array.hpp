#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "core/device.hpp"
#include "core/layout.hpp"

namespace tercet::impl {

class Array;

// How to compute values that nobody has needed yet.
class Recipe : Interface {
 public:
  virtual ~Recipe() = default;

  // A new array, whose storage holds the values in row-major order.
  virtual Array compute() const = 0;
};

// Whether another library can change memory behind Tercet's back, and whether Tercet may too.
enum class Exposure : std::uint8_t { none, writable, read_only };

// A piece of one device's memory, shared by the arrays that show it. While it has a recipe it is
// pending, and takes no memory.
class Storage {
 public:
  Storage(Device& device, std::int64_t bytes);
  Storage(Device& device, std::shared_ptr<const Recipe> recipe);
  Storage(Device& device, Block foreign, Exposure exposure, bool is_skewed);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  Device& device() const { return device_; }

  Exposure exposure() const { return exposure_; }

  // For good, and only while one array alone shows the storage.
  void expose() { exposure_ = Exposure::writable; }

  // Whether its elements, which are complex, lie half an element past where a layout puts them.
  bool is_skewed() const { return is_skewed_; }

  // Null unless it is pending.
  std::shared_ptr<const Recipe> recipe();

  // 0 while it is pending.
  std::int64_t bytes() const { return block_.bytes; }

  // No lock is held meanwhile, so threads that race each compute the same values.
  void evaluate();

  // Pending storage whose recipe reads this.
  void add_reader(const std::shared_ptr<Storage>& reader);
  void evaluate_readers();

  // Takes the memory of `computed`, unless another thread got there first.
  void settle(Storage& computed);

  // The memory, once the stream has been ordered after the uses that it would race with.
  void* for_reading(const std::shared_ptr<Stream>& stream);
  void* for_writing(const std::shared_ptr<Stream>& stream);

 private:
  Device& device_;
  std::atomic<bool> is_pending_ = false;
  Exposure exposure_ = Exposure::none;
  bool is_skewed_ = false;
  std::mutex mutex_;
  std::shared_ptr<const Recipe> recipe_;
  std::vector<std::weak_ptr<Storage>> readers_;
  Block block_;
};

// Kernels reach an array's memory only through Call::read and Call::write.
class Array {
 public:
  // Row-major, with values that are not set.
  Array(const Dims& shape, DType dtype, Device& device);

  // Row-major and pending.
  Array(const Dims& shape, DType dtype, Device& device, std::shared_ptr<const Recipe> recipe);

  Array(const Layout& layout, DType dtype, std::shared_ptr<Storage> storage);

  const Layout& layout() const { return layout_; }
  const Dims& shape() const { return layout_.shape; }
  int rank() const { return shape().rank(); }
  std::int64_t size() const { return shape().product(); }
  std::int64_t bytes() const { return size() * size_of(dtype_); }
  bool is_empty() const { return size() == 0; }
  DType dtype() const { return dtype_; }
  Device& device() const { return storage_->device(); }

  // For sharing memory with other libraries. Ops go through a Call.
  const std::shared_ptr<Storage>& storage() const { return storage_; }
  bool is_external() const { return storage_->exposure() != Exposure::none; }
  bool is_read_only() const { return storage_->exposure() == Exposure::read_only; }

  // Whether kernels cannot read it as it lies: they take complex numbers to be aligned to their
  // size, and bools to be 0 or 1.
  bool needs_staging() const {
    return is_external() && (dtype_ == DType::bool_ || storage_->is_skewed());
  }

  // How many arrays show this memory, those that pending arrays read included.
  std::int64_t sharers() const { return storage_.use_count(); }
  bool shares_storage_with(const Array& other) const { return storage_ == other.storage_; }

  // Null unless it is pending. It gives the whole storage, of which this may be a view.
  std::shared_ptr<const Recipe> recipe() const { return storage_->recipe(); }

  // Both end the wait: the first by the recipe, the second with what the recipe would have given.
  void evaluate() const { storage_->evaluate(); }
  void settle(const Array& computed) const { storage_->settle(*computed.storage_); }

  // Pending arrays that read this memory share it until they are computed.
  void add_reader(const Array& pending) const { storage_->add_reader(pending.storage_); }
  void evaluate_readers() const { storage_->evaluate_readers(); }

  // All that an array which is not pending keeps alive.
  std::int64_t bytes_held() const { return storage_->bytes(); }

  // Another view of the same memory.
  Array with_layout(const Layout& layout) const;

 private:
  friend class Call;
  friend class Storage;

  Layout layout_;
  DType dtype_;
  std::shared_ptr<Storage> storage_;
};

}  // namespace tercet::impl
