/* Exchanging arrays with other libraries through DLPack, without a copy. tercet/c/interop.h says
 * how external memory behaves. To look inside a tensor, include <dlpack/dlpack.h> too. */
#ifndef TERCET_C_DLPACK_H
#define TERCET_C_DLPACK_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

struct DLManagedTensorVersioned;
struct DLManagedTensor; /* from before DLPack 1.0 */

typedef struct tercet_dlpack_options {
  size_t struct_size;

  /* TERCET_NONE. The consumer's CUDA stream, which is made to wait for the values: 1 or TERCET_NONE
   * for the legacy default stream, 2 for the per-thread one, or a cudaStream_t. On OpenCL,
   * TERCET_NONE makes the call wait. -1 orders nothing, on any device. */
  int64_t stream;

  /* false. If true, the tensor is a row-major copy that the consumer alone has. */
  tercet_flag copy;

  /* false. If true, the tensor is marked read-only, and memory that is not external stays so: the
   * tensor keeps its values, as another array would. */
  tercet_flag read_only;
} tercet_dlpack_options;

TERCET_API tercet_status tercet_dlpack_options_init(tercet_dlpack_options* options, size_t size);

/* A tensor that shares memory with *x until its deleter is called, which any thread may do. Unless
 * an option says otherwise, the memory becomes external. If other arrays share it and must keep
 * their values, *x is first released and replaced by a row-major copy. */
TERCET_API tercet_status tercet_to_dlpack(tercet_array** x, const tercet_dlpack_options* options,
                                          struct DLManagedTensorVersioned** tensor);

/* A legacy tensor cannot be marked read-only, so asking for one that would be is an error. */
TERCET_API tercet_status tercet_to_dlpack_legacy(tercet_array** x,
                                                 const tercet_dlpack_options* options,
                                                 struct DLManagedTensor** tensor);

/* Both take the tensor over, even if they fail: its deleter runs once, as tercet_from_pointer's
 * does. The memory is external, unless the tensor is marked as a copy and not as read-only. */
TERCET_API tercet_status tercet_from_dlpack(struct DLManagedTensorVersioned* tensor,
                                            tercet_array** result);

/* The array is read-only, since a legacy tensor cannot say whether it may be written to. */
TERCET_API tercet_status tercet_from_dlpack_legacy(struct DLManagedTensor* tensor,
                                                   tercet_array** result);

/* What to hand to a producer before taking its tensor on the same thread: the current stream of a
 * CUDA device in DLPack's numbering, and TERCET_NONE for any other device. */
TERCET_API tercet_status tercet_dlpack_stream(const tercet_device* device, int64_t* stream);

/* Between a device and the two fields of a DLDevice. Pinned memory belongs to the CPU, and managed
 * memory to a CUDA device. */
TERCET_API tercet_status tercet_device_to_dlpack(const tercet_device* device, int32_t* type,
                                                 int32_t* id);
TERCET_API tercet_status tercet_device_from_dlpack(int32_t type, int32_t id,
                                                   const tercet_device** device);

TERCET_END_DECLARATIONS

#endif
