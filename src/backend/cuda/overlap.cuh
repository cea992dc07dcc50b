// Launches that are prepared while the kernel before them still runs. From sm_90 on, that saves
// most of the gap between two kernels, and a little of the host's time.
#pragma once

#include "backend/cuda/runtime.cuh"

namespace tercet::impl::cuda {

// A kernel for run_overlapped calls this before it touches memory. Its inputs may change until
// then, so they must not be declared __restrict__.
__device__ inline void wait_for_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// For the current device. Code that was compiled for an older one does not wait, and an older
// driver cannot capture such a launch in a graph.
inline bool may_overlap(int device, const void* kernel) {
  thread_local int known_device = -1;
  thread_local bool answer = false;
  if (device != known_device) {
    cudaFuncAttributes attributes{};
    int driver = 0;
    check(cudaFuncGetAttributes(&attributes, kernel));
    check(cudaDriverGetVersion(&driver));
    answer = attributes.ptxVersion >= 90 && driver >= 12030;
    known_device = device;
  }
  return answer;
}

template <class... Parameters, class... Arguments>
void run_overlapped(const Launch& launch, Grid grid, void (*kernel)(Parameters...),
                    Arguments... arguments) {
  const StreamQueue& queue = queue_of(launch);
  const DeviceScope scope(queue.device());
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const unsigned count = may_overlap(queue.device(), reinterpret_cast<const void*>(kernel)) ? 1 : 0;
  const cudaLaunchConfig_t configuration{
      block_count(grid), static_cast<unsigned>(grid.threads), 0, queue.stream(), &overlap, count};
  check(cudaLaunchKernelEx(&configuration, kernel, arguments...));
}

}  // namespace tercet::impl::cuda
