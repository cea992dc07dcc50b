// For code that a group of GPU threads runs, written once for CUDA and OpenCL. CUDA gets OpenCL's
// names.
#pragma once

#include "backend/portable/prelude.h"

TERCET_NAMESPACE_BEGIN

#ifdef __OPENCL_C_VERSION__
#define TERCET_GROUP_FUNCTION static inline
#define TERCET_SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#define TERCET_GROUP_ITEM ((int)get_local_id(0))
#else
#define TERCET_GROUP_FUNCTION static __device__ __forceinline__
#define TERCET_SYNC() __syncthreads()
#define TERCET_GROUP_ITEM ((int)threadIdx.x)

__device__ __forceinline__ int popcount(uint32_t bits) { return __popc(bits); }
__device__ __forceinline__ int clz(uint32_t bits) { return __clz((int)bits); }
__device__ __forceinline__ int atomic_add(int* to, int value) { return atomicAdd(to, value); }
__device__ __forceinline__ void atomic_max(int* to, int value) { atomicMax(to, value); }
__device__ __forceinline__ void atomic_or(uint32_t* to, uint32_t bits) { atomicOr(to, bits); }
#endif

// Shares 0..count-1 among the kGroup items of a group.
#define TERCET_SHARE(index, count) \
  for (int index = TERCET_GROUP_ITEM; index < (count); index += kGroup)

TERCET_NAMESPACE_END
