#define HWY_TARGET_INCLUDE "backend/cpu/average.cpp"
#include <hwy/foreach_target.h>

#include "backend/average.hpp"
#include "backend/cpu/kernels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

const AverageKernels& average_kernels() { return instance<AverageKernels>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
