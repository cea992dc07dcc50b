// Gives the portable bodies of the sampling kernels what OpenCL C gives them.
#pragma once

#include "backend/cuda/element.cuh"
#include "backend/portable/sample_forward_plan.h"
#include "backend/portable/sample_matrix.h"

#define TERCET_THREAD_FUNCTION static __device__ __forceinline__

namespace tercet::impl::cuda {

template <class T, int kTaps>
struct Sampler {
  using Real = RealFor<T>;

  TERCET_THREAD_FUNCTION T narrow(Real value) { return cuda::narrow<T>(value); }

  // clang-format off: each builds on those before it.
#include "backend/portable/sample_point.h"
#include "backend/portable/sample_forward.h"
  // clang-format on
};

}  // namespace tercet::impl::cuda
