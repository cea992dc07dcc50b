#include "ops/sift.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "backend/blur.hpp"
#include "backend/sift.hpp"
#include "base/arithmetic.hpp"
#include "core/call.hpp"
#include "core/fail.hpp"
#include "ops/blur.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"

namespace tercet::impl {
namespace {

constexpr double kInputBlur = 0.5;
constexpr std::int64_t kSmallestOctave = 2 * kSiftBorder + 1;

void check_arguments(const Array& image, const SiftOptions& options) {
  const std::int64_t channels = image.rank() == 3 ? image.shape()[0] : 1;
  if (image.rank() < 2 || image.rank() > 3 || (channels != 1 && channels != 3 && channels != 4)) {
    fail(Fault::value,
         "image must be [H, W], or [C, H, W] with 1, 3 or 4 channels, but its shape is {}",
         image.shape());
  }
  check_ordered("image", image);
  const auto [height, width] = check_image("image", image);
  if (options.upscale) check_plane("the upscaled image", {2 * height, 2 * width});
  check_range("n_layers", options.layers, 1, 32);
  check_range("contrast_threshold", options.contrast_threshold, 0, 1e9);
  check_range("edge_threshold", options.edge_threshold, 1, 1e9);
  check_range("sigma", options.sigma, 0.5, 16);
}

// Halves the image for as long as a keypoint fits inside the border.
SiftPyramid plan_pyramid(const Array& image, const SiftOptions& options) {
  SiftPyramid layout{
      .octaves = {},
      .octave_count = 0,
      .upscale = options.upscale ? 1 : 0,
      .criteria = {.layers = options.layers,
                   .sigma = static_cast<float>(options.sigma),
                   .min_contrast = static_cast<float>(options.contrast_threshold / options.layers),
                   .edge_ratio = static_cast<float>(options.edge_threshold)},
  };
  SiftOctave octave{.offset = 0,
                    .height = static_cast<int>(image.shape()[-2] << layout.upscale),
                    .width = static_cast<int>(image.shape()[-1] << layout.upscale)};
  while (std::min(octave.height, octave.width) >= kSmallestOctave) {
    layout.octaves[layout.octave_count++] = octave;
    octave = {.offset = sift_level_offset(octave, options.layers + 3),
              .height = (octave.height + 1) / 2,
              .width = (octave.width + 1) / 2};
  }
  return layout;
}

float white_of(DType dtype) {
  if (is(dtype, kReal)) return 1;
  const int bits = static_cast<int>(8 * size_of(dtype)) - (is(dtype, kSigned) ? 1 : 0);
  return static_cast<float>(std::ldexp(1.0, bits) - 1);
}

class Pyramid {
 public:
  Pyramid(const SiftPyramid& layout, Device& device)
      : layout_(layout),
        levels_({sift_level_offset(layout.octaves[layout.octave_count - 1],
                                   layout.criteria.layers + 3)},
                DType::float32, device) {}

  void build(const Array& image, double sigma) {
    // The unblurred image borrows the second level's place.
    fill_with_gray(image, level(0, 1));
    const double given = kInputBlur * (layout_.upscale != 0 ? 2 : 1);
    const double missing = std::sqrt(std::max(sigma * sigma - given * given, 0.01));
    blur(level(0, 1), level(0, 0), gaussian_weights(missing));

    // Each level's blur is `growth` times the last one's, in every octave.
    const int layers = layout_.criteria.layers;
    const double growth = std::exp2(1.0 / layers);
    std::vector<std::vector<double>> steps(layers + 2);
    for (int step = 0; step < layers + 2; ++step) {
      steps[step] =
          gaussian_weights(sigma * std::pow(growth, step) * std::sqrt(growth * growth - 1));
    }
    for (int octave = 0; octave < layout_.octave_count; ++octave) {
      if (octave > 0) halve(level(octave - 1, layers), level(octave, 0));
      for (int step = 0; step < layers + 2; ++step) {
        blur(level(octave, step), level(octave, step + 1), steps[step]);
      }
    }
  }

  Device& device() const { return levels_.device(); }
  std::int64_t pixel_count() const { return levels_.size(); }
  PyramidView view(Call& call) const { return {call.read(levels_), layout_}; }

 private:
  Array level(int octave, int index) const {
    const SiftOctave& at = layout_.octaves[octave];
    return levels_.with_layout(
        Layout::row_major({1, at.height, at.width}, sift_level_offset(at, index)));
  }

