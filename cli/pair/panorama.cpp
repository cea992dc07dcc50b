// The seam is blended in two bands. Detail changes over within a narrow strip, so that things which
// stand out of the plane do not show twice. Brightness and color change over across the whole
// overlap, so that a difference in exposure draws no line.
#include "pair/panorama.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "plane.hpp"
#include "status.hpp"
#include "tercet/arrange.hpp"
#include "tercet/blur.hpp"
#include "tercet/create.hpp"
#include "tercet/operators.hpp"
#include "tercet/sample.hpp"
#include "tercet/view.hpp"

namespace tercet::cli {
namespace {

// How far the canvas may run past a's edges, in diagonals of the larger photo. A steep view would
// otherwise stretch to the horizon.
constexpr double kReach = 1.5;
constexpr std::int64_t kMostPixels = std::int64_t{1} << 30;
constexpr std::int64_t kPixelsAtOnce = std::int64_t{1} << 22;

constexpr double kSeamSteepness = 10;
constexpr std::int64_t kCoarseSide = 512;
constexpr double kCoarseSigma = 8;
constexpr double kTiny = 1e-20;

// In a's pixels.
struct Frame {
  std::int64_t left, top;
  Size2 size;
  bool is_cropped;
};

// Keeps the part of a convex outline on the positive side of a line. Returns whether it cut.
bool cut(std::vector<Ray>& outline, const Ray& line) {
  const auto side = [&](const Ray& ray) {
    return ray.x * line.x + ray.y * line.y + ray.w * line.w;
  };
  std::vector<Ray> kept;
  bool has_cut = false;
  for (std::size_t at = 0; at < outline.size(); ++at) {
    const Ray& from = outline[at];
    const Ray& to = outline[(at + 1) % outline.size()];
    if (side(from) >= 0) kept.push_back(from);
    if ((side(from) >= 0) == (side(to) >= 0)) continue;
    const double t = side(from) / (side(from) - side(to));
    kept.push_back(
        {std::lerp(from.x, to.x, t), std::lerp(from.y, to.y, t), std::lerp(from.w, to.w, t)});
    has_cut = true;
  }
  outline = std::move(kept);
  return has_cut;
}

Frame frame_around(Size2 a, Size2 b, const Transform& b_to_a) {
  const double reach =
      kReach * std::max(std::hypot(a.height, a.width), std::hypot(b.height, b.width));
  std::vector<Ray> outline;
  for (const Point corner : corners_of(b)) outline.push_back(b_to_a.ray(corner));
  bool is_cropped = false;
  // Together these also cut off what lies behind a's camera.
  for (const Ray& line : {Ray{1, 0, reach}, Ray{-1, 0, a.width + reach}, Ray{0, 1, reach},
                          Ray{0, -1, a.height + reach}}) {
    is_cropped |= cut(outline, line);
  }

  std::int64_t left = 0, top = 0, right = a.width - 1, bottom = a.height - 1;
  for (const Ray& ray : outline) {
    const std::int64_t x = std::llround(ray.x / ray.w);
    const std::int64_t y = std::llround(ray.y / ray.w);
    left = std::min(left, x);
    top = std::min(top, y);
    right = std::max(right, x);
    bottom = std::max(bottom, y);
  }
  return {left, top, {bottom - top + 1, right - left + 1}, is_cropped};
}

// A photo on a piece of the canvas.
struct Layer {
  Array colors;  // [3, H, W] float32; the edge pixels go on for ever.
  Array weight;  // [H, W]; highest at the photo's centre, and 0 outside it.
};

Array warped(const Array& image, const Transform& to_piece, Size2 size) {
  return astype(warp_perspective(image, matrix_of(to_piece, image.device()), size,
                                 {.padding_mode = PaddingMode::border}),
                float32);
}

Layer lay(const Array& photo, const Transform& to_piece, Size2 size) {
  const ArangeOptions floats{.dtype = float32, .device = photo.device()};
  const Array x = arange(size.width, floats);
  const Array y = expand_dims(arange(size.height, floats), 1);
  const Transform back = inverse(to_piece);
  const auto coordinate = [&](std::size_t row) {
    return x * back.at(row, 0) + y * back.at(row, 1) + back.at(row, 2);
  };
  const Array w = coordinate(2);
  const auto tent = [&](std::size_t row, std::int64_t length) {
    const Array across = (coordinate(row) / w + 0.5) / static_cast<double>(length);
    return maximum(minimum(across, 1 - across), 0);
  };
  const Size2 stored = plane_size(photo);
  const Array weight = where(w > 0, tent(0, stored.width) * tent(1, stored.height), 0);
  eval(weight);
  return {.colors = warped(photo, to_piece, size), .weight = weight};
}

class Blender {
 public:
  Blender(const Array& a, const Array& b, const Transform& b_to_a, const Frame& frame)
      : photos_{samplable(a), samplable(b)},
        to_canvas_{translation(-frame.left, -frame.top),
                   translation(-frame.left, -frame.top) * b_to_a},
        step_(divide_up(longer_side(frame.size), kCoarseSide)),
        shade_(difference_in_shade(frame.size)) {}

