// What every kernel is handed: views of its arrays, a queue to run on, and scratch memory.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/dims.hpp"
#include "base/dtype.hpp"

namespace tercet::impl {

// The bytes of one element of any dtype, filled up with zeros.
using ElementBytes = std::array<std::uint64_t, 2>;

// A base for types that are used only through references.
class Interface {
 public:
  Interface() = default;
  Interface(const Interface&) = delete;
  Interface& operator=(const Interface&) = delete;

 protected:
  ~Interface() = default;
};

// Row-major and dense, unless the kernel that takes it says otherwise.
struct View {
  void* memory;         // From Driver::allocate: a pointer, or a handle such as a cl_mem.
  std::int64_t offset;  // In elements, as are the strides.
  DType dtype;
  Dims shape;
  Dims strides;

  std::int64_t size() const { return shape.product(); }
  std::int64_t bytes() const { return size() * size_of(dtype); }
  std::int64_t byte_offset() const { return offset * size_of(dtype); }

  // For backends whose memory is a pointer.
  template <class T>
  T* data() const {
    return reinterpret_cast<T*>(static_cast<std::byte*>(memory) + byte_offset());
  }
};

// Runs work in order. Any thread may use it, and destroying it waits for its work.
class Queue : Interface {
 public:
  virtual ~Queue() = default;

  // Both are done with the host's memory when they return.
  virtual void upload(const void* host, const View& target) = 0;
  virtual void download(const View& source, void* host) = 0;

  virtual void fill_zero(const View& target) = 0;

  // Later work on this queue starts after all that the other holds now.
  virtual void wait_for(Queue& other) = 0;

  virtual void synchronize() = 0;
};

class Launch : Interface {
 public:
  virtual Queue& queue() const = 0;

  // Uninitialised device memory that lasts until the op's work is done.
  virtual View scratch(const Dims& shape, DType dtype) = 0;

 protected:
  ~Launch() = default;
};

}  // namespace tercet::impl
