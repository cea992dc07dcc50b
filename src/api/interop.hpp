#pragma once

#include <optional>
#include <utility>

#include "api/operand.hpp"
#include "ops/interop.hpp"

namespace tercet::impl {

// Replaces the reference, if it must, by one whose memory may become external.
inline void unshare(tercet_array*& handle) {
  if (std::optional<Array> copy = unshared(handle->value, is_writable(*handle))) {
    release(std::exchange(handle, new tercet_array(*std::move(copy))));
  }
}

}  // namespace tercet::impl
