// Moves a pointer to the start of a GPU's tile. A compiler would put off a plain addition, and make
// it again in 64 bits for each index that is added later. It cannot see through this one, so a
// 32-bit index then costs one instruction.
#pragma once

#include "backend/portable/prelude.h"

#ifdef __OPENCL_C_VERSION__
#define TERCET_ADVANCED(Type, pointer, count) \
  ((global Type*)((uintptr_t)(pointer) + (count) * sizeof(Type)))
#else
#define TERCET_ADVANCED(Type, pointer, count) hidden((pointer) + (count))

TERCET_NAMESPACE_BEGIN

template <class T>
__device__ __forceinline__ T* hidden(T* pointer) {
  size_t address = __cvta_generic_to_global(pointer);
  asm("" : "+l"(address));
  return static_cast<T*>(__cvta_global_to_generic(address));
}

TERCET_NAMESPACE_END
#endif
