/* SIFT keypoints and descriptors. */
#ifndef TERCET_C_SIFT_H
#define TERCET_C_SIFT_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

/* The N features of one image, strongest first, on that image's device. */
typedef struct tercet_features tercet_features;

typedef int32_t tercet_features_field;
enum {
  TERCET_FEATURES_XY = 0,         /* [N, 2] float32; pixel centres lie on integers, y points down */
  TERCET_FEATURES_SCALE = 1,      /* [N] float32; sigma in input pixels */
  TERCET_FEATURES_ANGLE = 2,      /* [N] float32; atan2(gy, gx) in 0..2 pi */
  TERCET_FEATURES_RESPONSE = 3,   /* [N] float32 */
  TERCET_FEATURES_DESCRIPTORS = 4 /* [N, 128] uint8 */
};

/* These mean what they do in OpenCV. */
typedef struct tercet_sift_options {
  size_t struct_size;
  double contrast_threshold; /* 0.04 */
  double edge_threshold;     /* 10 */
  double sigma;              /* 1.6; from 0.5 to 16 */
  int32_t n_layers;          /* 3; from 1 to 32 */
  tercet_flag upscale;       /* true: start from the image at twice its size */
} tercet_sift_options;

TERCET_API tercet_status tercet_sift_options_init(tercet_sift_options* options, size_t size);

/* image is [H, W], or [C, H, W] with 1, 3 (RGB) or 4 (RGBA) channels. Integers are divided
 * by their type's greatest value; floats are taken as 0..1. */
TERCET_API tercet_status tercet_sift(const tercet_array* image, const tercet_sift_options* options,
                                     tercet_features** result);

/* The array outlives the feature set. */
TERCET_API tercet_status tercet_features_get(const tercet_features* features,
                                             tercet_features_field field, tercet_array** result);

/* Both accept NULL. */
TERCET_API void tercet_features_retain(tercet_features* features);
TERCET_API void tercet_features_release(tercet_features* features);

TERCET_END_DECLARATIONS

#endif
