#define HWY_TARGET_INCLUDE "backend/cpu/expression.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/kernels-inl.hpp"
#include "backend/expression.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

const ExpressionKernels& expression_kernels() { return instance<ExpressionKernels>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
