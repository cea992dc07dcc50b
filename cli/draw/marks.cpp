#include "draw/marks.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "depth.hpp"
#include "draw/canvas.hpp"
#include "plane.hpp"
#include "tercet/arrange.hpp"

namespace tercet::cli {
namespace {

// More would hide the photo.
constexpr std::size_t kMostKeypoints = 1000;
constexpr std::int64_t kMostLinks = 120;

constexpr Color kShadow{0, 0, 0};
constexpr Color kMint{90, 255, 200};
constexpr Color kCoral{255, 90, 80};

// Strokes keep their look when a large picture is fitted to a screen.
float stroke_width(Size2 size) {
  return std::clamp(static_cast<float>(longer_side(size)) / 1000, 1.F, 4.F);
}

}  // namespace

Array draw_keypoints(const Array& photo, const Features& features) {
  const std::vector<Point> centres = points_of(features.xy);
  const auto scales = features.scale.to_vector<float>();
  const auto angles = features.angle.to_vector<float>();
  const float width = stroke_width(plane_size(photo));

  Canvas canvas(with_depth(photo, uint8));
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

Array draw_matches(const Array& a, const Array& b, const Alignment& alignment) {
  const Size2 size_a = plane_size(a);
  const std::int64_t height = std::max(size_a.height, plane_size(b).height);
  const std::int64_t gap = divide_up(size_a.width, 50);
  const auto padded = [&](const Array& photo, std::int64_t right) {
    return pad(with_depth(photo, uint8),
               {{0, 0}, {0, height - plane_size(photo).height}, {0, right}});
  };
  Canvas canvas(concat({padded(a, gap), padded(b, 0)}, 2));

  const float width = stroke_width(size_a);
  const Point shift{.x = static_cast<float>(size_a.width + gap), .y = 0};
  const std::size_t step = divide_up(std::ssize(alignment.links), kMostLinks);
  for (std::size_t index = 0; index < alignment.links.size(); index += step) {
    const Link& link = alignment.links[index];
    const Color color = link.is_inlier ? kMint : kCoral;
    canvas.draw_line(link.a, link.b + shift, {.color = color, .width = width, .opacity = 0.55F});
    for (const Point end : {link.a, link.b + shift}) {
      canvas.draw_circle(end, 2.5F * width, {.color = color, .width = width, .opacity = 1});
    }
  }
  return canvas.picture();
}

}  // namespace tercet::cli
