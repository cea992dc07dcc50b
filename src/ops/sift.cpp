#include "ops/sift.hpp"

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "core/fail.hpp"
#include "ops/arrange.hpp"
#include "ops/copy.hpp"
#include "ops/gather.hpp"
#include "ops/shape.hpp"
#include "ops/sift_pyramid.hpp"

namespace tercet::impl {
namespace {

constexpr std::int64_t kUsualMaxMemory = std::int64_t{4} << 30;

// Up to here, float32 tells the pixels of the doubled image apart.
constexpr std::int64_t kLongestSide = std::int64_t{1} << 22;

Size2 check_arguments(const Array& image, const SiftOptions& options,
                      std::optional<std::int64_t> max_memory) {
  const std::int64_t channels = image.rank() == 3 ? image.shape()[0] : 1;
  if (image.rank() < 2 || image.rank() > 3 || (channels != 1 && channels != 3 && channels != 4)) {
    fail(Fault::value,
         "image must be [H, W], or [C, H, W] with 1, 3 or 4 channels, but its shape is {}",
         image.shape());
  }
  check_ordered("image", image);
  const Size2 size = check_image("image", image);
  if (std::max(size.height, size.width) > kLongestSide) {
    fail(Fault::value, "the image is {}x{}, past the limit of {} on a side", size.height,
         size.width, kLongestSide);
  }
  check_mask_covers(options, size);
  if (options.mask) check_same_device("image", image, "mask", *options.mask);
  if (max_memory && *max_memory <= 0) {
    fail(Fault::value, "max_memory must be a positive number of bytes, not {}", *max_memory);
  }
  return size;
}

// SiftKeypoints in their final order, and a descriptor for each.
struct Found {
  Array keypoints, descriptors;
};

// Sorts in place.
Array strongest(const Array& keypoints, const SiftOptions& options) {
  Call call(keypoints.device());
  call.kernels().sift.sort(call, call.write(keypoints));
  return slice(keypoints, 0, 0, options.max_features);
}

Array tags_of(const Array& keypoints) {
  constexpr std::int64_t kColumn = offsetof(SiftKeypoint, tag) / sizeof(std::int32_t);
  return slice(keypoints, 1, kColumn, kColumn + 1);
}

// The features of the tiles so far.
class Harvest {
 public:
  Harvest(const SiftOptions& options, Device& device) : options_(options), device_(device) {}

  void add(Found found) {
    count_ += found.keypoints.shape()[0];
    if (count_ > kMaxSide) {
      fail(Fault::value, "the image has more than {} features; set max_features", kMaxSide);
    }
    keypoints_.push_back(std::move(found.keypoints));
    descriptors_.push_back(std::move(found.descriptors));
    if (options_.max_features && count_ / 2 > *options_.max_features) merge();
  }

  Found merged() {
    if (count_ == 0) {
      const std::int64_t length = options_.descriptors ? kSiftDescriptorSize : 0;
      return {empty_records<SiftKeypoint>(0, device_), {{0, length}, DType::uint8, device_}};
    }
    if (keypoints_.size() > 1) merge();
    return {keypoints_.front(), descriptors_.front()};
  }

 private:
  void merge() {
    const Array keypoints = concat(std::exchange(keypoints_, {}), 0);
    const Array descriptors = concat(std::exchange(descriptors_, {}), 0);
    std::vector<std::int32_t> rows(count_);
    std::iota(rows.begin(), rows.end(), 0);
    overwrite(tags_of(keypoints),
              from_host(std::as_bytes(std::span(rows)), {count_, 1}, DType::int32, device_));
    const Array& kept = keypoints_.emplace_back(strongest(keypoints, options_));
    descriptors_.push_back(gather(descriptors, astype(tags_of(kept), DType::int64), 0));
    count_ = kept.shape()[0];
  }

