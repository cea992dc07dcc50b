// Fitting into a host program: its memory, its streams and its allocator.
//
// Memory that another library can change is external. A write to any array that shows it happens in
// place and shows in all of them, and an elementwise function that reads it starts at once. Only
// views, ascontiguousarray and to_device give a result that still shows it.
//
// Native memory is a pointer, or on OpenCL a cl_mem. A native stream is a cudaStream_t, a
// cl_command_queue, or on the CPU null.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "tercet/array.hpp"
#include "tercet/c/interop.h"

namespace tercet {

struct PointerOptions {
  Device device = "cpu";

  /// In elements, and possibly zero or negative. Row-major if they are not given.
  std::optional<Shape> strides = std::nullopt;

  /// From the memory to the element whose indices are all 0.
  std::size_t byte_offset = 0;

  /// If true, a write is an error.
  bool read_only = false;

  /// Runs once, when no array shows the memory and no stream uses it: when the last array goes, or
  /// else at the end of a later call on any thread, and by synchronize. It must not throw.
  std::function<void()> deleter = nullptr;
};

/// An array that shows native memory, without a copy. Work that fills the memory must be done, or
/// ordered before the current stream. If this throws, the deleter has run.
inline Array from_pointer(void* memory, const Shape& shape, DType dtype,
                          PointerOptions options = {}) {
  using Deleter = std::function<void()>;
  tercet_pointer_options raw = detail::defaults(tercet_pointer_options_init);
  raw.device = options.device.handle();
  raw.strides = options.strides ? options.strides->data() : nullptr;
  raw.byte_offset = options.byte_offset;
  raw.read_only = options.read_only;
  try {
    if (options.strides && options.strides->size() != shape.size()) {
      throw Error(ErrorKind::value, "from_pointer: the shape has " + std::to_string(shape.size()) +
                                        " dimensions, but strides has " +
                                        std::to_string(options.strides->size()));
    }
    if (options.deleter) {
      raw.context = new Deleter(std::move(options.deleter));
      raw.deleter = [](void* context) noexcept {
        const std::unique_ptr<Deleter> deleter(static_cast<Deleter*>(context));
        (*deleter)();
      };
    }
  } catch (...) {
    if (options.deleter) options.deleter();
    throw;
  }
  return detail::make_array(tercet_from_pointer, memory, shape.data(), detail::length(shape),
                            static_cast<tercet_dtype>(dtype), &raw);
}

/// The same with the pointer's dtype. A pointer to const gives a read-only array.
template <class T>
  requires Element<std::remove_const_t<T>>
Array from_pointer(T* elements, const Shape& shape, PointerOptions options = {}) {
  using Value = std::remove_const_t<T>;
  options.read_only |= std::is_const_v<T>;
  return from_pointer(const_cast<Value*>(elements), shape, dtype_of<Value>, std::move(options));
}

struct NativeHandle {
  void* memory = nullptr;
  std::size_t byte_offset = 0;  ///< To the element whose indices are all 0; 0 for a pointer.
};

struct NativeHandleOptions {
  /// A promise not to write. Then nothing is copied or becomes external.
  bool read_only = false;
};

/// The native memory of x, ready for work on the current stream and valid while an array shows it.
/// It becomes external. If other arrays share it and must keep their values, x first moves to a
/// row-major copy, so ask for its strides afterwards.
inline NativeHandle native_handle(Array& x, const NativeHandleOptions& options = {}) {
  NativeHandle handle;
  detail::check(tercet_native_handle(detail::address_of(x), options.read_only, &handle.memory,
                                     &handle.byte_offset));
  return handle;
}

/// Whether another library can change the memory.
inline bool is_external(const Array& x) { return detail::ask(tercet_is_external, x.handle()); }

/// Whether a write to x is an error.
inline bool is_read_only(const Array& x) { return detail::ask(tercet_is_read_only, x.handle()); }

/// The native stream that does the work, valid as long as the stream.
inline void* native_stream(const Stream& stream) {
  void* native = nullptr;
  detail::check(tercet_native_stream(stream.handle(), &native));
  return native;
}

/// A stream whose work goes to the caller's own: a CUDA stream of the device, or an in-order OpenCL
/// queue of its context. The caller may destroy its own once the result and its copies are gone.
inline Stream stream_from_native(void* native, Device device) {
  tercet_stream* handle = nullptr;
  detail::check(tercet_stream_from_native(native, device.handle(), &handle));
  return Stream(handle);
}

/// A further OpenCL device, in the context of the caller's in-order queue, which is its default
/// stream. Tercet retains both for ever. The same queue gives the same device.
inline Device device_from_opencl_queue(void* queue) {
  const tercet_device* handle = nullptr;
  detail::check(tercet_device_from_opencl_queue(queue, &handle));
  return Device(handle);
}

/// A source of native memory. Any thread may call it, with a native stream.
class Allocator {
 public:
  virtual ~Allocator() = default;

  /// Memory that work queued on the stream from now on may use. Null, or an exception, means that
  /// there is none. A pointer must be aligned to 64 bytes on the CPU, and to 256 on CUDA.
  virtual void* allocate(std::size_t bytes, void* stream) = 0;

  /// Only work already queued on the stream may still use the memory. If there is such work, the
  /// stream is the one that the memory was allocated for.
  virtual void deallocate(void* memory, std::size_t bytes, void* stream) noexcept = 0;
};

namespace detail {

inline tercet_allocator to_c(Allocator* allocator) {
  tercet_allocator raw = defaults(tercet_allocator_init);
  raw.allocate = [](void* self, std::size_t bytes, void* stream) noexcept -> void* {
    try {
      return static_cast<Allocator*>(self)->allocate(bytes, stream);
    } catch (...) {
      return nullptr;
    }
  };
  raw.deallocate = [](void* self, void* memory, std::size_t bytes, void* stream) noexcept {
    static_cast<Allocator*>(self)->deallocate(memory, bytes, stream);
  };
  raw.context = allocator;
  return raw;
}

}  // namespace detail

/// New arrays on the device get their memory from the allocator, and Tercet caches none of it. Null
/// brings Tercet's own back. An allocator must last until all its memory has returned.
inline void set_allocator(Device device, Allocator* allocator) {
  const tercet_allocator raw = detail::to_c(allocator);
  detail::check(tercet_set_allocator(device.handle(), allocator != nullptr ? &raw : nullptr));
}

/// While it lives, the calling thread's work on the device goes to the native stream, and its new
/// arrays and scratch there come from the allocator. Other threads notice nothing. It neither waits
/// nor queues anything, unless an array that was used in the scope outlives it.
class NativeScope {
 public:
  [[nodiscard]] NativeScope(void* native_stream, Allocator& allocator, Device device) {
    const tercet_allocator raw = detail::to_c(&allocator);
    detail::check(tercet_native_scope_begin(native_stream, &raw, device.handle()));
  }
  NativeScope(const NativeScope&) = delete;
  NativeScope& operator=(const NativeScope&) = delete;
  ~NativeScope() { tercet_native_scope_end(); }
};

}  // namespace tercet
