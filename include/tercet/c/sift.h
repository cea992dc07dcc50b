/* SIFT keypoints and descriptors, and the files that hold them. */
#ifndef TERCET_C_SIFT_H
#define TERCET_C_SIFT_H

#include "tercet/c/array.h"
#include "tercet/c/npy.h"

TERCET_BEGIN_DECLARATIONS

/* Those that OpenCV has mean what they do there. */
typedef struct tercet_sift_options {
  size_t struct_size;
  double contrast_threshold; /* 0.04 */
  double edge_threshold;     /* 10 */
  double sigma;              /* 1.6; from 0.5 to 16 */
  double descriptor_scale;   /* 1; from 0.25 to 4: widens the window that a descriptor sums up */
  int64_t max_features;      /* TERCET_NONE; keeps the strongest of those that pass the mask */
  int64_t max_memory;        /* TERCET_NONE: 4 GiB, or what the device can spare; in bytes. An image
                                that needs more is worked on in tiles, with the same result. */
  const tercet_array* mask;  /* NULL; [H, W] or [1, H, W] of bools or integers: 0 drops a feature */
  int32_t n_layers;          /* 3; from 1 to 32 */
  tercet_flag upscale;       /* true: start from the image at twice its size */
  tercet_flag upright;       /* false; if true, each keypoint gives one feature, of angle 0 */
  tercet_flag root;          /* false; if true, descriptors hold 512 * sqrt(d / sum(d)) */
  tercet_flag descriptors;   /* true; if false, they are not computed, and their array is [N, 0] */
  int32_t reserved;          /* 0 */
} tercet_sift_options;

TERCET_API tercet_status tercet_sift_options_init(tercet_sift_options* options, size_t size);

/* Whether the two ask for the same features: max_memory does not count, and masks are compared by
 * the pixels that they keep. NULL stands for the defaults. Options that tercet_sift would refuse
 * are no error here, and count as they are written. */
TERCET_API tercet_status tercet_sift_options_equal(const tercet_sift_options* a,
                                                   const tercet_sift_options* b,
                                                   tercet_flag* result);

/* A counted reference to the N features of one image, on one device. It never changes. */
typedef struct tercet_features tercet_features;

/* Both accept NULL. */
TERCET_API void tercet_features_retain(tercet_features* features);
TERCET_API void tercet_features_release(tercet_features* features);

/* image is [H, W], or [C, H, W] with 1, 3 (RGB) or 4 (RGBA) channels. Integers are divided by their
 * type's greatest value; floats are taken as 0..1. The features come strongest first. */
TERCET_API tercet_status tercet_sift(const tercet_array* image, const tercet_sift_options* options,
                                     tercet_features** result);

typedef int32_t tercet_features_field;
enum {
  TERCET_FEATURES_XY = 0,         /* [N, 2] float32; pixel centres lie on integers, y points down */
  TERCET_FEATURES_SCALE = 1,      /* [N] float32; sigma in input pixels */
  TERCET_FEATURES_ANGLE = 2,      /* [N] float32; atan2(gy, gx) in 0..2 pi */
  TERCET_FEATURES_RESPONSE = 3,   /* [N] float32 */
  TERCET_FEATURES_DESCRIPTORS = 4 /* [N, 128] uint8, or [N, 0] if there are none */
};

/* The array is the caller's, and may outlive the feature set. */
TERCET_API tercet_status tercet_features_get(const tercet_features* features,
                                             tercet_features_field field, tercet_array** result);

/* Where features came from. */
typedef struct tercet_features_origin {
  size_t struct_size;
  tercet_size2 image_size;            /* 0 x 0: not known */
  const tercet_sift_options* options; /* NULL: not known */
  tercet_flag orientation_applied;    /* false; whether the image had been turned upright, as its
                                         EXIF data says, which only the caller knows */
  int32_t reserved;                   /* 0 */
} tercet_features_origin;

TERCET_API tercet_status tercet_features_origin_init(tercet_features_origin* origin, size_t size);

/* The caller sets struct_size. The options and their mask, which is [H, W] bool, are valid as long
 * as the reference to `features`. They have no max_memory. */
TERCET_API tercet_status tercet_features_get_origin(const tercet_features* features,
                                                    tercet_features_origin* origin);

/* From arrays on one device, of the shapes and dtypes above. descriptors and origin may be NULL. */
TERCET_API tercet_status tercet_features_create(const tercet_array* xy, const tercet_array* scale,
                                                const tercet_array* angle,
                                                const tercet_array* response,
                                                const tercet_array* descriptors,
                                                const tercet_features_origin* origin,
                                                tercet_features** result);

/* Some of the features, with the same origin. rows is a vector of indices, or of N bools. */
TERCET_API tercet_status tercet_features_take(const tercet_features* features,
                                              const tercet_array* rows, tercet_features** result);

/* Writes an .npz file, with the origin. It adds no extension to the path, and replaces a file that
 * is already there only once the new one is whole. A file with a mask is always compressed. */
TERCET_API tercet_status tercet_save_features(const char* path, const tercet_features* features,
                                              const tercet_save_options* options);

/* Reads such a file. */
TERCET_API tercet_status tercet_load_features(const char* path, const tercet_load_options* options,
                                              tercet_features** result);

TERCET_END_DECLARATIONS

#endif
