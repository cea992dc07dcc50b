// Between arrays and a backend's own kind of memory: a pointer, or a handle such as a cl_mem.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "core/array.hpp"

namespace tercet::impl {

struct NativeHandle {
  void* memory;
  std::size_t byte_offset;  // To the element whose indices are all 0.
};

struct ForeignArray {
  NativeHandle handle;
  Dims shape;
  std::optional<Dims> strides;
  DType dtype;
  Exposure exposure;
  std::shared_ptr<void> owner;  // May be null. Dropped once no array or stream uses the memory.
};

// Its values must be ready for the current stream.
Array adopt(ForeignArray foreign, Device& device);

enum class Use : std::uint8_t { read, write };

// Orders the stream after the uses that it would race with. A pointer gets no byte offset.
NativeHandle native_handle(const Array& x, const std::shared_ptr<Stream>& stream, Use use);

// The copy that must take the place of x before another library may write to it, if there has to be
// one. Other arrays, and pending ones that read x, then keep the old memory to themselves.
std::optional<Array> unshared(const Array& x, bool is_only_reference);

// Makes external an array that needs no such copy.
void expose(const Array& x);

}  // namespace tercet::impl
