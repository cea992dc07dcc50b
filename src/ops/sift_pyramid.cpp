#include "ops/sift_pyramid.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "backend/blur.hpp"
#include "base/arithmetic.hpp"
#include "core/fail.hpp"
#include "ops/copy.hpp"
#include "ops/scalar.hpp"
#include "ops/shape.hpp"

namespace tercet::impl {
namespace {

SiftPyramid layout_of(const SiftOptions& options, const Tile& tile) {
  const int first = tile.first_octave;
  const auto layers = static_cast<int>(options.layers);
  SiftPyramid layout{
      .octaves = {},
      .first_octave = first,
      .end_octave = tile.end_octave,
      .core = {tile.core.top << first, tile.core.left << first, tile.core.bottom << first,
               tile.core.right << first},
      .upscale = options.upscale ? 1 : 0,
      .mask_width = options.mask ? static_cast<int>(options.mask->shape()[1]) : 0,
      .criteria = {.layers = layers,
                   .sigma = static_cast<float>(options.sigma),
                   .min_contrast = static_cast<float>(options.contrast_threshold / layers),
                   .edge_ratio = static_cast<float>(options.edge_threshold)},
  };
  std::int64_t offset = 0;
  SiftBox box = tile.window;
  for (int octave = first; octave < tile.end_octave; ++octave, box = halved(box)) {
    layout.octaves[octave] = {.offset = offset,
                              .height = box.bottom - box.top,
                              .width = box.right - box.left,
                              .top = box.top,
                              .left = box.left};
    offset = sift_level_offset(layout.octaves[octave], layers + 3);
  }
  return layout;
}

Array crop(const Array& image, SiftBox box) {
  return slice(slice(image, -2, box.top, box.bottom), -1, box.left, box.right);
}

Array every_second_pixel(const Array& level) {
  return slice(slice(level, -2, {}, {}, 2), -1, {}, {}, 2);
}

void fill_with_gray(const Array& image, int upscale, const Array& gray) {
  const DType dtype = image.dtype();
  const bool is_color = image.rank() == 3 && image.shape()[0] > 1;
  const bool is_read_directly = dtype == DType::uint8 || dtype == DType::uint16;
  const Array pixels =
      dense(is_color ? slice(image, 0, 0, 3) : image, is_read_directly ? dtype : DType::float32);
  const SiftInput input{.height = static_cast<int>(image.shape()[-2]),
                        .width = static_cast<int>(image.shape()[-1]),
                        .is_color = is_color ? 1 : 0,
                        .upscale = upscale,
                        .range = is(dtype, kReal) ? 1 : static_cast<float>(highest_of(dtype))};
  Call call(image.device());
  call.kernels().sift.prepare(call, call.read(pixels), call.write(gray), input);
}

void blur(const Array& source, const Array& target, std::span<const double> weights) {
  Call call(source.device());
  call.kernels().blur.blur(call, call.read(source), call.write(target), weights);
}

}  // namespace

Pyramid::Pyramid(const ScaleSpace& space, const SiftOptions& options, const Tile& tile,
                 Array levels, const Array& source)
    : space_(space),
      options_(options),
      tile_(tile),
      layout_(layout_of(options, tile)),
      levels_(std::move(levels)) {
  fill_first_level(source);
  for (int octave = tile.first_octave; octave < tile.end_octave; ++octave) {
    if (octave > tile.first_octave) {
      overwrite(level(octave, 0), every_second_pixel(level(octave - 1, space.layers)));
    }
    for (int step = 0; step < space.layers + 2; ++step) {
      blur(level(octave, step), level(octave, step + 1), space.steps[step]);
    }
  }
}

void Pyramid::hand_down(const Array& next) const {
  SiftBox core = tile_.core;
  for (int octave = tile_.first_octave + 1; octave < tile_.end_octave; ++octave) {
    core = halved(core);
  }
  const int last = tile_.end_octave - 1;
  const SiftOctave& window = layout_.octaves[last];
  const SiftBox in_window{core.top - window.top, core.left - window.left, core.bottom - window.top,
                          core.right - window.left};
  overwrite(crop(next, halved(core)),
            every_second_pixel(crop(level(last, space_.layers), in_window)));
}

Array Pyramid::detect(std::int64_t max_bytes) const {
  Device& device = levels_.device();
  const std::int64_t size = pyramid_size(space_, tile_);
  std::int64_t capacity = usual_capacity(size);
  while (capacity <= kMaxSide && search_bytes(size, capacity) <= max_bytes) {
    const Array sites = empty_records<SiftSite>(capacity, device);
    const Array keypoints = empty_records<SiftKeypoint>(capacity, device);
    const Array oriented =
        options_.upright ? keypoints : empty_records<SiftKeypoint>(capacity, device);
    const Array claims = zeros({divide_up(size, 32)}, DType::uint32, device);
    const Array counts = zeros({3}, DType::uint32, device);

    Call call(device);
    const auto list = [&](const Array& records, int position) {
      return ListView{call.write(records),
                      call.write(counts.with_layout(Layout::row_major({1}, position)))};
    };
    const SiftKernels& kernels = call.kernels().sift;
    const PyramidView pyramid = view(call);
    kernels.find_extrema(call, pyramid, list(sites, 0));
    kernels.refine(call, pyramid, list(sites, 0), call.write(claims), list(keypoints, 1));
    if (!options_.upright) kernels.orient(call, pyramid, list(keypoints, 1), list(oriented, 2));

    const auto found = to_item<std::array<std::uint32_t, 3>>(counts);
    const std::int64_t longest = std::ranges::max(found);
    if (longest <= capacity) return slice(oriented, 0, 0, found[options_.upright ? 1 : 2]);
    capacity = longest + longest / 2;
  }
  fail(Fault::memory, "the image has too many extrema; raise contrast_threshold or max_memory");
}

Array Pyramid::describe(const Array& keypoints) const {
  Device& device = levels_.device();
  const std::int64_t count = keypoints.shape()[0];
  if (!options_.descriptors) return no_descriptors(count, device);
  Array descriptors({count, kSiftDescriptorSize}, DType::uint8, device);
  const SiftStyle style{.cell = static_cast<float>(3 * options_.descriptor_scale),
                        .is_root = options_.root ? 1 : 0};
  Call call(device);
  call.kernels().sift.describe(call, view(call), call.read(keypoints), style,
                               call.write(descriptors));
  return descriptors;
}

Array Pyramid::level(int octave, std::int64_t index) const {
  const SiftOctave& at = layout_.octaves[octave];
  return levels_.with_layout(
      Layout::row_major({1, at.height, at.width}, sift_level_offset(at, static_cast<int>(index))));
}

void Pyramid::fill_first_level(const Array& source) const {
  const SiftBox window = tile_.window;
  if (tile_.first_octave > 0) return overwrite(level(tile_.first_octave, 0), crop(source, window));
  // The unblurred image borrows the second level's place.
  fill_with_gray(crop(source, options_.upscale ? halved(window) : window), layout_.upscale,
                 level(0, 1));
  blur(level(0, 1), level(0, 0), space_.first_blur);
}

PyramidView Pyramid::view(Call& call) const {
  const View levels = call.read(levels_);
  return {.levels = levels,
          .mask = options_.mask ? call.read(*options_.mask) : levels,
          .layout = layout_};
}

}  // namespace tercet::impl
