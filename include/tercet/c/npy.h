/* NumPy's files: .npy holds one array, and .npz holds named ones. A file's content says which it
 * is, whatever its name. */
#ifndef TERCET_C_NPY_H
#define TERCET_C_NPY_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

typedef struct tercet_load_options {
  size_t struct_size;
  const tercet_device* device; /* NULL: the default device */
} tercet_load_options;

TERCET_API tercet_status tercet_load_options_init(tercet_load_options* options, size_t size);

/* Reads a .npy file as a row-major array. */
TERCET_API tercet_status tercet_load(const char* path, const tercet_load_options* options,
                                     tercet_array** result);

/* A counted reference to the arrays of one file, in the file's order. */
typedef struct tercet_named_arrays tercet_named_arrays;

/* Reads a file of either kind. A .npy file gives one array, whose name is empty. */
TERCET_API tercet_status tercet_load_all(const char* path, const tercet_load_options* options,
                                         tercet_named_arrays** result);

typedef int32_t tercet_file_format;
enum { TERCET_FILE_NPY = 0, TERCET_FILE_NPZ = 1 };

/* The caller sets struct_size, and the library fills in the rest. */
typedef struct tercet_named_arrays_info {
  size_t struct_size;
  int64_t count;
  tercet_file_format format; /* of the file that they came from */
  int32_t reserved;          /* 0 */
} tercet_named_arrays_info;

TERCET_API tercet_status tercet_named_arrays_get_info(const tercet_named_arrays* arrays,
                                                      tercet_named_arrays_info* info);

/* The array is the caller's. The name is UTF-8, and valid as long as the reference to `arrays`. */
TERCET_API tercet_status tercet_named_arrays_at(const tercet_named_arrays* arrays, int64_t position,
                                                const char** name, tercet_array** array);

/* Both accept NULL. */
TERCET_API void tercet_named_arrays_retain(tercet_named_arrays* arrays);
TERCET_API void tercet_named_arrays_release(tercet_named_arrays* arrays);

typedef struct tercet_save_options {
  size_t struct_size;
  tercet_flag compress; /* false; only an .npz file can be compressed */
  int32_t reserved;     /* 0 */
} tercet_save_options;

TERCET_API tercet_status tercet_save_options_init(tercet_save_options* options, size_t size);

/* Writes a .npy file. Like tercet_save_all, it takes any view on any device, adds no extension to
 * the path, and replaces a file that is already there only once the new one is whole. */
TERCET_API tercet_status tercet_save(const char* path, const tercet_array* x,
                                     const tercet_save_options* options);

/* Writes an .npz file of `count` arrays. The names are UTF-8, and all differ. */
TERCET_API tercet_status tercet_save_all(const char* path, const char* const* names,
                                         const tercet_array* const* arrays, int64_t count,
                                         const tercet_save_options* options);

TERCET_END_DECLARATIONS

#endif
