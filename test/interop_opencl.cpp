// A host program with an OpenCL context of its own.
#include <CL/cl.h>

#include <array>
#include <cstdint>
#include <memory>
#include <type_traits>

#include "support/device_test.hpp"
#include "support/dlpack.hpp"
#include "support/foreign.hpp"

namespace tercet::test {
namespace {

template <class Handle>
using ClOwner = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

using Triple = std::array<std::int32_t, 3>;

template <class Value>
Value about_queue(void* queue, cl_command_queue_info name) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): the answers are handles.
  clGetCommandQueueInfo(static_cast<cl_command_queue>(queue), name, sizeof value,
                        static_cast<void*>(&value), nullptr);
  return value;
}

// Holds up a queue's later work until it is opened.
class QueueGate {
 public:
  explicit QueueGate(cl_command_queue queue)
      : event_(clCreateUserEvent(about_queue<cl_context>(queue, CL_QUEUE_CONTEXT), nullptr)) {
    EXPECT_EQ(clEnqueueBarrierWithWaitList(queue, 1, &event_, nullptr), CL_SUCCESS);
  }
  QueueGate(const QueueGate&) = delete;
  QueueGate& operator=(const QueueGate&) = delete;
  ~QueueGate() {
    clSetUserEventStatus(event_, CL_COMPLETE);
    clReleaseEvent(event_);
  }

 private:
  cl_event event_;
};

class OpenclHost : public DeviceTest {
 protected:
  static cl_device_id hardware() {
    return about_queue<cl_device_id>(native_stream(current_stream(device())), CL_QUEUE_DEVICE);
  }

  // One for the whole program, so that each kernel is built once.
  static cl_context context() {
    static cl_device_id id = hardware();
    static cl_context made = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
    return made;
  }

  static ClOwner<cl_command_queue> new_queue(cl_command_queue_properties properties = 0) {
    return {clCreateCommandQueue(context(), hardware(), properties, nullptr),
            clReleaseCommandQueue};
  }

  static cl_command_queue queue() {
    static cl_command_queue made = new_queue().release();
    return made;
  }

  static Device own() { return device_from_opencl_queue(queue()); }

  static ClOwner<cl_mem> new_buffer(Triple values, cl_mem_flags flags = CL_MEM_READ_WRITE) {
    return {clCreateBuffer(context(), flags | CL_MEM_COPY_HOST_PTR, sizeof values, values.data(),
                           nullptr),
            clReleaseMemObject};
  }

  static Triple read(void* buffer) {
    Triple values{};
    clEnqueueReadBuffer(queue(), static_cast<cl_mem>(buffer), CL_TRUE, 0, sizeof values,
                        values.data(), 0, nullptr, nullptr);
    return values;
  }

  static void fill(cl_command_queue on, cl_mem buffer, std::int32_t value) {
    clEnqueueFillBuffer(on, buffer, &value, sizeof value, 0, sizeof(Triple), 0, nullptr, nullptr);
  }
};
INSTANTIATE_TEST_SUITE_P(, OpenclHost, testing::Values("opencl"),
                         [](const auto& backend) { return backend.param; });

TEST_P(OpenclHost, MakesOneDeviceFromAQueue) {
  const Device made = own();
  EXPECT_NE(made, device());
  EXPECT_EQ(made, own());
  EXPECT_EQ(Device(made.id()), made);
  EXPECT_EQ(devices().back(), made);
  EXPECT_EQ(native_stream(current_stream(made)), queue());
}

TEST_P(OpenclHost, SharesBuffersInTheOrderOfItsQueue) {
  const auto buffer = new_buffer({1, 2, 3});
  Array x = from_pointer(buffer.get(), {3}, int32, {.device = own()});
  x += 1;
  EXPECT_EQ(read(buffer.get()), (Triple{2, 3, 4}));
  fill(queue(), buffer.get(), 7);
  Array y = x + 1;
  EXPECT_EQ(read(native_handle(y).memory), (Triple{8, 8, 8}));
}

TEST_P(OpenclHost, RunsOnAnotherQueueThatItMayThenRelease) {
  const auto buffer = new_buffer({1, 2, 3});
  auto side = new_queue();
  Array y;
  {
    const QueueGate gate(side.get());
    fill(side.get(), buffer.get(), 7);
    {
      const StreamScope scope(stream_from_native(side.get(), own()));
      y = from_pointer(buffer.get(), {3}, int32, {.device = own()}) + 1;
    }
    y = y + 1;
    eval(y);
  }
  side.reset();
  EXPECT_TRUE(identical(y, integers({9, 9, 9})));
}

TEST_P(OpenclHost, DeletesAfterEveryQueueWithoutWaiting) {
  const auto buffer = new_buffer({1, 2, 3});
  const auto side = new_queue();
  int deletions = 0;
  Array x =
      from_pointer(buffer.get(), {3}, int32, {.device = own(), .deleter = [&] { ++deletions; }});
  Array y;
  {
    const QueueGate gate(side.get());
    {
      const StreamScope scope(stream_from_native(side.get(), own()));
      y = x + 1;
    }
    x = {};
    current_stream(own()).synchronize();
    EXPECT_EQ(deletions, 0);
  }
  synchronize(own());
  EXPECT_EQ(deletions, 1);
  EXPECT_TRUE(identical(y, integers({2, 3, 4})));
}

TEST_P(OpenclHost, FindsATensorsDeviceByItsContext) {
  const Device made = own();
  const auto buffer = new_buffer({1, 2, 3});
  Produced produced(buffer.get(), {4, 0}, 3);
  EXPECT_EQ(produced.consume().device(), made);
  synchronize(made);
}

TEST_P(OpenclHost, KeepsAReadOnlyBufferSo) {
  const auto buffer = new_buffer({1, 2, 3}, CL_MEM_READ_ONLY);
  EXPECT_TRUE(is_read_only(from_pointer(buffer.get(), {3}, int32, {.device = own()})));
}

TEST_P(OpenclHost, RefusesWhatItsKernelsCouldNotUse) {
  const auto adopt = [](const ClOwner<cl_mem>& buffer, Index count, Device on) {
    from_pointer(buffer.get(), {count}, int32, {.device = on});
  };
  EXPECT_ERROR(value, "another OpenCL context", adopt(new_buffer({}), 3, device()));
  EXPECT_ERROR(value, "outside the buffer", adopt(new_buffer({}), 4, own()));
  EXPECT_ERROR(value, "write-only", adopt(new_buffer({}, CL_MEM_WRITE_ONLY), 3, own()));
  alignas(64) std::array<std::int32_t, 4> host{};
  const ClOwner<cl_mem> shifted(
      clCreateBuffer(context(), CL_MEM_USE_HOST_PTR, 12, &host[1], nullptr), clReleaseMemObject);
  EXPECT_ERROR(value, "not aligned to 64 bytes", adopt(shifted, 3, own()));

  EXPECT_ERROR(value, "another OpenCL context", stream_from_native(queue(), device()));
  EXPECT_ERROR(value, "the queue is null", stream_from_native(nullptr, own()));
  EXPECT_ERROR(value, "the queue is null", device_from_opencl_queue(nullptr));
  if (const auto unordered = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) {
    EXPECT_ERROR(value, "out of order", device_from_opencl_queue(unordered.get()));
  }
}

}  // namespace
}  // namespace tercet::test
