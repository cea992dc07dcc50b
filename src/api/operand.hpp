// Handles that may be wrapped scalars.
#pragma once

#include "api/boundary.hpp"
#include "ops/elementwise.hpp"

namespace tercet::impl {

inline Operand operand_of(const char* name, const tercet_array* handle) {
  const tercet_array& given = required(name, handle);
  return given.scalar ? Operand(*given.scalar) : Operand(given.value);
}

// Whether the caller alone can see a change to what the handle shows.
inline bool is_writable(const tercet_array& handle) {
  return handle.references == 1 && !handle.scalar;
}

}  // namespace tercet::impl