  const SiftOptions& options_;
  Device& device_;
  std::vector<Array> keypoints_, descriptors_;
  std::int64_t count_ = 0;
};

Harvest run_passes(const Array& image, const SiftOptions& options, const ScaleSpace& space,
                   std::span<const OctavePass> passes, std::int64_t max_bytes) {
  Device& device = image.device();
  Harvest harvest(options, device);
  Array source = image;
  for (const OctavePass& pass : passes) {
    const bool is_last = &pass == &passes.back();
    const Size2 size = is_last ? Size2{0, 0} : space.octaves[pass.end_octave];
    const Array next({1, size.height, size.width}, DType::float32, device);
    const Array levels({pass.pyramid_size}, DType::float32, device);
    const std::vector<Tile> tiles = tiles_of(space, pass);
    for (const Tile& tile : tiles) {
      const Pyramid pyramid(space, options, tile, levels, source);
      if (!is_last) pyramid.hand_down(next);
      const Array list = pyramid.detect(max_bytes - pass.held_bytes);
      if (list.is_empty()) continue;
      const Array kept = strongest(list, options);
      // The list is mostly spare room, which the next tile needs.
      const bool is_final = is_last && &tile == &tiles.back();
      harvest.add({is_final ? kept : duplicate(kept), pyramid.describe(kept)});
    }
    source = next;
  }
  return harvest;
}

// Half of what Tercet's own arrays leave, since other programs use the device too.
std::int64_t usual_max_memory(const Device& device) {
  const std::int64_t left = device.hardware().total_memory - device.memory_usage().in_use;
  return std::clamp<std::int64_t>(left / 2, 1, kUsualMaxMemory);
}

[[noreturn]] void fail_to_fit(const ScaleSpace& space, std::int64_t max_bytes) {
  std::int64_t enough = max_bytes;
  while (plan_passes(space, enough).empty()) enough += enough / 16 + 1024;
  fail(Fault::memory,
       "max_memory is {} bytes, too few even for tiles of this image with these options; {} would "
       "do",
       max_bytes, enough);
}

// Only a failure tells for sure how much of a device is free, how large its buffers may be, and how
// dense a texture is. Smaller tiles then give the same features.
Harvest find_features(const Array& image, const SiftOptions& options, std::int64_t max_bytes) {
  const ScaleSpace space = scale_space(image, options);
  if (space.octaves.empty() || options.max_features == 0) return {options, image.device()};
  std::vector<OctavePass> passes = plan_passes(space, max_bytes);
  if (passes.empty()) fail_to_fit(space, max_bytes);
  while (true) {
    try {
      return run_passes(image, options, space, passes, max_bytes);
    } catch (const Error& error) {
      if (error.fault() != Fault::memory) throw;
      const std::int64_t tried = std::ranges::max(passes, {}, &OctavePass::peak_bytes).peak_bytes;
      passes = plan_passes(space, tried / 2);
      if (passes.empty()) throw;
    }
  }
}

}  // namespace

Features sift(const Array& image, const SiftOptions& options,
              std::optional<std::int64_t> max_memory) {
  const Size2 size = check_arguments(image, options, max_memory);
  Device& device = image.device();
  const Found found =
      find_features(image, options, max_memory.value_or(usual_max_memory(device))).merged();

  const std::int64_t count = found.keypoints.shape()[0];
  Features features{.xy = {{count, 2}, DType::float32, device},
                    .scale = {{count}, DType::float32, device},
                    .angle = {{count}, DType::float32, device},
                    .response = {{count}, DType::float32, device},
                    .descriptors = found.descriptors,
                    .image_size = size,
                    .orientation_applied = false,
                    .options = options};
  if (count == 0) return features;
  Call call(device);
  call.kernels().sift.locate(call, call.read(found.keypoints), options.upscale ? 1 : 0,
                             {call.write(features.xy), call.write(features.scale),
                              call.write(features.angle), call.write(features.response)});
  return features;
}

}  // namespace tercet::impl
