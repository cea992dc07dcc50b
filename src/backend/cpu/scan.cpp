#define HWY_TARGET_INCLUDE "backend/cpu/scan.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/kernels-inl.hpp"
#include "backend/scan.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

const ScanKernels& scan_kernels() { return instance<ScanKernels>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
