#pragma once

#include "backend/backend.hpp"
#include "backend/sample.hpp"

namespace tercet::impl::cuda {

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

// The parts of a family that have a file of their own.
void convert_elements(Launch& launch, const View& source, const View& target);
void sample_gradients(Launch& launch, const View& grad, const View& images, const View& grid,
                      const View& grad_images, const View& grad_grid, const Sampling& sampling);

}  // namespace tercet::impl::cuda
