#include "ops/sample.hpp"

#include <algorithm>

#include "backend/sample.hpp"
#include "backend/sample_backward.hpp"
#include "core/call.hpp"
#include "core/fail.hpp"
#include "ops/copy.hpp"
#include "ops/reduce.hpp"
#include "ops/shape.hpp"

namespace tercet::impl {
namespace {

void check_batch(std::string_view name, std::int64_t batch, std::string_view other_name,
                 std::int64_t other) {
  if (batch == other) return;
  fail(Fault::value, "{} has a batch of {}, but {} has a batch of {}", name, batch, other_name,
       other);
}

// For a grid or theta, of the right shape.
void check_map(std::string_view name, const Array& map, const Array& image) {
  check_coordinates(name, map, image);
  check_same_device(name, map, "x", image);
  check_batch("x", image.shape()[0], name, map.shape()[0]);
}

Size2 check_size(const Dims& size, const Array& theta) {
  if ((size.rank() != 2 && size.rank() != 4) || std::ranges::min(size) < 0) {
    fail(Fault::value, "size must be (H, W) or (N, C, H, W), with no negative extent, not {}",
         size);
  }
  if (size.rank() == 4) check_batch("theta", theta.shape()[0], "size", size[0]);
  check_plane("size", {size[-2], size[-1]});
  return {size[-2], size[-1]};
}

// The image is [N, C, H, W], and the grid's size has been checked.
Sampling plan_sampling(const Array& image, int map, Size2 grid, const SampleOptions& options) {
  const auto [height, width] = check_image("x", image);
  if (std::min(height, width) < 1 || std::max(height, width) > kMaxSampledSide) {
    fail(Fault::value, "x must be from 1 to {} pixels on a side, not {}x{}", kMaxSampledSide,
         height, width);
  }
  check_plane("the image with its margin", {height + 4, width + 4});
  check_channels(image.shape()[1]);
  Sampling sampling{.by_grid_width = divider_of(std::max<std::int64_t>(grid.width, 1)),
                    .across = {},
                    .down = {},
                    .channels = static_cast<int>(image.shape()[1]),
                    .height = static_cast<int>(height),
                    .width = static_cast<int>(width),
                    .grid_height = static_cast<int>(grid.height),
                    .grid_width = static_cast<int>(grid.width),
                    .taps = taps_of(options.mode),
                    .padding = options.padding,
                    .align_corners = options.align_corners ? 1 : 0,
                    .map = map};
  sampling.across = ruler_of(sampling.width, sampling);
  sampling.down = ruler_of(sampling.height, sampling);
  return sampling;
}

Size2 check_grid(std::string_view name, const Array& grid) {
  check_shape(name, grid, {-1, -1, -1, 2}, "[N, H, W, 2]");
  const Size2 size{grid.shape()[1], grid.shape()[2]};
  check_plane("the grid", size);
  return size;
}

Sampling plan_for_grid(const Array& image, const Array& grid, const SampleOptions& options) {
  check_shape("x", image, {-1, -1, -1, -1}, "[N, C, H, W]");
  const Size2 size = check_grid("grid", grid);
  check_map("grid", grid, image);
  return plan_sampling(image, kGridMap, size, options);
}

Sampling plan_for_theta(const Array& image, const Array& theta, const Dims& size,
                        const SampleOptions& options) {
  check_shape("x", image, {-1, -1, -1, -1}, "[N, C, H, W]");
  check_shape("theta", theta, {-1, 2, 3}, "[N, 2, 3]");
  check_map("theta", theta, image);
  return plan_sampling(image, kAffineMap, check_size(size, theta), options);
}

StripPlan strips_of(const Array& grid, int rows, bool align_corners) {
  return plan_strips(grid.shape()[0], static_cast<int>(grid.shape()[1]),
                     static_cast<int>(grid.shape()[2]), rows, align_corners ? 1 : 0);
}

Dims sampled_shape(const Array& image, const Sampling& sampling) {
  return image.shape().replace_last(2, {sampling.grid_height, sampling.grid_width});
}

Array sample(const Array& image, const Array& map, const Sampling& sampling) {
  Array samples(sampled_shape(image, sampling), image.dtype(), image.device());
  if (samples.is_empty()) return samples;

  const Array pixels = contiguous(image);
  const Array maps = dense(map, real_for(image.dtype()));
  Call call(image.device());
  call.kernels().sample.sample(call, call.read(pixels), call.read(maps), call.write(samples),
                               sampling);
  return samples;
}

NeededGradients sample_backward(const Array& grad, const Array& image, const Array& map,
                                const Sampling& sampling, SampleNeeds needs) {
  const Dims shape = sampled_shape(image, sampling);
  check_shape("grad", grad, shape, fmt::format("{} like the samples", shape));
  check_same_device("grad", grad, "x", image);
  if (grad.dtype() != image.dtype()) {
    fail(Fault::type, "grad must be {} like x, not {}", image.dtype(), grad.dtype());
  }
  Device& device = image.device();
  const bool finds_image = needs.grad_image && !grad.is_empty();
  const bool finds_map = needs.grad_map && !grad.is_empty() && sampling.taps > 1;
  NeededGradients result;
  if (needs.grad_image && !finds_image) result.image = zeros(image.shape(), image.dtype(), device);
  if (needs.grad_map && !finds_map) result.map = zeros(map.shape(), map.dtype(), device);
  if (!finds_image && !finds_map) return result;

  const Array incoming = contiguous(grad);
  const Array maps = dense(map, real_for(image.dtype()));
  const Array pixels = finds_map ? contiguous(image) : incoming;  // Else they are not read.
  const Array grad_grid({finds_map ? shape[0] : 0, shape[2], shape[3], 2}, maps.dtype(), device);
  if (finds_image) result.image.emplace(image.shape(), image.dtype(), device);
  {
    Call call(device);
    const SampleGradients views{.grad = call.read(incoming),
                                .images = call.read(pixels),
                                .maps = call.read(maps),
                                .grad_images = finds_image ? call.write(*result.image) : View{},
                                .grad_grid = finds_map ? call.write(grad_grid) : View{}};
    call.kernels().sample_backward.sample_backward(call, views, sampling);
  }
  if (finds_map) {
    const bool is_aligned = sampling.align_corners != 0;
    result.map =
        astype(sampling.map == kGridMap ? grad_grid : affine_grid_backward(grad_grid, is_aligned),
               map.dtype());
  }
  return result;
}

// In float64 where the device has it, since the cofactors cancel.
Array invert_homographies(const Array& homography) {
  Device& device = homography.device();
  const Array matrices =
      dense(homography, device.hardware().has_float64 ? DType::float64 : DType::float32);
  Array inverses(matrices.shape(), matrices.dtype(), device);
  if (inverses.is_empty()) return inverses;
  Call call(device);
  call.kernels().sample.invert_homographies(call, call.read(matrices), call.write(inverses));
  return inverses;
}

}  // namespace

Array grid_sample(const Array& image, const Array& grid, const SampleOptions& options) {
  check_pixels("x", image);
  return sample(image, grid, plan_for_grid(image, grid, options));
}

NeededGradients grid_sample_backward(const Array& grad, const Array& image, const Array& grid,
                                     const SampleOptions& options, SampleNeeds needs) {
  check_real("x", image);
  return sample_backward(grad, image, grid, plan_for_grid(image, grid, options), needs);
}

Array affine_grid(const Array& theta, const Dims& size, bool align_corners) {
  check_shape("theta", theta, {-1, 2, 3}, "[N, 2, 3]");
  check_real("theta", theta);
  const auto [height, width] = check_size(size, theta);

  const Array matrices = dense(theta, real_for(theta.dtype()));
  const Array grid({theta.shape()[0], height, width, 2}, matrices.dtype(), theta.device());
  if (!grid.is_empty()) {
    Call call(theta.device());
    call.kernels().sample.affine_grid(call, call.read(matrices), call.write(grid),
                                      strips_of(grid, kFilledRows, align_corners));
  }
  return astype(grid, theta.dtype());
}

Array affine_grid_backward(const Array& grad, bool align_corners) {
  check_grid("grad", grad);
  check_real("grad", grad);
  const std::int64_t batch = grad.shape()[0];
  if (grad.is_empty()) return zeros({batch, 2, 3}, grad.dtype(), grad.device());

  const Array incoming = dense(grad, real_for(grad.dtype()));
  const StripPlan plan = strips_of(grad, kSummedRows, align_corners);
  const Array parts({batch, 2, 3, plan.count / batch}, incoming.dtype(), grad.device());
  {
    Call call(grad.device());
    call.kernels().sample_backward.sum_strips(call, call.read(incoming), call.write(parts), plan);
  }
  return astype(sum(parts, {.axes = Dims{3}}), grad.dtype());
}

Array spatial_transformer(const Array& image, const Array& theta, const Dims& size,
                          const SampleOptions& options) {
  check_pixels("x", image);
  return sample(image, theta, plan_for_theta(image, theta, size, options));
}

NeededGradients spatial_transformer_backward(const Array& grad, const Array& image,
                                             const Array& theta, const SampleOptions& options,
                                             SampleNeeds needs) {
  check_real("x", image);
  check_shape("grad", grad, {-1, -1, -1, -1}, "[N, C, h, w]");
  const auto [height, width] = check_image("grad", grad);
  return sample_backward(grad, image, theta, plan_for_theta(image, theta, {height, width}, options),
                         needs);
}

Array warp_perspective(const Array& image, const Array& homography, Size2 size,
                       const SampleOptions& options) {
  check_pixels("x", image);
  if (image.rank() < 2 || image.rank() > 4) {
    fail(Fault::value, "x must be [H, W], [C, H, W] or [N, C, H, W], but its shape is {}",
         image.shape());
  }
  const bool has_many = homography.rank() == 3;
  check_shape("homography", homography, has_many ? Dims{-1, 3, 3} : Dims{3, 3},
              "[3, 3] or [N, 3, 3]");
  if (homography.dtype() != real_for(homography.dtype())) {
    fail(Fault::type, "homography must be float32 or float64, not {}", homography.dtype());
  }
  check_same_device("homography", homography, "x", image);
  check_plane("size", size);

  Array images = image;
  while (images.rank() < 4) images = expand_dims(images, {0});
  const std::int64_t batch = images.shape()[0];
  if (has_many) check_batch("x", batch, "homography", homography.shape()[0]);
  const Sampling sampling = plan_sampling(images, kProjectiveMap, size, options);
  const Array inverses = broadcast_to(invert_homographies(homography), {batch, 3, 3});
  return reshape(sample(images, inverses, sampling),
                 image.shape().replace_last(2, {size.height, size.width}));
}

}  // namespace tercet::impl
