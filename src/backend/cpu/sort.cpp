#define HWY_TARGET_INCLUDE "backend/cpu/sort.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/kernels-inl.hpp"
#include "backend/sort.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

const SortKernels& sort_kernels() { return instance<SortKernels>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
