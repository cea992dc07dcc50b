#include "pair/alignment.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <set>
#include <utility>
#include <vector>

#include "status.hpp"
#include "tercet/index.hpp"
#include "text.hpp"

namespace tercet::cli {
namespace {

// A feature of b shows one thing, so of the matches that share it, at most one is right.
Matches nearest_for_each_of_b(const Matches& matches, std::int64_t features_b) {
  const auto pairs = matches.pairs.to_vector<std::int64_t>();
  const auto distances = matches.distance.to_vector<float>();
  std::vector<std::int64_t> rows(features_b, -1);
  for (std::int64_t row = 0; row < std::ssize(distances); ++row) {
    std::int64_t& best = rows[pairs[2 * row + 1]];
    if (best < 0 || distances[row] < distances[best]) best = row;
  }
  std::erase(rows, -1);
  std::ranges::sort(rows);
  const Array kept = asarray(rows, {std::ssize(rows)}, matches.pairs.device());
  return {take(matches.pairs, kept, {.axis = 0}), take(matches.distance, kept, {.axis = 0})};
}

// Any four matches fit a homography, and among thousands of wrong ones a few more will.
std::size_t places_needed(std::size_t matches) { return 12 + matches / 100; }

// Features with several angles vouch for one place only.
std::size_t count_places(const std::vector<Link>& links, Point Link::* end, double spacing) {
  std::set<std::pair<double, double>> places;
  for (const Link& link : links) {
    if (!link.is_inlier) continue;
    places.emplace(std::floor((link.*end).x / spacing), std::floor((link.*end).y / spacing));
  }
  return places.size();
}

// A camera sees no mirror image, and nothing behind itself.
std::optional<Transform> trusted(Transform transform, const std::vector<Link>& links,
                                 double threshold) {
  const std::size_t places = std::min(count_places(links, &Link::a, 2 * threshold),
                                      count_places(links, &Link::b, 2 * threshold));
  if (places < places_needed(links.size())) return std::nullopt;
  if (transform.determinant() < 0) {
    for (double& entry : transform.entries) entry = -entry;
  }
  const auto is_behind = [&](const Link& link) {
    return link.is_inlier && transform.ray(link.a).w <= 0;
  };
  if (transform.determinant() == 0 || std::ranges::any_of(links, is_behind)) return std::nullopt;
  return transform;
}

}  // namespace

std::int64_t Alignment::inliers() const { return std::ranges::count_if(links, &Link::is_inlier); }

std::string Alignment::summary() const {
  return fmt::format("{}, {}", counted(std::ssize(links), "match", "matches"),
                     a_to_b ? counted(inliers(), "inlier") : "no overlap");
}

void check_options(const AlignOptions& options) {
  const Keypoints none{zeros({0, 2}, float32, "cpu"), zeros({0, 128}, uint8, "cpu")};
  check_usage([&] { align(none, none, options); });
}

Alignment align(const Keypoints& a, const Keypoints& b, const AlignOptions& options) {
  const Matches matches = nearest_for_each_of_b(match(a.descriptors, b.descriptors, options.match),
                                                b.xy.shape().front());
  const Array xy_a = take(a.xy, matches.pairs[{ellipsis, 0}], {.axis = 0});
  const Array xy_b = take(b.xy, matches.pairs[{ellipsis, 1}], {.axis = 0});
  const Homography found = find_homography(xy_a, xy_b, options.homography);

  const auto pairs = matches.pairs.to_vector<std::int64_t>();
  const auto distances = matches.distance.to_vector<float>();
  const auto is_inlier = found.inliers.to_vector<bool>();
  const std::vector<Point> points_a = points_of(xy_a);
  const std::vector<Point> points_b = points_of(xy_b);
  Alignment result{.features_a = a.xy.shape().front(),
                   .features_b = b.xy.shape().front(),
                   .links = {},
                   .a_to_b = std::nullopt};
  for (std::size_t at = 0; at < distances.size(); ++at) {
    result.links.push_back({.index_a = pairs[2 * at],
                            .index_b = pairs[2 * at + 1],
                            .a = points_a[at],
                            .b = points_b[at],
                            .distance = distances[at],
                            .is_inlier = is_inlier[at]});
  }
  if (found.matrix) {
    result.a_to_b =
        trusted(transform_of(*found.matrix), result.links, options.homography.threshold);
  }
  if (!result.a_to_b) {
    for (Link& link : result.links) link.is_inlier = false;
  }
  return result;
}

}  // namespace tercet::cli
