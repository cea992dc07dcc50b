#define HWY_TARGET_INCLUDE "backend/cpu/index.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/kernels-inl.hpp"
#include "backend/index.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

const IndexKernels& index_kernels() { return instance<IndexKernels>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
