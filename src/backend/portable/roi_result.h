// How a GPU's backward pass writes its result. The dtype is chosen as it runs, since a store is too
// small a part to compile the rest again for.
#pragma once

#include "backend/portable/group_prelude.h"
#include "backend/portable/half.h"
#include "backend/portable/roi_patch.h"

#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

TERCET_NAMESPACE_BEGIN

#ifndef __OPENCL_C_VERSION__
template <class Real>
#endif
TERCET_GROUP_FUNCTION void write_result(TERCET_GLOBAL void* result, int format, int64_t at,
                                        Real value) {
  if (format == kResultIsReal) {
    ((TERCET_GLOBAL Real*)result)[at] = value;
  } else if (format == kResultIsBFloat16) {
    ((TERCET_GLOBAL uint16_t*)result)[at] = float_to_bfloat16((float)value);
  } else {
#ifdef __OPENCL_C_VERSION__
    vstore_half_rte((float)value, 0, (global half*)result + at);
#else
    ((__half*)result)[at] = __float2half_rn((float)value);
#endif
  }
}

#ifdef __OPENCL_C_VERSION__
// As SEEK, for a result that is declared as bytes.
#define SEEK_RESULT(name, format) \
  name += name##_offset * ((format) == kResultIsReal ? sizeof(Real) : sizeof(ushort))
#endif

TERCET_NAMESPACE_END
