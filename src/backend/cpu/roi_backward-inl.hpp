// The backward passes of both ROI ops, which share a file.
#if defined(TERCET_CPU_ROI_BACKWARD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_ROI_BACKWARD_INL
#undef TERCET_CPU_ROI_BACKWARD_INL
#else
#define TERCET_CPU_ROI_BACKWARD_INL
#endif

#include <hwy/highway.h>

#include "backend/roi.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

void scatter_aligned(const RoiGradients& arrays, const RoiOptions& options);
void scatter_pooled(const RoiGradients& arrays, double spatial_scale, DType box_dtype);

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
