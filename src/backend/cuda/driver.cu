// CUDA devices, their memory and their streams.
#include <dlfcn.h>
#include <memory>
#include <string>

#include "backend/cuda/kernels.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/interop.hpp"
#include "interface_digest.hpp"

namespace tercet::impl::cuda {
namespace {

// The runtime can restore a device but not a context, and would create one where there was none.
struct Contexts {
  int (*get_current)(void**) = nullptr;
  int (*set_current)(void*) = nullptr;
  int (*of_stream)(cudaStream_t, void**) = nullptr;
};

const Contexts& contexts() {
  static const Contexts found = [] {
    void* driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (driver == nullptr) {
      throw Error(Fault::runtime, "no NVIDIA driver is installed (libcuda.so.1 was not found)");
    }
    return Contexts{
        reinterpret_cast<int (*)(void**)>(dlsym(driver, "cuCtxGetCurrent")),
        reinterpret_cast<int (*)(void*)>(dlsym(driver, "cuCtxSetCurrent")),
        reinterpret_cast<int (*)(cudaStream_t, void**)>(dlsym(driver, "cuStreamGetCtx"))};
  }();
  return found;
}

// The runtime can say this itself only from CUDA 12.8 on.
int device_of_stream(cudaStream_t stream) {
  void *own = nullptr, *previous = nullptr;
  if (contexts().of_stream(stream, &own) != 0) {
    throw Error(Fault::value, "the stream is not a valid cudaStream_t");
  }
  int device = 0;
  contexts().get_current(&previous);
  contexts().set_current(own);
  const cudaError_t status = cudaGetDevice(&device);
  contexts().set_current(previous);
  check(status);
  return device;
}

cudaStream_t stream_of(Queue& queue) { return static_cast<StreamQueue&>(queue).stream(); }

// To the runtime, work that is not ready is an error, which a later check would find.
bool is_busy(cudaError_t status) {
  if (status != cudaSuccess) cudaGetLastError();
  return status == cudaErrorNotReady;
}

class StreamEvent final : public Marker {
 public:
  // The device is current.
  StreamEvent(int device, cudaStream_t stream) : device_(device) {
    check(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming));
    const cudaError_t status = cudaEventRecord(event_, stream);
    if (status != cudaSuccess) cudaEventDestroy(event_);
    check(status);
  }

  ~StreamEvent() override {
    clean_up(device_, [this] { cudaEventDestroy(event_); });
  }

  bool is_reached() const noexcept override {
    bool is_ahead = false;
    clean_up(device_, [&] { is_ahead = is_busy(cudaEventQuery(event_)); });
    return !is_ahead;
  }

 private:
  int device_;
  cudaEvent_t event_ = nullptr;
};

class CudaDriver final : public InteropDriver {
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

  Kernels kernels() const override { return {TERCET_FAMILIES(TERCET_GET_FAMILY)}; }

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

  std::int64_t alignment() const override { return 256; }

  ForeignMemory inspect(void* memory) override {
    const DeviceScope scope(device_);
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, memory));
    if (attributes.type == cudaMemoryTypeManaged) return {};
    if (attributes.type != cudaMemoryTypeDevice) {
      throw Error(Fault::value, "the pointer is not to CUDA device or managed memory");
    }
    check_same("the memory", attributes.device);
    return {};
  }

  void* native_queue(Queue& queue) const override { return stream_of(queue); }

  std::unique_ptr<Queue> borrow_queue(void* native) override {
    if (native == cudaStreamPerThread) {
      throw Error(Fault::value, "cudaStreamPerThread names another stream on each thread");
    }
    return std::make_unique<StreamQueue>(device_, checked_stream(native));
  }

  void order_after(void* native, Queue& earlier) override {
    StreamQueue(device_, checked_stream(native)).wait_for(earlier);
  }

  std::unique_ptr<Marker> mark(Queue& queue) override {
    const DeviceScope scope(device_);
    if (!is_busy(cudaStreamQuery(stream_of(queue)))) return nullptr;
    return std::make_unique<StreamEvent>(device_, stream_of(queue));
  }

  void wait_for_all_queues() override {
    const DeviceScope scope(device_);
    check(cudaDeviceSynchronize());
  }

 private:
  void check_same(const std::string& what, int device) const {
    if (device == device_) return;
    throw Error(Fault::value, what + " belongs to cuda:" + std::to_string(device) +
                                  ", not to cuda:" + std::to_string(device_));
  }

  // The legacy stream has two names, of which only null is kept.
  cudaStream_t checked_stream(void* native) const {
    const auto stream = static_cast<cudaStream_t>(native);
    if (stream == nullptr || stream == cudaStreamLegacy) return nullptr;
    if (stream != cudaStreamPerThread) check_same("the stream", device_of_stream(stream));
    return stream;
  }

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
  cudaGetLastError();  // Or the runtime would report it again.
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
  if (is_borrowed_) return;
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
