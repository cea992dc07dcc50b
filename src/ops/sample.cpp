#include "ops/sample.hpp"

#include "backend/sample.hpp"
#include "core/call.hpp"
#include "core/fail.hpp"
#include "ops/channels_last.hpp"
#include "ops/copy.hpp"
#include "ops/sample_plan.hpp"
#include "ops/shape.hpp"

namespace tercet::impl {
namespace {

Array sample(const Array& image, const Array& map, const Sampling& sampling) {
  const Dims shape = sampled_shape(image, sampling);
  const bool is_interleaved = reads_pixels(image, sampling);
  const bool stays_so = is_interleaved && sampling.channels > kFewChannels;
  Array samples = stays_so ? empty_channels_last(shape, image.dtype(), image.device())
                           : Array(shape, image.dtype(), image.device());
  if (samples.is_empty()) return samples;

  const Array pixels = is_interleaved ? as_pixels(image) : contiguous(image);
  const bool is_own_grid = sampling.map == kGridMap && map.dtype() == image.dtype();
  const Array maps = dense(map, is_own_grid ? map.dtype() : real_for(image.dtype()));
  const Array target = stays_so ? as_pixels(samples) : samples;
  Call call(image.device());
  const auto kernel = is_interleaved ? &SampleKernels::sample_pixels : &SampleKernels::sample;
  (call.kernels().sample.*kernel)(call, call.read(pixels), call.read(maps), call.write(target),
                                  sampling);
  return samples;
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

Array spatial_transformer(const Array& image, const Array& theta, const Dims& size,
                          const SampleOptions& options) {
  check_pixels("x", image);
  return sample(image, theta, plan_for_theta(image, theta, size, options));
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
