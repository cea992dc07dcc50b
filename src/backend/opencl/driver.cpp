// OpenCL devices and their memory.
#include <CL/cl_ext.h>
#include <algorithm>
#include <iterator>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "backend/opencl/interop.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/runtime.hpp"
#include "interface_digest.hpp"

namespace tercet::impl::opencl {
namespace {

bool is_gpu(cl_device_id device) {
  return (device_info<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
}

// A device that fails to answer does not hide the others.
bool is_usable(cl_device_id device) try {
  // The text starts "OpenCL C <major>.<minor>", so it sorts like the version.
  return text_info(clGetDeviceInfo, device, CL_DEVICE_OPENCL_C_VERSION) >= "OpenCL C 1.2" &&
         device_info<cl_bool>(device, CL_DEVICE_AVAILABLE) == CL_TRUE &&
         device_info<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) == CL_TRUE &&
         group_limit(device) >= kSmallestGroup;
} catch (const Error&) {
  return false;
}

class OpenclDriver final : public InteropDriver {
 public:
  explicit OpenclDriver(cl_device_id device) : device_(device) {}
  OpenclDriver(cl_device_id device, cl_context borrowed)
      : device_(device), context_(std::make_unique<Context>(device, borrowed)) {}

  Hardware hardware() const override {
    const std::string extensions = text_info(clGetDeviceInfo, device_, CL_DEVICE_EXTENSIONS);
    return {.name = text_info(clGetDeviceInfo, device_, CL_DEVICE_NAME),
            .total_memory = device_info<cl_long>(device_, CL_DEVICE_GLOBAL_MEM_SIZE),
            .is_gpu = is_gpu(device_),
            .has_float64 = extensions.find("cl_khr_fp64") != std::string::npos};
  }

  Kernels kernels() const override { return {TERCET_FAMILIES(TERCET_GET_FAMILY)}; }

  std::unique_ptr<Queue> make_queue() override {
    open();
    return std::make_unique<CommandQueue>(*context_);
  }

  void* allocate(std::int64_t bytes) override {
    open();
    cl_int status = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(context_->handle(), CL_MEM_READ_WRITE, bytes, nullptr, &status);
    if (status == CL_INVALID_BUFFER_SIZE) {
      const auto limit = device_info<cl_ulong>(device_, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
      throw Error(Fault::memory, "its largest buffer has " + std::to_string(limit) + " bytes");
    }
    check(status, "creating a buffer");
    Owner<cl_mem> owner(buffer, clReleaseMemObject);

    // Drivers put off taking the memory. A full device has to show now, while the pool can help.
    check(clEnqueueMigrateMemObjects(placing_queue_->handle(), 1, &buffer,
                                     CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, nullptr, nullptr),
          "placing a buffer");
    placing_queue_->synchronize();
    return owner.release();
  }

  void release(void* memory) noexcept override { clReleaseMemObject(static_cast<cl_mem>(memory)); }

  std::int64_t alignment() const override { return 0; }

  ForeignMemory inspect(void* memory) override {
    open();
    return inspect_buffer(static_cast<cl_mem>(memory), *context_);
  }

  void* native_queue(Queue& queue) const override {
    return static_cast<CommandQueue&>(queue).handle();
  }

  std::unique_ptr<Queue> borrow_queue(void* native) override {
    open();
    auto* const queue = static_cast<cl_command_queue>(native);
    const QueueHome home = inspect_queue(queue);
    if (home.device != device_ || home.context != context_->handle()) {
      throw Error(Fault::value,
                  "the queue belongs to another OpenCL context or device; make a device from it");
    }
    return std::make_unique<CommandQueue>(*context_, queue);
  }

  std::unique_ptr<Marker> mark(Queue& queue) override {
    return mark_queue(static_cast<CommandQueue&>(queue).handle());
  }

  std::unique_ptr<Driver> driver_for(void* native) const override {
    const QueueHome home = inspect_queue(static_cast<cl_command_queue>(native));
    if (!is_usable(home.device)) {
      throw Error(Fault::value,
                  "the queue's device lacks an OpenCL C 1.2 compiler or work-groups of 32 items");
    }
    return std::make_unique<OpenclDriver>(home.device, home.context);
  }

 private:
  void open() {
    const std::scoped_lock lock(opening_);
    if (!context_) context_ = std::make_unique<Context>(device_, nullptr);
    if (!placing_queue_) placing_queue_ = std::make_unique<CommandQueue>(*context_);
  }

  cl_device_id device_;
  std::mutex opening_;
  std::unique_ptr<Context> context_;
  std::unique_ptr<CommandQueue> placing_queue_;
};

std::vector<cl_platform_id> list_platforms() {
  cl_uint count = 0;
  const cl_int status = clGetPlatformIDs(0, nullptr, &count);
  if (status == CL_PLATFORM_NOT_FOUND_KHR || (status == CL_SUCCESS && count == 0)) {
    throw Error(Fault::runtime,
                "no OpenCL platform was found; install a driver such as pocl-opencl-icd, or, under "
                "conda, set OCL_ICD_VENDORS=/etc/OpenCL/vendors");
  }
  check(status, "counting platforms");
  std::vector<cl_platform_id> platforms(count);
  check(clGetPlatformIDs(count, platforms.data(), nullptr), "listing platforms");
  return platforms;
}

// A platform that fails has no devices, and does not hide the others.
std::vector<cl_device_id> list_devices(cl_platform_id platform) {
  cl_uint count = 0;
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<cl_device_id> devices(count);
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr) != CL_SUCCESS) {
    return {};
  }
  return devices;
}

Drivers find_drivers() {
  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : list_platforms()) {
    std::ranges::copy_if(list_devices(platform), std::back_inserter(devices), is_usable);
  }
  if (devices.empty()) {
    throw Error(Fault::runtime,
                "no device has an OpenCL C 1.2 compiler and work-groups of 32 items or more");
  }
  Drivers drivers;
  for (const bool wants_gpu : {true, false}) {
    for (cl_device_id device : devices) {
      if (is_gpu(device) == wants_gpu) drivers.push_back(std::make_unique<OpenclDriver>(device));
    }
  }
  return drivers;
}

}  // namespace

extern "C" TERCET_API const Module tercet_module{kInterfaceDigest, find_drivers};

}  // namespace tercet::impl::opencl
