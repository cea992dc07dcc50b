#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/memory_pool.hpp"

namespace tercet::impl {

// A host program's source of memory, which takes the place of a device's pool. It is ordered by
// streams: memory is good for the stream that it was asked for, and may go back while that is busy.
struct Allocator {
  void* (*allocate)(void* context, std::size_t bytes, void* stream);
  void (*deallocate)(void* context, void* memory, std::size_t bytes, void* stream);
  void* context;

  // The pool only counts the bytes.
  Block take(std::int64_t bytes, const std::shared_ptr<Stream>& stream, MemoryPool& pool) const;
};

}  // namespace tercet::impl
