// A tile gives the same bits as the whole image because its halo covers all that its core depends
// on. Each blur spoils its radius of pixels at a cut edge, and the halo doubles with each octave
// that a tile holds. So tiles hold as few as they can: one, if the next octave's first level fits
// in memory as a whole.
#include "ops/sift_plan.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "base/arithmetic.hpp"
#include "ops/blur.hpp"

namespace tercet::impl {
namespace {

constexpr double kInputBlur = 0.5;
constexpr std::int64_t kSmallestOctave = 2 * kSiftBorder + 1;
constexpr std::int64_t kFloatBytes = sizeof(float);

// Larger tiles would take more memory, and save next to no work.
constexpr std::int64_t kAmpleSide = 4096;
constexpr std::int64_t kAmpleHalos = 16;

// The memory pool rounds sizes up.
std::int64_t pooled(std::int64_t bytes) { return bytes + bytes / 8 + 2048; }

std::int64_t area_of(Size2 size) { return size.height * size.width; }

int octave_count(const ScaleSpace& space) { return static_cast<int>(space.octaves.size()); }

// The pixels that blurring from the first level up through this many more spoils.
std::int64_t spread(const ScaleSpace& space, std::int64_t levels) {
  std::int64_t sum = 0;
  for (std::int64_t step = 0; step < levels; ++step) sum += std::ssize(space.steps[step]) - 1;
  return sum;
}

std::int64_t halo_of(const ScaleSpace& space, int first, int end) {
  // A site that ends in the core starts within the drift of it, and may stray as far again.
  const std::int64_t reach =
      std::max(spread(space, space.layers + 2) + kSiftBorder + std::int64_t{2} * kSiftMaxDrift,
               spread(space, space.layers) + space.patch_radius);
  // Doubling the image spoils one pixel.
  std::int64_t spoiled = first == 0 ? std::ssize(space.first_blur) : 0;
  for (int octave = first + 1; octave < end; ++octave) {
    spoiled += spread(space, space.layers) << (octave - 1 - first);
  }
  // Windows start on a pixel that every halving keeps.
  return round_up(spoiled + (reach << (end - 1 - first)), std::int64_t{1} << (end - first));
}

// Of the first level of an octave, where one pass hands it to the next.
std::int64_t handover_bytes(const ScaleSpace& space, int octave) {
  const bool is_stored = octave > 0 && octave < octave_count(space);
  return is_stored ? kFloatBytes * area_of(space.octaves[octave]) : 0;
}

Size2 largest_window(const ScaleSpace& space, const OctavePass& pass) {
  const auto [height, width] = space.octaves[pass.first_octave];
  const std::int64_t side = pass.core_side + 2 * pass.halo;
  return {std::min(side, height), std::min(side, width)};
}

OctavePass pass_of(const ScaleSpace& space, int first, int end, std::int64_t side,
                   std::int64_t halo) {
  OctavePass pass{first, end, side, halo, 0, 0, 0};
  const Size2 window = largest_window(space, pass);
  const SiftBox box{0, 0, static_cast<int>(window.height), static_cast<int>(window.width)};
  pass.pyramid_size = pyramid_size(space, {first, end, box, box});
  pass.held_bytes = pooled(kFloatBytes * pass.pyramid_size + handover_bytes(space, first) +
                           handover_bytes(space, end));

  // These come one after the other. A wide blur on a GPU keeps a level between its two passes.
  const std::int64_t input_pixels = first == 0 ? area_of(window) / (space.upscale ? 4 : 1) : 0;
  pass.peak_bytes =
      pass.held_bytes +
      std::max({pooled(space.input_bytes * input_pixels), pooled(kFloatBytes * area_of(window)),
                search_bytes(pass.pyramid_size, usual_capacity(pass.pyramid_size))});
  return pass;
}

bool fits(const ScaleSpace& space, const OctavePass& pass, std::int64_t max_bytes) {
  return pass.peak_bytes <= max_bytes && area_of(largest_window(space, pass)) <= kMaxPlane;
}

// With the largest tiles that fit, unless those would be nearly all halo.
std::optional<OctavePass> tiled_pass(const ScaleSpace& space, int first, int end,
                                     std::int64_t max_bytes) {
  // The next pass has to work beside this level.
  if (handover_bytes(space, end) > max_bytes / 2) return std::nullopt;
  const std::int64_t halo = halo_of(space, first, end);
  const std::int64_t unit = std::int64_t{1} << (end - first);
  for (std::int64_t side = std::max(kAmpleSide, kAmpleHalos * halo); side >= halo;
       side -= std::max(side / 16, unit)) {
    const OctavePass pass = pass_of(space, first, end, round_up(side, unit), halo);
    if (fits(space, pass, max_bytes)) return pass;
  }
  return std::nullopt;
}

// The pixels of all its windows, which overlap.
std::int64_t work_of(const ScaleSpace& space, const OctavePass& pass) {
  const auto covered = [&](std::int64_t length) {
    return length + 2 * pass.halo * (divide_up(length, pass.core_side) - 1);
  };
  const auto [height, width] = space.octaves[pass.first_octave];
  return covered(height) * covered(width);
}

std::optional<OctavePass> best_pass(const ScaleSpace& space, int first, std::int64_t max_bytes) {
  const Size2 size = space.octaves[first];
  const OctavePass whole =
      pass_of(space, first, octave_count(space), std::max(size.height, size.width), 0);
  const bool is_worth_tiling = first > 0 && area_of(size) > kAmpleSide * kAmpleSide;
  if (!is_worth_tiling && fits(space, whole, max_bytes)) return whole;

  std::optional<OctavePass> best;
  for (int end = first + 1; end <= octave_count(space); ++end) {
    const std::optional<OctavePass> pass = tiled_pass(space, first, end, max_bytes);
    if (pass && (!best || work_of(space, *pass) < work_of(space, *best))) best = pass;
  }
  return best;
}

std::int64_t patch_radius_of(const SiftOptions& options) {
  // In scales: three deviations of the angle's window, or the corner of a descriptor's reach.
  const double reach = std::max(3 * 1.5, 2.5 * std::numbers::sqrt2 * 3 * options.descriptor_scale);
  const double scale = options.sigma * std::exp2(1 + 0.5 / static_cast<double>(options.layers));
  // Room for rounding, the keypoint's distance from its site, and a gradient's neighbours.
  return std::llround(1.01 * reach * scale) + 3;
}

// The image is made dense, and converted unless SiftKernels::prepare reads its dtype.
std::int64_t input_bytes_of(const Array& image) {
  const std::int64_t channels = image.rank() == 3 && image.shape()[0] > 1 ? 3 : 1;
  return channels * (size_of(image.dtype()) + kFloatBytes);
}

}  // namespace

ScaleSpace scale_space(const Array& image, const SiftOptions& options) {
  const std::int64_t zoom = options.upscale ? 2 : 1;
  const double sigma = options.sigma;
  const double given = kInputBlur * static_cast<double>(zoom);
  ScaleSpace space{
      .octaves = {},
      .first_blur = gaussian_weights(std::sqrt(std::max(sigma * sigma - given * given, 0.01))),
      .steps = {},
      .layers = options.layers,
      .patch_radius = patch_radius_of(options),
      .input_bytes = input_bytes_of(image),
      .upscale = options.upscale};

  for (Size2 size{zoom * image.shape()[-2], zoom * image.shape()[-1]};
       std::min(size.height, size.width) >= kSmallestOctave;
       size = {(size.height + 1) / 2, (size.width + 1) / 2}) {
    space.octaves.push_back(size);
  }
  // Each level's blur is `growth` times the last one's.
  const double growth = std::exp2(1 / static_cast<double>(options.layers));
  for (int step = 0; step < options.layers + 2; ++step) {
    space.steps.push_back(
        gaussian_weights(sigma * std::pow(growth, step) * std::sqrt(growth * growth - 1)));
  }
  return space;
}

SiftBox halved(SiftBox box) {
  return {box.top / 2, box.left / 2, (box.bottom + 1) / 2, (box.right + 1) / 2};
}

std::int64_t pyramid_size(const ScaleSpace& space, const Tile& tile) {
  std::int64_t pixels = 0;
  SiftBox box = tile.window;
  for (int octave = tile.first_octave; octave < tile.end_octave; ++octave, box = halved(box)) {
    pixels += area_of({box.bottom - box.top, box.right - box.left});
  }
  return (space.layers + 3) * pixels;
}

std::vector<Tile> tiles_of(const ScaleSpace& space, const OctavePass& pass) {
  const Size2 size = space.octaves[pass.first_octave];
  const auto box = [&](std::int64_t top, std::int64_t left, std::int64_t margin) {
    const auto inside = [](std::int64_t at, std::int64_t length) {
      return static_cast<int>(std::clamp<std::int64_t>(at, 0, length));
    };
    return SiftBox{inside(top - margin, size.height), inside(left - margin, size.width),
                   inside(top + pass.core_side + margin, size.height),
                   inside(left + pass.core_side + margin, size.width)};
  };
  std::vector<Tile> tiles;
  for (std::int64_t top = 0; top < size.height; top += pass.core_side) {
    for (std::int64_t left = 0; left < size.width; left += pass.core_side) {
      tiles.push_back(
          {pass.first_octave, pass.end_octave, box(top, left, 0), box(top, left, pass.halo)});
    }
  }
  return tiles;
}

std::vector<OctavePass> plan_passes(const ScaleSpace& space, std::int64_t max_bytes) {
  std::vector<OctavePass> passes;
  for (int first = 0; first < octave_count(space); first = passes.back().end_octave) {
    const std::optional<OctavePass> pass = best_pass(space, first, max_bytes);
    if (!pass) return {};
    passes.push_back(*pass);
  }
  return passes;
}

std::int64_t usual_capacity(std::int64_t pyramid_size) { return 1024 + pyramid_size / 256; }

std::int64_t search_bytes(std::int64_t pyramid_size, std::int64_t capacity) {
  constexpr std::int64_t kRecordBytes = sizeof(SiftSite) + 2 * sizeof(SiftKeypoint);
  return pooled(kRecordBytes * capacity + pyramid_size / 8);
}

}  // namespace tercet::impl
