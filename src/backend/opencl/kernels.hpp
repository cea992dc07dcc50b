#pragma once

#include "backend/backend.hpp"

namespace tercet::impl::opencl {

const CopyKernels& copy_kernels();
const ExpressionKernels& expression_kernels();
const IndexKernels& index_kernels();
const ReduceKernels& reduce_kernels();
const ScanKernels& scan_kernels();
const SortKernels& sort_kernels();
const MatmulKernels& matmul_kernels();
const RandomKernels& random_kernels();
const UnwrapKernels& unwrap_kernels();
const PoolKernels& pool_kernels();
const RoiKernels& roi_kernels();
const SampleKernels& sample_kernels();
const BlurKernels& blur_kernels();
const SiftKernels& sift_kernels();

// Replaces int32 values by their running sums.
void accumulate(Launch& launch, const View& values);

}  // namespace tercet::impl::opencl
