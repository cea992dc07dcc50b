/* Backends, devices, streams and device memory. */
#ifndef TERCET_C_DEVICE_H
#define TERCET_C_DEVICE_H

#include "tercet/c/base.h"

TERCET_BEGIN_DECLARATIONS

/* A device lives as long as the process, and equal devices are equal pointers. Wherever a function
 * takes one, NULL means the default device unless it says otherwise. */
typedef struct tercet_device tercet_device;

/* An ordered queue of work on one device. */
typedef struct tercet_stream tercet_stream;

/* The caller sets struct_size in each of these three, and the library fills in the rest. Their
 * strings are valid for ever. */
typedef struct tercet_backend_info {
  size_t struct_size;
  const char* name;    /* "cpu", "cuda" or "opencl" */
  const char* problem; /* why it has no device; NULL if it has one */
} tercet_backend_info;

typedef struct tercet_device_info {
  size_t struct_size;
  const char* id;      /* "cpu", "cuda:0", "opencl:1" */
  const char* backend; /* "cpu", "cuda" or "opencl" */
  const char* name;    /* the hardware's own name */
  int64_t total_memory;
  int32_t index; /* within its backend */
  tercet_flag has_float64;
  tercet_flag is_gpu; /* an OpenCL device may be a CPU */
  int32_t reserved;   /* 0 */
} tercet_device_info;

typedef struct tercet_memory_usage {
  size_t struct_size;
  int64_t in_use; /* bytes held by live arrays */
  int64_t cached; /* bytes kept for reuse */
  int64_t peak;   /* the highest in_use so far */
} tercet_memory_usage;

/* Every backend that Tercet knows, whether or not it works on this machine. */
TERCET_API tercet_status tercet_backend_count(int32_t* count);
TERCET_API tercet_status tercet_backend_get_info(int32_t position, tercet_backend_info* info);

/* The devices of all backends, the CPU first. */
TERCET_API tercet_status tercet_device_count(int32_t* count);
TERCET_API tercet_status tercet_device_at(int32_t position, const tercet_device** device);

/* Takes "cpu", "cuda", "opencl:1" and the like, or "auto" for the best device: a CUDA GPU, else an
 * OpenCL GPU, else the CPU. Loads only the backends that it has to ask. */
TERCET_API tercet_status tercet_device_find(const char* id, const tercet_device** device);

TERCET_API tercet_status tercet_device_get_info(const tercet_device* device,
                                                tercet_device_info* info);

/* Where new arrays go, for the whole process. At first it is the device named by the environment
 * variable TERCET_DEVICE, else the CPU. */
TERCET_API tercet_status tercet_default_device(const tercet_device** device);
TERCET_API tercet_status tercet_set_default_device(const tercet_device* device);

/* Waits for the work on every stream of the device. */
TERCET_API tercet_status tercet_synchronize(const tercet_device* device);

TERCET_API tercet_status tercet_memory_info(const tercet_device* device,
                                            tercet_memory_usage* usage);

/* Hands the cached memory back to the system. */
TERCET_API tercet_status tercet_empty_cache(const tercet_device* device);

/* Work goes to the calling thread's current stream on the device. Until a thread chooses another,
 * that is the one which all threads share. An array may be used on any stream of its device:
 * Tercet makes the streams wait for each other where they have to. */
TERCET_API tercet_status tercet_stream_create(const tercet_device* device, tercet_stream** stream);
TERCET_API tercet_status tercet_current_stream(const tercet_device* device, tercet_stream** stream);
TERCET_API tercet_status tercet_set_current_stream(const tercet_stream* stream);
TERCET_API tercet_status tercet_stream_device(const tercet_stream* stream,
                                              const tercet_device** device);
TERCET_API tercet_status tercet_stream_synchronize(const tercet_stream* stream);

/* Both accept NULL. A released stream still finishes its work. */
TERCET_API void tercet_stream_retain(tercet_stream* stream);
TERCET_API void tercet_stream_release(tercet_stream* stream);

TERCET_END_DECLARATIONS

#endif
