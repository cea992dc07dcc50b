#include "backend/opencl/interop.hpp"

#include <cstdint>
#include <string>

namespace tercet::impl::opencl {
namespace {

// Four complex128, the most that a kernel loads at once.
constexpr std::uintptr_t kWidestLoad = 64;

template <class Value, class Function, class Handle>
Value foreign_info(Function function, Handle handle, cl_uint name, const char* type) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): some answers are handles.
  if (function(handle, name, sizeof value, static_cast<void*>(&value), nullptr) != CL_SUCCESS) {
    throw Error(Fault::value, std::string("the handle is not a valid ") + type);
  }
  return value;
}

template <class Value>
Value buffer_info(cl_mem buffer, cl_mem_info name) {
  return foreign_info<Value>(clGetMemObjectInfo, buffer, name, "cl_mem");
}

template <class Value>
Value queue_info(cl_command_queue queue, cl_command_queue_info name) {
  return foreign_info<Value>(clGetCommandQueueInfo, queue, name, "cl_command_queue");
}

class QueueEvent final : public Marker {
 public:
  explicit QueueEvent(cl_event event) : event_(event, clReleaseEvent) {}

  // A failure is a status below CL_COMPLETE.
  bool is_reached() const noexcept override {
    cl_int status = CL_COMPLETE;
    clGetEventInfo(event_.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                   nullptr);
    return status <= CL_COMPLETE;
  }

 private:
  Owner<cl_event> event_;
};

}  // namespace

ForeignMemory inspect_buffer(cl_mem buffer, const Context& context) {
  if (buffer_info<cl_context>(buffer, CL_MEM_CONTEXT) != context.handle()) {
    throw Error(
        Fault::value,
        "the cl_mem belongs to another OpenCL context; make a device from one of its queues");
  }
  if (buffer_info<cl_mem_object_type>(buffer, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER) {
    throw Error(Fault::value, "the cl_mem is not a buffer");
  }
  const auto flags = buffer_info<cl_mem_flags>(buffer, CL_MEM_FLAGS);
  if ((flags & CL_MEM_WRITE_ONLY) != 0) throw Error(Fault::value, "the cl_mem is write-only");

  // A device may use such memory in place, and kernels cannot see where a buffer starts.
  const auto host = reinterpret_cast<std::uintptr_t>(buffer_info<void*>(buffer, CL_MEM_HOST_PTR));
  if ((flags & CL_MEM_USE_HOST_PTR) != 0 && host % kWidestLoad != 0) {
    throw Error(Fault::value, "the cl_mem uses host memory that is not aligned to " +
                                  std::to_string(kWidestLoad) + " bytes");
  }
  return {.bytes = static_cast<std::int64_t>(buffer_info<std::size_t>(buffer, CL_MEM_SIZE)),
          .is_read_only = (flags & CL_MEM_READ_ONLY) != 0};
}

QueueHome inspect_queue(cl_command_queue queue) {
  if (queue == nullptr) throw Error(Fault::value, "the queue is null");
  const auto properties = queue_info<cl_command_queue_properties>(queue, CL_QUEUE_PROPERTIES);
  if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    throw Error(Fault::value, "the queue runs out of order, but must be in-order");
  }
  return {queue_info<cl_context>(queue, CL_QUEUE_CONTEXT),
          queue_info<cl_device_id>(queue, CL_QUEUE_DEVICE)};
}

std::unique_ptr<Marker> mark_queue(cl_command_queue queue) {
  cl_event event = nullptr;
  check(clEnqueueMarkerWithWaitList(queue, 0, nullptr, &event), "marking a queue");
  auto marker = std::make_unique<QueueEvent>(event);
  check(clFlush(queue), "flushing a queue");
  return marker;
}

}  // namespace tercet::impl::opencl