  // float32, in the photos' range.
  Array rows(std::int64_t top, Size2 size) const {
    const Transform to_piece = translation(0, -top);
    const auto [a, b] = layers(to_piece, size);
    const Array wide = b.weight / (a.weight + b.weight + kTiny);
    const Array narrow = clip((wide - 0.5) * kSeamSteepness + 0.5, 0, 1);
    const Array shade = warped(shade_, to_piece * scaling(step_), size);
    return where(a.weight + b.weight > 0,
                 a.colors + narrow * (b.colors - a.colors) + (wide - narrow) * shade, 0);
  }

 private:
  static Array samplable(const Array& photo) {
    return photo.dtype() == uint8 ? photo : astype(photo, float32);
  }

  std::array<Layer, 2> layers(const Transform& to_piece, Size2 size) const {
    return {lay(photos_[0], to_piece * to_canvas_[0], size),
            lay(photos_[1], to_piece * to_canvas_[1], size)};
  }

  // b less a, averaged over the nearby overlap, at every step_th pixel of the canvas.
  Array difference_in_shade(Size2 canvas) const {
    const auto [a, b] = layers(scaling(1.0 / step_),
                               {divide_up(canvas.height, step_), divide_up(canvas.width, step_)});
    const Array is_shared = a.weight * b.weight > 0;
    const Array shade = gaussian_blur(where(is_shared, b.colors - a.colors, 0), kCoarseSigma) /
                        (gaussian_blur(astype(is_shared, float32), kCoarseSigma) + kTiny);
    eval(shade);
    return shade;
  }

  std::array<Array, 2> photos_;
  std::array<Transform, 2> to_canvas_;
  std::int64_t step_;
  Array shade_;
};

}  // namespace

Panorama join(const Array& a, const Array& b, const Transform& a_to_b) {
  const Transform b_to_a = inverse(a_to_b);
  const Frame frame = frame_around(plane_size(a), plane_size(b), b_to_a);
  const Size2 size = frame.size;
  if (area(size) > kMostPixels) {
    fail("the panorama would be {}x{}, but it may have at most {} pixels", size.width, size.height,
         kMostPixels);
  }
  const Blender blender(a, b, b_to_a, frame);
  const std::int64_t rows = divide_up(kPixelsAtOnce, size.width);
  std::vector<Array> pieces;
  for (std::int64_t top = 0; top < size.height; top += rows) {
    const Array piece = blender.rows(top, {std::min(rows, size.height - top), size.width});
    pieces.push_back(astype(round(piece), a.dtype()).to_device("cpu"));
    eval(pieces.back());
  }
  return {.pixels = concat(pieces, 1), .is_cropped = frame.is_cropped};
}

}  // namespace tercet::cli
