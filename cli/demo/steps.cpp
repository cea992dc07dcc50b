#include "demo/steps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "demo/pictures.hpp"
#include "draw/marks.hpp"
#include "plane.hpp"
#include "tercet/pool.hpp"
#include "tercet/sample.hpp"
#include "tercet/unwrap.hpp"
#include "tercet/view.hpp"

namespace tercet::cli {
namespace {

// A square of which about `count` span the photo, cut down where the photo is thinner than that.
Size2 window_for(Size2 size, std::int64_t count) {
  const std::int64_t side = divide_up(longer_side(size), count);
  return {std::min(side, size.height), std::min(side, size.width)};
}

// Turns about the centre, and steps back. Grid coordinates run from -1 to 1 on both axes, so the
// aspect ratio has to be taken out or the turn would shear.
std::array<float, 6> turn_for(Size2 size) {
  constexpr float kAngle = 20 * std::numbers::pi_v<float> / 180;
  constexpr float kFieldOfView = 1.45F;
  const float aspect = static_cast<float>(size.width) / static_cast<float>(size.height);
  const float cosine = kFieldOfView * std::cos(kAngle);
  const float sine = kFieldOfView * std::sin(kAngle);
  return {cosine, -sine / aspect, 0, sine * aspect, cosine, 0};
}

}  // namespace

Step<Features> sift_step(const Array& photo) {
  return {.name = "sift",
          .inputs = {photo},
          .run = [](Inputs inputs) { return sift(inputs[0]); },
          .draw =
              [=](const Features& features) {
                return Pictures{{"keypoints.png", draw_keypoints(photo, features)}};
              }};
}

Step<Array> unwrap_step(const Array& photo) {
  const Size2 size = plane_size(photo);
  const Size2 window = window_for(size, 15);
  return {
      .name = fmt::format("unwrap {}x{}", window.height, window.width),
      .inputs = {photo},
      .run = [=](Inputs inputs) { return unwrap(inputs[0], {.window = window, .stride = window}); },
      .draw =
          [=](const Array& patches) {
            return Pictures{
                {"patches.png", draw_mosaic(patches, window, size.width / window.width)}};
          }};
}

Step<Array> pool_step(const Array& photo) {
  const Size2 window = window_for(plane_size(photo), 100);
  return {
      .name = fmt::format("max_pool2d {}x{}", window.height, window.width),
      .inputs = {photo},
      .run = [=](Inputs inputs) { return max_pool2d(inputs[0], {.kernel_size = window}); },
      .draw =
          [=](const Array& pooled) { return Pictures{{"pooled.png", enlarge(pooled, window)}}; }};
}

Step<Array> warp_step(const Array& photo) {
  const Size2 size = plane_size(photo);
  const Shape batch{1, 3, size.height, size.width};
  const std::array<float, 6> turn = turn_for(size);
  return {.name = "affine_grid + grid_sample",
          .inputs = {photo},
          .run =
              [=](Inputs inputs) {
                const Array grid = affine_grid(asarray(turn, {1, 2, 3}, inputs[0].device()), batch);
                return grid_sample(reshape(inputs[0], batch), grid);
              },
          .draw =
              [=](const Array& warped) {
                return Pictures{{"warped.png", reshape(warped, photo.shape())}};
              }};
}

}  // namespace tercet::cli
