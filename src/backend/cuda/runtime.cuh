// Errors, streams and launches.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>

#include "backend/launch.hpp"
#include "base/arithmetic.hpp"

namespace tercet::impl::cuda {

void check(cudaError_t status);

// Makes a device current, and then gives the host program its own context back.
class DeviceScope {
 public:
  explicit DeviceScope(int device);
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();

 private:
  bool has_switched_ = false;
  void* previous_context_ = nullptr;
};

// Cleaning up fails only after an earlier fault or during exit, when there is nobody left to tell.
template <class Action>
void clean_up(int device, const Action& action) noexcept {
  try {
    const DeviceScope scope(device);
    action();
  } catch (const Error&) {
    return;
  }
}

class StreamQueue final : public Queue {
 public:
  explicit StreamQueue(int device);

  // Runs on the caller's stream, which it neither waits for nor destroys in the end.
  StreamQueue(int device, cudaStream_t borrowed)
      : device_(device), stream_(borrowed), is_borrowed_(true) {}

  ~StreamQueue() override;

  void upload(const void* host, const View& target) override;
  void download(const View& source, void* host) override;
  void fill_zero(const View& target) override;
  void wait_for(Queue& other) override;
  void synchronize() override;

  void copy_bytes(const View& source, const View& target);

  int device() const { return device_; }
  cudaStream_t stream() const { return stream_; }

 private:
  int device_;
  cudaStream_t stream_ = nullptr;
  bool is_borrowed_ = false;
};

inline StreamQueue& queue_of(const Launch& launch) {
  return static_cast<StreamQueue&>(launch.queue());
}

inline constexpr int kThreads = 256;
inline constexpr int kWarp = 32;

// Blocks that fill the largest device, for work whose amount only the device knows.
inline constexpr std::int64_t kEnoughBlocks = 8192;

struct Grid {
  std::int64_t blocks;
  int threads = kThreads;
};

inline Grid grid_for(std::int64_t thread_count) { return {divide_up(thread_count, kThreads)}; }

// Kernels loop with the stride of the grid, so any number of blocks may be asked for.
inline unsigned block_count(Grid grid) {
  return static_cast<unsigned>(std::min<std::int64_t>(grid.blocks, 1 << 30));
}

template <class... Parameters, class... Arguments>
void run(const Launch& launch, Grid grid, void (*kernel)(Parameters...), Arguments... arguments) {
  const StreamQueue& queue = queue_of(launch);
  const DeviceScope scope(queue.device());
  cudaLaunchConfig_t configuration{};
  configuration.gridDim = block_count(grid);
  configuration.blockDim = grid.threads;
  configuration.stream = queue.stream();
  check(cudaLaunchKernelEx(&configuration, kernel, arguments...));
}

__device__ inline std::int64_t thread_number() {
  return std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

__device__ inline std::int64_t thread_total() { return std::int64_t{gridDim.x} * blockDim.x; }

}  // namespace tercet::impl::cuda
