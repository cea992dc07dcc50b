/* The text files that COLMAP imports. Both functions replace a file that is already there only once
 * the new one is whole. */
#ifndef TERCET_C_COLMAP_H
#define TERCET_C_COLMAP_H

#include "tercet/c/array.h"
#include "tercet/c/sift.h"

TERCET_BEGIN_DECLARATIONS

/* No options yet: this is the room for them. */
typedef struct tercet_write_colmap_options {
  size_t struct_size;
} tercet_write_colmap_options;

TERCET_API tercet_status tercet_write_colmap_options_init(tercet_write_colmap_options* options,
                                                          size_t size);

/* For feature_importer, which looks for the image's file name followed by .txt. COLMAP's own
 * features have root descriptors, and lie on the pixels as stored, without EXIF orientation. */
TERCET_API tercet_status tercet_write_colmap_features(const char* path,
                                                      const tercet_features* features,
                                                      const tercet_write_colmap_options* options);

/* For matches_importer. pairs[i] is [M, 2] of integers: the rows of the features of the images
 * names_a[i] and names_b[i]. A name is a path from COLMAP's image folder, and can hold neither
 * white space nor a backslash. Two images are listed together only once. */
TERCET_API tercet_status tercet_write_colmap_matches(const char* path, const char* const* names_a,
                                                     const char* const* names_b,
                                                     const tercet_array* const* pairs,
                                                     int64_t count,
                                                     const tercet_write_colmap_options* options);

TERCET_END_DECLARATIONS

#endif
