// A thread's stay on a host program's stream and allocator.
#pragma once

#include "core/allocator.hpp"
#include "core/device.hpp"

namespace tercet::impl {

void begin_native_scope(Device& device, void* native_stream, const Allocator& allocator);
void end_native_scope();

// That of the calling thread's innermost scope on the device, or null.
const Allocator* scoped_allocator(const Device& device);

}  // namespace tercet::impl
