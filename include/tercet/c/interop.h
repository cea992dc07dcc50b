/* Fitting into a host program: its memory, its streams and its allocator.
 *
 * Memory that another library can change is external. A write to any array that shows it happens in
 * place and shows in all of them, and an elementwise function that reads it starts at once. Only
 * views, tercet_ascontiguousarray and tercet_to_device give a result that still shows it.
 *
 *   backend   native memory      native stream
 *   cpu       a pointer          NULL
 *   cuda      a device pointer   a cudaStream_t
 *   opencl    a cl_mem           a cl_command_queue */
#ifndef TERCET_C_INTEROP_H
#define TERCET_C_INTEROP_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

typedef struct tercet_pointer_options {
  size_t struct_size;
  const tercet_device* device; /* NULL, which here means the CPU, whatever the default device */
  const int64_t* strides;      /* NULL for row-major; in elements, and possibly zero or negative */
  size_t byte_offset;          /* 0; from the memory to the element whose indices are all 0 */

  /* NULL. Runs once, when no array shows the memory and no stream uses it: in the call that
   * releases the last array, or else at the end of a later call on any thread, and by
   * tercet_synchronize. */
  void (*deleter)(void* context);
  void* context;

  tercet_flag read_only; /* false; if true, a write is an error */
  int32_t reserved;      /* 0 */
} tercet_pointer_options;

TERCET_API tercet_status tercet_pointer_options_init(tercet_pointer_options* options, size_t size);

/* An array that shows native memory, without a copy. Elements must be aligned to their size, and
 * complex ones to half of it. Work that fills the memory must be done, or ordered before the
 * current stream. After a failure the deleter has run, unless options->struct_size was wrong. */
TERCET_API tercet_status tercet_from_pointer(void* memory, const int64_t* shape, int32_t ndim,
                                             tercet_dtype dtype,
                                             const tercet_pointer_options* options,
                                             tercet_array** result);

/* The native memory of *x, ready for work on the current stream and valid while an array shows it.
 * byte_offset leads to the element whose indices are all 0, and is 0 for a pointer.
 *
 * It makes the memory external. If other arrays share it and must keep their values, *x is first
 * released and replaced by a row-major copy, so ask for its strides afterwards. With read_only the
 * caller promises not to write, and nothing is copied or becomes external. */
TERCET_API tercet_status tercet_native_handle(tercet_array** x, tercet_flag read_only,
                                              void** memory, size_t* byte_offset);

/* Whether another library can change the memory, and whether a write to x is an error. */
TERCET_API tercet_status tercet_is_external(const tercet_array* x, tercet_flag* result);
TERCET_API tercet_status tercet_is_read_only(const tercet_array* x, tercet_flag* result);

/* The native stream that does the work, valid as long as the stream. */
TERCET_API tercet_status tercet_native_stream(const tercet_stream* stream, void** native);

/* A stream whose work goes to the caller's own: a CUDA stream of the device (NULL is the legacy
 * default stream), or an in-order OpenCL queue of the device's context. The caller may destroy its
 * own once the result has been released and is no thread's current stream. */
TERCET_API tercet_status tercet_stream_from_native(void* native, const tercet_device* device,
                                                   tercet_stream** stream);

/* A further OpenCL device, in the context of the caller's in-order cl_command_queue, which is its
 * default stream. Tercet retains both for ever. The same queue gives the same device. */
TERCET_API tercet_status tercet_device_from_opencl_queue(void* queue, const tercet_device** device);

/* Any thread may call its functions, which get a native stream. */
typedef struct tercet_allocator {
  size_t struct_size;

  /* Native memory that work queued on the stream from now on may use, or NULL if there is none. A
   * pointer must be aligned to 64 bytes on the CPU, and to 256 on CUDA. */
  void* (*allocate)(void* context, size_t bytes, void* stream);

  /* Only work already queued on the stream may still use the memory. If there is such work, the
   * stream is the one that the memory was allocated for. */
  void (*deallocate)(void* context, void* memory, size_t bytes, void* stream);

  void* context;
} tercet_allocator;

TERCET_API tercet_status tercet_allocator_init(tercet_allocator* allocator, size_t size);

/* New arrays on the device get their memory from the allocator, and Tercet caches none of it. NULL
 * brings Tercet's own back. Memory always returns to where it came from, so the context must last
 * until it has. */
TERCET_API tercet_status tercet_set_allocator(const tercet_device* device,
                                              const tercet_allocator* allocator);

/* Until the scope ends, the calling thread's work on the device goes to the native stream, which is
 * as for tercet_stream_from_native, and its new arrays and scratch there come from the allocator.
 * Other threads and other devices notice nothing. Scopes nest.
 *
 * Neither call waits or queues anything, unless an array that was used in the scope outlives it.
 * The device's default stream then takes the native stream's place, and waits for it. The caller
 * may destroy its stream once the scope has ended, and the allocator's context once its memory has
 * returned. */
TERCET_API tercet_status tercet_native_scope_begin(void* native_stream,
                                                   const tercet_allocator* allocator,
                                                   const tercet_device* device);

/* Ends the calling thread's innermost scope, and brings back the stream that was current before. */
TERCET_API tercet_status tercet_native_scope_end(void);

TERCET_END_DECLARATIONS

#endif
