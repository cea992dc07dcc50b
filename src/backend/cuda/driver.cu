// CUDA devices, their memory and their streams.
#include <dlfcn.h>
#include <memory>
#include <string>

#include "backend/cuda/kernels.cuh"
#include "backend/cuda/runtime.cuh"
#include "interface_digest.hpp"

namespace tercet::impl::cuda {
namespace {

// The runtime can restore a device but not a context, and would create one where there was none.
struct Contexts {
  int (*get_current)(void**) = nullptr;
  int (*set_current)(void*) = nullptr;
};

const Contexts& contexts() {
  static const Contexts found = [] {
    void* driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (driver == nullptr) {
      throw Error(Fault::runtime, "no NVIDIA driver is installed (libcuda.so.1 was not found)");
    }
    return Contexts{reinterpret_cast<int (*)(void**)>(dlsym(driver, "cuCtxGetCurrent")),
                    reinterpret_cast<int (*)(void*)>(dlsym(driver, "cuCtxSetCurrent"))};
  }();
  return found;
}

class CudaDriver final : public Driver {
 public:
  explicit CudaDriver(int device) : device_(device) {}

  Hardware hardware() const override {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, device_));
    return {.name = properties.name,
            .total_memory = static_cast<std::int64_t>(properties.totalGlobalMem),
            .is_gpu = true,
            .has_float64 = true};
  }

  Kernels kernels() const override {
    return {copy_kernels(),   expression_kernels(), index_kernels(),  reduce_kernels(),
            scan_kernels(),   sort_kernels(),       matmul_kernels(), random_kernels(),
            unwrap_kernels(), pool_kernels(),       roi_kernels(),    sample_kernels(),
            blur_kernels(),   sift_kernels()};
  }

  std::unique_ptr<Queue> make_queue() override { return std::make_unique<StreamQueue>(device_); }

  void* allocate(std::int64_t bytes) override {
    const DeviceScope scope(device_);
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes));
    return memory;
  }

  // cudaFree waits for the device.
  void release(void* memory) noexcept override {
    clean_up(device_, [&] { cudaFree(memory); });
  }

 private:
  int device_;
};

Drivers find_drivers() {
  contexts();
  int count = 0;
  check(cudaGetDeviceCount(&count));
  Drivers drivers;
  for (int device = 0; device < count; ++device) {
    drivers.push_back(std::make_unique<CudaDriver>(device));
  }
  return drivers;
}

}  // namespace

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or CUB would report it again.
  std::string message = std::string("CUDA: ") + cudaGetErrorString(status);
  if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorUnsupportedPtxVersion) {
    message += "; build Tercet with this GPU in CMAKE_CUDA_ARCHITECTURES";
  }
  throw Error(status == cudaErrorMemoryAllocation ? Fault::memory : Fault::runtime, message);
}

DeviceScope::DeviceScope(int device) {
  int current = 0;
  check(cudaGetDevice(&current));
  if (current == device) return;
  contexts().get_current(&previous_context_);
  check(cudaSetDevice(device));
  has_switched_ = true;
}

DeviceScope::~DeviceScope() {
  if (has_switched_) contexts().set_current(previous_context_);
}

StreamQueue::StreamQueue(int device) : device_(device) {
  const DeviceScope scope(device_);
  check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
}

StreamQueue::~StreamQueue() {
  clean_up(device_, [this] {
    cudaStreamSynchronize(stream_);
    cudaStreamDestroy(stream_);
  });
}

void StreamQueue::upload(const void* host, const View& target) {
  const DeviceScope scope(device_);
  check(
      cudaMemcpyAsync(target.data<void>(), host, target.bytes(), cudaMemcpyHostToDevice, stream_));
  // Pageable memory has been staged by now, but pinned memory is still being read.
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, host));
  if (attributes.type != cudaMemoryTypeUnregistered) synchronize();
}

void StreamQueue::download(const View& source, void* host) {
  const DeviceScope scope(device_);
  check(
      cudaMemcpyAsync(host, source.data<void>(), source.bytes(), cudaMemcpyDeviceToHost, stream_));
  synchronize();
}

void StreamQueue::fill_zero(const View& target) {
  const DeviceScope scope(device_);
  check(cudaMemsetAsync(target.data<void>(), 0, target.bytes(), stream_));
}

void StreamQueue::copy_bytes(const View& source, const View& target) {
  const DeviceScope scope(device_);
  check(cudaMemcpyAsync(target.data<void>(), source.data<void>(), target.bytes(),
                        cudaMemcpyDeviceToDevice, stream_));
}

void StreamQueue::wait_for(Queue& other) {
  const DeviceScope scope(device_);
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  const std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)> owner(event, cudaEventDestroy);
  check(cudaEventRecord(event, static_cast<StreamQueue&>(other).stream_));
  check(cudaStreamWaitEvent(stream_, event));
}

void StreamQueue::synchronize() {
  const DeviceScope scope(device_);
  check(cudaStreamSynchronize(stream_));
}

extern "C" TERCET_API const Module tercet_module{kInterfaceDigest, find_drivers};

}  // namespace tercet::impl::cuda
