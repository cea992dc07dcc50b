// Looking into a host program's buffers and queues.
#pragma once

#include <memory>

#include "backend/interop.hpp"
#include "backend/opencl/runtime.hpp"

namespace tercet::impl::opencl {

struct QueueHome {
  cl_context context;
  cl_device_id device;
};

// Both throw a value fault for what Tercet's kernels could not work with.
ForeignMemory inspect_buffer(cl_mem buffer, const Context& context);
QueueHome inspect_queue(cl_command_queue queue);

std::unique_ptr<Marker> mark_queue(cl_command_queue queue);

}  // namespace tercet::impl::opencl
