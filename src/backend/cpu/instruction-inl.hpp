#if defined(TERCET_CPU_INSTRUCTION_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_INSTRUCTION_INL
#undef TERCET_CPU_INSTRUCTION_INL
#else
#define TERCET_CPU_INSTRUCTION_INL
#endif

#include <hwy/highway.h>

#include "backend/bytecode.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

// Runs are padded to a multiple of this, so that no loop has a tail.
inline constexpr int kRunStep = 16;

// Runs one instruction on a run of elements. The result overlaps no operand.
using Loop = void (*)(const void* a, const void* b, const void* c, void* result, int count);

// For any instruction that has operands, but convert. `dtype` is that of the first.
Loop loop_for(Opcode opcode, DType dtype);

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
