// Each family's kernels. Highway compiles the sources of this folder once for each instruction set,
// and the guard below lets the headers named -inl follow.
#if defined(TERCET_CPU_KERNELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_KERNELS_INL
#undef TERCET_CPU_KERNELS_INL
#else
#define TERCET_CPU_KERNELS_INL
#endif

#include <hwy/highway.h>

#include "backend/backend.hpp"
#include "backend/cpu/parallel.hpp"
#include "backend/sample.hpp"
#include "base/arithmetic.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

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
void convert_elements(const View& source, const View& target);
void sample_gradients(const View& grad, const View& images, const View& grid,
                      const View& grad_images, const View& grad_grid, const Sampling& sampling);

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
