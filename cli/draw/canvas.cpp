#include "draw/canvas.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "plane.hpp"

namespace tercet::cli {

Canvas::Canvas(const Array& picture)
    : size_(plane_size(picture)), planes_(picture.to_vector<std::uint8_t>()) {}

template <class Distance, class Extent>
void Canvas::stroke(float low, float high, const Pen& pen, const Distance& distance,
                    const Extent& extent) {
  // A pixel is half covered when its centre is on the stroke's edge.
  const float reach = pen.width / 2 + 0.5F;
  const std::int64_t top = std::max<std::int64_t>(std::llround(low - reach), 0);
  const std::int64_t bottom = std::min<std::int64_t>(std::llround(high + reach), size_.height - 1);
  for (std::int64_t y = top; y <= bottom; ++y) {
    const auto [first, last] = extent(static_cast<float>(y), reach);
    const std::int64_t left = std::max<std::int64_t>(std::llround(first - reach), 0);
    const std::int64_t right = std::min<std::int64_t>(std::llround(last + reach), size_.width - 1);
    for (std::int64_t x = left; x <= right; ++x) {
      const float cover =
          reach - distance({.x = static_cast<float>(x), .y = static_cast<float>(y)});
      if (cover <= 0) continue;
      const float ink = pen.opacity * std::min(cover, 1.0F);
      for (int channel = 0; channel < 3; ++channel) {
        std::uint8_t& value = planes_[(channel * size_.height + y) * size_.width + x];
        value = static_cast<std::uint8_t>(std::lround(std::lerp(value, pen.color[channel], ink)));
      }
    }
  }
}

void Canvas::draw_circle(Point centre, float radius, const Pen& pen) {
  stroke(
      centre.y - radius, centre.y + radius, pen,
      [&](Point pixel) { return std::abs(length(pixel - centre) - radius); },
      [&](float /*y*/, float /*reach*/) {
        return std::pair(centre.x - radius, centre.x + radius);
      });
}

void Canvas::draw_line(Point from, Point to, const Pen& pen) {
  const Point along = to - from;
  const float squared_length = dot(along, along);
  if (squared_length == 0) return;
  const auto distance = [&](Point pixel) {
    const float nearest = std::clamp(dot(pixel - from, along) / squared_length, 0.0F, 1.0F);
    return length(pixel - (from + nearest * along));
  };
  const Point low{.x = std::min(from.x, to.x), .y = std::min(from.y, to.y)};
  const Point high{.x = std::max(from.x, to.x), .y = std::max(from.y, to.y)};
  stroke(low.y, high.y, pen, distance, [&](float y, float reach) {
    if (std::abs(along.y) < 1) return std::pair(low.x, high.x);
    const auto x_at = [&](float row) {
      return std::clamp(from.x + (row - from.y) / along.y * along.x, low.x, high.x);
    };
    return std::pair<float, float>(std::minmax({x_at(y - reach), x_at(y + reach)}));
  });
}

Array Canvas::picture() const { return asarray(planes_, {3, size_.height, size_.width}, "cpu"); }

}  // namespace tercet::cli
