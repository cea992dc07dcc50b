/* Reading and writing image files. */
#ifndef TERCET_C_IMAGE_H
#define TERCET_C_IMAGE_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

typedef int32_t tercet_image_mode;
enum {
  TERCET_IMAGE_RGB = 0,      /* 3 channels */
  TERCET_IMAGE_GRAY = 1,     /* 1 channel: 0.299 R + 0.587 G + 0.114 B, rounded */
  TERCET_IMAGE_UNCHANGED = 2 /* gray or RGB as the file has it, then alpha if it has any */
};

typedef struct tercet_read_image_options {
  size_t struct_size;
  const tercet_device* device;   /* NULL: the default device */
  int64_t max_pixels;            /* 2^30; a file that claims more is refused before it is decoded */
  tercet_image_mode mode;        /* RGB */
  tercet_flag apply_orientation; /* true: turn the image upright, as its EXIF data says */
} tercet_read_image_options;

TERCET_API tercet_status tercet_read_image_options_init(tercet_read_image_options* options,
                                                        size_t size);

/* Reads a JPEG, PNG, TIFF or PNM file, whatever its name. The result is [C, H, W]: uint16 if the
 * file has more than 8 bits a sample, else uint8. */
TERCET_API tercet_status tercet_read_image(const char* path,
                                           const tercet_read_image_options* options,
                                           tercet_array** result);

/* No options yet: this is the room for them. */
typedef struct tercet_write_image_options {
  size_t struct_size;
} tercet_write_image_options;

TERCET_API tercet_status tercet_write_image_options_init(tercet_write_image_options* options,
                                                         size_t size);

/* image is [H, W] or [C, H, W], on any device. The extension chooses the format: .png, .tif and
 * .tiff take uint8 or uint16 with 1 to 4 channels; .pgm, .ppm and .pnm the same with 1 or 3; .jpg
 * and .jpeg uint8 with 1 or 3. A file that is already there is replaced only once the new one is
 * whole. */
TERCET_API tercet_status tercet_write_image(const char* path, const tercet_array* image,
                                            const tercet_write_image_options* options);

TERCET_END_DECLARATIONS

#endif
