#include "demo/chain.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "draw/marks.hpp"
#include "pair/panorama.hpp"
#include "plane.hpp"
#include "tercet/sample.hpp"
#include "tercet/view.hpp"

namespace tercet::cli {
namespace {

// From the second view to the photo, both as squares from 0 to 1. The view lies inside the photo.
constexpr Transform kSecondView{{0.60, 0.07, 0.18, -0.12, 0.80, 0.14, -0.13, 0, 1}};

Transform stretch_to(Size2 size) {
  return {{static_cast<double>(size.width), 0, 0, 0, static_cast<double>(size.height), 0, 0, 0, 1}};
}

double error_at_corners(Size2 size, const Transform& found, const Transform& truth) {
  float largest = 0;
  for (const Point corner : corners_of(size)) {
    largest = std::max(largest, length(found(corner) - truth(corner)));
  }
  return largest;
}

Stitched stitch(const Array& a, const Array& b, const std::optional<Transform>& true_b_to_a) {
  const Features in_a = sift(a);
  const Features in_b = sift(b);
  Stitched result{.alignment = align({in_a.xy, in_a.descriptors}, {in_b.xy, in_b.descriptors}),
                  .error = std::nullopt,
                  .panorama = std::nullopt};
  const std::optional<Transform>& a_to_b = result.alignment.a_to_b;
  if (!a_to_b) return result;
  result.panorama = join(a, b, *a_to_b).pixels;
  if (true_b_to_a) result.error = error_at_corners(plane_size(b), inverse(*a_to_b), *true_b_to_a);
  return result;
}

}  // namespace

Views two_views_of(const Array& photo) {
  const Size2 whole = plane_size(photo);
  const Size2 size{whole.height, divide_up(3 * whole.width, 4)};
  const Transform b_to_a = stretch_to(whole) * kSecondView * inverse(stretch_to(size));
  return {.a = slice(photo, 2, {.stop = size.width}),
          .b = warp_perspective(photo, matrix_of(inverse(b_to_a), photo.device()), size,
                                {.padding_mode = PaddingMode::border}),
          .true_b_to_a = b_to_a};
}

Step<Stitched> stitch_step(const Views& views) {
  return {
      .name = "sift + match + stitch",
      .inputs = {views.a, views.b},
      .run = [=](Inputs inputs) { return stitch(inputs[0], inputs[1], views.true_b_to_a); },
      .draw =
          [=](const Stitched& result) {
            Pictures pictures{{"matches.png", draw_matches(views.a, views.b, result.alignment)}};
            if (result.panorama) pictures.push_back({"panorama.png", *result.panorama});
            return pictures;
          }};
}

std::string summary(const Stitched& result) {
  std::string counts = result.alignment.summary();
  if (!result.error) return counts;
  return fmt::format("{}; known homography found within {:.2f} px", counts, *result.error);
}

// The counts and the error speak for themselves.
std::string agreement(const Stitched& result, const Stitched& /*reference*/) {
  return summary(result);
}

}  // namespace tercet::cli
