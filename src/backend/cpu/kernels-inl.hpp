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
#include "base/arithmetic.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

TERCET_FAMILIES(TERCET_DECLARE_FAMILY)

// The part of the copy family that has a file of its own.
void convert_elements(const View& source, const View& target);

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
