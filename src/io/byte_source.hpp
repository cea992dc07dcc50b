#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "backend/launch.hpp"

namespace tercet::impl {

// Bytes that are read once, from first to last.
class ByteSource : Interface {
 public:
  virtual ~ByteSource() = default;

  // How many there should be in all. A damaged file may end sooner.
  virtual std::int64_t size() const = 0;

  // Fills the start of a buffer that is not empty, and returns how much. Zero is the end.
  virtual std::size_t read_some(std::span<std::byte> buffer) = 0;
};

}  // namespace tercet::impl
