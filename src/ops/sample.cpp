#include "ops/sample.hpp"

#include <algorithm>

#include "backend/sample.hpp"
#include "backend/sample_backward.hpp"
#include "core/call.hpp"
#include "core/fail.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"

namespace tercet::impl {
namespace {

// Past this, float32 cannot name every pixel.
constexpr std::int64_t kMaxSampledSide = (std::int64_t{1} << 24) - 2;

Sampling plan_sampling(const Array& image, const Array& grid, const SampleOptions& options) {
  check_shape("x", image, {-1, -1, -1, -1}, "[N, C, H, W]");
  check_shape("grid", grid, {-1, -1, -1, 2}, "[N, H, W, 2]");
  check_coordinates("grid", grid, image);
  check_same_device("grid", grid, "x", image);
  if (grid.shape()[0] != image.shape()[0]) {
    fail(Fault::value, "x has a batch of {}, but grid has a batch of {}", image.shape()[0],
         grid.shape()[0]);
  }
  const auto [height, width] = check_image("x", image);
  if (std::min(height, width) < 1 || std::max(height, width) > kMaxSampledSide) {
    fail(Fault::value, "x must be from 1 to {} pixels on a side, not {}x{}", kMaxSampledSide,
         height, width);
  }
  check_plane("the image with its margin", {height + 4, width + 4});
  check_plane("the grid", {grid.shape()[1], grid.shape()[2]});
  check_channels(image.shape()[1]);
  return {.channels = static_cast<int>(image.shape()[1]),
          .height = static_cast<int>(height),
          .width = static_cast<int>(width),
          .grid_height = static_cast<int>(grid.shape()[1]),
          .grid_width = static_cast<int>(grid.shape()[2]),
          .padding = options.padding,
          .align_corners = options.align_corners ? 1 : 0};
}

Dims sampled_shape(const Array& image, const Sampling& sampling) {
  return image.shape().replace_last(2, {sampling.grid_height, sampling.grid_width});
}

}  // namespace

Array grid_sample(const Array& image, const Array& grid, const SampleOptions& options) {
  check_pixels("x", image);
  const Sampling sampling = plan_sampling(image, grid, options);
  Array samples(sampled_shape(image, sampling), image.dtype(), image.device());
  if (samples.is_empty()) return samples;

  const Array pixels = contiguous(image);
  const Array points = dense(grid, real_for(image.dtype()));
  Call call(image.device());
  call.kernels().sample.grid_sample(call, call.read(pixels), call.read(points), call.write(samples),
                                    sampling);
  return samples;
}

std::pair<Array, Array> grid_sample_backward(const Array& grad, const Array& image,
                                             const Array& grid, const SampleOptions& options) {
  check_real("x", image);
  const Sampling sampling = plan_sampling(image, grid, options);
  const Dims shape = sampled_shape(image, sampling);
  check_shape("grad", grad, shape, fmt::format("{} like the samples", shape));
  check_same_device("grad", grad, "x", image);
  if (grad.dtype() != image.dtype()) {
    fail(Fault::type, "grad must be {} like x, not {}", image.dtype(), grad.dtype());
  }
  Device& device = image.device();
  if (grad.is_empty()) {
    return {zeros(image.shape(), image.dtype(), device), zeros(grid.shape(), grid.dtype(), device)};
  }

  const Array incoming = contiguous(grad);
  const Array pixels = contiguous(image);
  const Array points = dense(grid, real_for(image.dtype()));
  const Array grad_image(image.shape(), image.dtype(), device);
  const Array grad_points(grid.shape(), points.dtype(), device);
  Call call(device);
  call.kernels().sample_backward.grid_sample_backward(call, call.read(incoming), call.read(pixels),
                                                      call.read(points), call.write(grad_image),
                                                      call.write(grad_points), sampling);
  return {grad_image, astype(grad_points, grid.dtype())};
}

Array affine_grid(const Array& theta, const Dims& size, bool align_corners) {
  check_shape("theta", theta, {-1, 2, 3}, "[N, 2, 3]");
  check_real("theta", theta);
  if ((size.rank() != 2 && size.rank() != 4) || std::ranges::min(size) < 0) {
    fail(Fault::value, "size must be (H, W) or (N, C, H, W), with no negative extent, not {}",
         size);
  }
  const std::int64_t batch = theta.shape()[0];
  if (size.rank() == 4 && size[0] != batch) {
    fail(Fault::value, "theta has a batch of {}, but size has a batch of {}", batch, size[0]);
  }
  check_plane("size", {size[-2], size[-1]});

  const Array matrices = dense(theta, real_for(theta.dtype()));
  const Array grid({batch, size[-2], size[-1], 2}, matrices.dtype(), theta.device());
  if (!grid.is_empty()) {
    Call call(theta.device());
    call.kernels().sample.affine_grid(call, call.read(matrices), call.write(grid), align_corners);
  }
  return astype(grid, theta.dtype());
}

}  // namespace tercet::impl
