// The homography between two views, from pairs of points of which many may be wrong.
#pragma once

#include <cstdint>
#include <optional>

#include "tercet/array.hpp"
#include "tercet/c/homography.h"

namespace tercet {

struct FindHomographyOptions {
  double threshold = 3;  ///< An inlier lands nearer than this to its point of points_b.
  std::uint64_t seed = 0;
};

struct Homography {
  std::optional<Array> matrix;  ///< [3, 3] float32, from a to b; empty if there is no model.
  Array inliers;                ///< [N] bool.
};

/// The points are [N, 2], as (x, y).
inline Homography find_homography(const Array& points_a, const Array& points_b,
                                  const FindHomographyOptions& options = {}) {
  tercet_find_homography_options raw = detail::defaults(tercet_find_homography_options_init);
  raw.threshold = options.threshold;
  raw.seed = options.seed;
  tercet_array* matrix = nullptr;
  tercet_array* inliers = nullptr;
  detail::check(
      tercet_find_homography(points_a.handle(), points_b.handle(), &raw, &matrix, &inliers));
  if (matrix == nullptr) return {std::nullopt, Array(inliers)};
  return {Array(matrix), Array(inliers)};
}

}  // namespace tercet
