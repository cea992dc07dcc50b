/* The homography between two views, from pairs of points of which many may be wrong. */
#ifndef TERCET_C_HOMOGRAPHY_H
#define TERCET_C_HOMOGRAPHY_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

typedef struct tercet_find_homography_options {
  size_t struct_size;
  double threshold; /* 3: an inlier lands nearer than this to its point of points_b */
  uint64_t seed;    /* 0 */
} tercet_find_homography_options;

TERCET_API tercet_status
tercet_find_homography_options_init(tercet_find_homography_options* options, size_t size);

/* The points are [N, 2], as (x, y). matrix is [3, 3] float32 and maps points_a to points_b; inliers
 * is [N] bool. If there is no model, the call succeeds, matrix is set to NULL and no pair is an
 * inlier. It waits for the device. */
TERCET_API tercet_status tercet_find_homography(const tercet_array* points_a,
                                                const tercet_array* points_b,
                                                const tercet_find_homography_options* options,
                                                tercet_array** matrix, tercet_array** inliers);

TERCET_END_DECLARATIONS

#endif
