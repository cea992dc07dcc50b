// Whether two photos show the same thing, and how one lies on the other.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "point.hpp"
#include "tercet/homography.hpp"
#include "tercet/match.hpp"
#include "transform.hpp"

namespace tercet::cli {

// Of one photo: [N, 2] and [N, 128], on one device.
struct Keypoints {
  Array xy, descriptors;
};

struct AlignOptions {
  MatchOptions match;
  FindHomographyOptions homography;
};

struct Link {
  std::int64_t index_a, index_b;
  Point a, b;
  float distance;
  bool is_inlier;
};

struct Alignment {
  std::int64_t features_a, features_b;
  std::vector<Link> links;

  // Empty if chance would explain the best one. Then no link is an inlier.
  std::optional<Transform> a_to_b;

  std::int64_t inliers() const;
  std::string summary() const;
};

// Throws a UsageError for options that the library refuses.
void check_options(const AlignOptions& options);

Alignment align(const Keypoints& a, const Keypoints& b, const AlignOptions& options = {});

}  // namespace tercet::cli
