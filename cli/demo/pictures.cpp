#include "demo/pictures.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "demo/canvas.hpp"
#include "demo/plane.hpp"
#include "tercet/view.hpp"

namespace tercet::cli {
namespace {

// More would hide the photo.
constexpr std::size_t kMostKeypoints = 1000;

constexpr Color kShadow{0, 0, 0};
constexpr Color kMint{90, 255, 200};
constexpr std::uint8_t kPaper = 245;

}  // namespace

Array draw_keypoints(const Array& photo, const Features& features) {
  const std::vector<Point> centres = points_of(features.xy);
  const auto scales = features.scale.to_vector<float>();
  const auto angles = features.angle.to_vector<float>();
  // Strokes keep their look when a large picture is fitted to a screen.
  const float width =
      std::clamp(static_cast<float>(longer_side(plane_size(photo))) / 1000, 1.F, 4.F);

  Canvas canvas(photo);
  // The shadow keeps the marks visible on any background.
  for (const Pen& pen : {Pen{.color = kShadow, .width = 2.5F * width, .opacity = 0.35F},
                         Pen{.color = kMint, .width = width, .opacity = 1}}) {
    for (std::size_t index = 0; index < std::min(centres.size(), kMostKeypoints); ++index) {
      const float radius = 2 * std::max(scales[index], width);
      const Point direction{.x = std::cos(angles[index]), .y = std::sin(angles[index])};
      canvas.draw_circle(centres[index], radius, pen);
      canvas.draw_line(centres[index], centres[index] + radius * direction, pen);
    }
  }
  return canvas.picture();
}

Array draw_mosaic(const Array& patches, Size2 window, std::int64_t columns) {
  const std::int64_t rows = patches.shape()[1] / columns;
  const std::int64_t gap = divide_up(std::min(window.height, window.width), 10);
  const Size2 cell{window.height + gap, window.width + gap};
  const Size2 size{rows * cell.height + gap, columns * cell.width + gap};

  std::vector<std::uint8_t> mosaic(3 * area(size), kPaper);
  const auto values = patches.to_vector<std::uint8_t>();
  const std::uint8_t* source = values.data();
  for (std::int64_t channel = 0; channel < 3; ++channel) {
    for (std::int64_t patch = 0; patch < rows * columns; ++patch) {
      const std::int64_t top = patch / columns * cell.height + gap;
      const std::int64_t left = patch % columns * cell.width + gap;
      for (std::int64_t y = top; y < top + window.height; ++y, source += window.width) {
        std::copy_n(source, window.width, &mosaic[(channel * size.height + y) * size.width + left]);
      }
    }
  }
  return asarray(mosaic, {3, size.height, size.width}, patches.device());
}

Array enlarge(const Array& picture, Size2 block) {
  const Size2 size = plane_size(picture);
  const Array blocks = broadcast_to(reshape(picture, {3, size.height, 1, size.width, 1}),
                                    {3, size.height, block.height, size.width, block.width});
  return reshape(blocks, {3, size.height * block.height, size.width * block.width});
}

}  // namespace tercet::cli
