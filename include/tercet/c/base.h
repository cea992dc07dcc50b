/* What every other header needs: the version, status codes, dtypes and sizes. */
#ifndef TERCET_C_BASE_H
#define TERCET_C_BASE_H

#include <stddef.h>
#include <stdint.h>

#define TERCET_VERSION_MAJOR 0
#define TERCET_VERSION_MINOR 1
#define TERCET_VERSION_PATCH 0

/* The most dimensions that an array can have. */
#define TERCET_MAX_NDIM 8

/* Stands for "not given" in the integer arguments that say so. */
#define TERCET_NONE INT64_MIN

/* These three serve Tercet's own headers, and are not for programs. */
#define TERCET_API __attribute__((visibility("default")))

#ifdef __cplusplus
#define TERCET_BEGIN_DECLARATIONS extern "C" {
#define TERCET_END_DECLARATIONS }
#else
#define TERCET_BEGIN_DECLARATIONS
#define TERCET_END_DECLARATIONS
#endif

TERCET_BEGIN_DECLARATIONS

typedef int32_t tercet_status;
enum {
  TERCET_OK = 0,
  TERCET_ERROR_VALUE = 1,  /* a wrong shape, size, option or device, or a malformed file */
  TERCET_ERROR_TYPE = 2,   /* a dtype that the op or the device does not take */
  TERCET_ERROR_INDEX = 3,  /* an axis or index out of range */
  TERCET_ERROR_MEMORY = 4, /* the host or the device is out of memory */
  TERCET_ERROR_RUNTIME = 5 /* a missing backend, or a failure in a driver or the file system */
};

typedef int32_t tercet_dtype;
enum {
  TERCET_AUTO_DTYPE = -1, /* where a function says so: the dtype that follows from its arguments */
  TERCET_BOOL = 0,        /* one byte, 0 or 1 */
  TERCET_INT8 = 1,
  TERCET_INT16 = 2,
  TERCET_INT32 = 3,
  TERCET_INT64 = 4,
  TERCET_UINT8 = 5,
  TERCET_UINT16 = 6,
  TERCET_UINT32 = 7,
  TERCET_UINT64 = 8,
  TERCET_FLOAT16 = 9,
  TERCET_BFLOAT16 = 10,
  TERCET_FLOAT32 = 11,
  TERCET_FLOAT64 = 12,
  TERCET_COMPLEX64 = 13, /* the real part, then the imaginary part */
  TERCET_COMPLEX128 = 14
};

/* Zero is false and anything else is true. */
typedef int32_t tercet_flag;

/* A number that is not in an array. Its dtype says only which kind of number it is. */
typedef struct tercet_scalar {
  tercet_dtype dtype; /* TERCET_BOOL, _INT64, _UINT64, _FLOAT64 or _COMPLEX128 */
  int32_t reserved;   /* 0 */
  int64_t integer;    /* for the first three; a uint64 goes by its bits */
  double real, imaginary;
} tercet_scalar;

/* Some of an array's axes. A negative axis counts from the end. */
typedef struct tercet_axes {
  const int64_t* values;
  int64_t count; /* TERCET_NONE if no axes are given, which is not the same as an empty list */
} tercet_axes;

typedef struct tercet_size2 {
  int64_t height, width;
} tercet_size2;

typedef struct tercet_padding {
  int64_t top, bottom, left, right;
} tercet_padding;

/* The version of the loaded library, as "major.minor.patch". */
TERCET_API const char* tercet_version(void);

/* The message of this thread's latest failure, valid until its next one. Never NULL. */
TERCET_API const char* tercet_last_error(void);

/* A name such as "float32", valid for ever. */
TERCET_API tercet_status tercet_dtype_name(tercet_dtype dtype, const char** name);

/* The size of one element in bytes. */
TERCET_API tercet_status tercet_dtype_size(tercet_dtype dtype, size_t* size);

TERCET_END_DECLARATIONS

#endif