  void fill_with_gray(const Array& image, const Array& gray) const {
    const bool is_read_directly = image.dtype() == DType::uint8 || image.dtype() == DType::uint16;
    const Array pixels = dense(image, is_read_directly ? image.dtype() : DType::float32);
    const SiftInput input{.height = static_cast<int>(image.shape()[-2]),
                          .width = static_cast<int>(image.shape()[-1]),
                          .is_color = image.rank() == 3 && image.shape()[0] > 1 ? 1 : 0,
                          .upscale = layout_.upscale,
                          .range = white_of(image.dtype())};
    Call call(device());
    call.kernels().sift.prepare(call, call.read(pixels), call.write(gray), input);
  }

  static void blur(const Array& source, const Array& target, std::span<const double> weights) {
    Call call(source.device());
    call.kernels().blur.blur(call, call.read(source), call.write(target), weights);
  }

  static void halve(const Array& source, const Array& target) {
    overwrite(target,
              source.with_layout(source.layout().sliced(1, {}, {}, 2).sliced(2, {}, {}, 2)));
  }

  SiftPyramid layout_;
  Array levels_;
};

template <class Record>
Array empty_records(std::int64_t count, Device& device) {
  return {{count, sizeof(Record) / sizeof(std::int32_t)}, DType::int32, device};
}

// Returns the oriented keypoints, in no order. Reading their number is the one wait for the device,
// unless the lists overflow and the search has to run again.
Array detect(const Pyramid& pyramid) {
  Device& device = pyramid.device();
  // Room to spare for a photo; a dense texture makes the lists grow.
  std::int64_t capacity = 1024 + pyramid.pixel_count() / 256;
  while (capacity <= kMaxSide) {
    const Array sites = empty_records<SiftSite>(capacity, device);
    const Array keypoints = empty_records<SiftKeypoint>(capacity, device);
    const Array oriented = empty_records<SiftKeypoint>(capacity, device);
    const Array claims = zeros({divide_up(pyramid.pixel_count(), 32)}, DType::uint32, device);
    const Array counts = zeros({3}, DType::uint32, device);

    Call call(device);
    const auto list = [&](const Array& records, int position) {
      return ListView{call.write(records),
                      call.write(counts.with_layout(Layout::row_major({1}, position)))};
    };
    const SiftKernels& kernels = call.kernels().sift;
    const PyramidView levels = pyramid.view(call);
    kernels.find_extrema(call, levels, list(sites, 0));
    kernels.refine(call, levels, list(sites, 0), call.write(claims), list(keypoints, 1));
    kernels.orient(call, levels, list(keypoints, 1), list(oriented, 2));

    std::array<std::uint32_t, 3> found{};
    to_host(counts, std::as_writable_bytes(std::span(found)));
    const std::int64_t longest = std::ranges::max(found);
    if (longest <= capacity)
      return oriented.with_layout(oriented.layout().sliced(0, 0, found[2], 1));
    capacity = longest + longest / 2;
  }
  fail(Fault::value, "the image has too many extrema; raise contrast_threshold");
}

Features empty_features(std::int64_t count, Device& device) {
  return {.xy = {{count, 2}, DType::float32, device},
          .scale = {{count}, DType::float32, device},
          .angle = {{count}, DType::float32, device},
          .response = {{count}, DType::float32, device},
          .descriptors = {{count, kSiftDescriptorSize}, DType::uint8, device}};
}

}  // namespace

Features sift(const Array& image, const SiftOptions& options) {
  check_arguments(image, options);
  Device& device = image.device();
  const SiftPyramid layout = plan_pyramid(image, options);
  if (layout.octave_count == 0) return empty_features(0, device);

  Pyramid pyramid(layout, device);
  pyramid.build(image, options.sigma);
  const Array keypoints = detect(pyramid);
  Features features = empty_features(keypoints.shape()[0], device);
  if (keypoints.is_empty()) return features;

  Call call(device);
  call.kernels().sift.sort(call, call.write(keypoints));
  call.kernels().sift.describe(
      call, pyramid.view(call), call.read(keypoints),
      {call.write(features.xy), call.write(features.scale), call.write(features.angle),
       call.write(features.response), call.write(features.descriptors)});
  return features;
}

}  // namespace tercet::impl
