#include "ops/sample_backward.hpp"

#include "backend/sample_backward.hpp"
#include "core/call.hpp"
#include "core/fail.hpp"
#include "ops/channels_last.hpp"
#include "ops/copy.hpp"
#include "ops/reduce.hpp"
#include "ops/sample_plan.hpp"

namespace tercet::impl {
namespace {

NeededGradients sample_backward(const Array& grad, const Array& image, const Array& map,
                                const Sampling& sampling, SampleNeeds needs) {
  const Dims shape = sampled_shape(image, sampling);
  check_shape("grad", grad, shape, fmt::format("{} like the samples", shape));
  check_matches_x("grad", grad, image);
  Device& device = image.device();
  const bool finds_image = needs.grad_image && !grad.is_empty();
  // A matrix has no use for the zeros that points get under `nearest`.
  const bool finds_map =
      needs.grad_map && !grad.is_empty() && (sampling.taps > 1 || sampling.map == kGridMap);
  NeededGradients result;
  if (needs.grad_image && !finds_image) result.image = zeros(image.shape(), image.dtype(), device);
  if (needs.grad_map && !finds_map) result.map = zeros(map.shape(), map.dtype(), device);
  if (!finds_image && !finds_map) return result;

  const bool is_interleaved = reads_pixels(grad, sampling);
  const Array incoming = is_interleaved ? grad : contiguous(grad);
  const Array maps = dense(map, real_for(image.dtype()));
  const bool has_pixels = reads_pixels(image, sampling);
  const Array pixels = has_pixels || !finds_map || sampling.taps == 1 ? image : contiguous(image);
  const Array grad_grid({finds_map ? shape[0] : 0, shape[2], shape[3], 2}, maps.dtype(), device);
  if (finds_image) {
    result.image = is_interleaved ? empty_channels_last(image.shape(), image.dtype(), device)
                                  : Array(image.shape(), image.dtype(), device);
  }
  {
    Call call(device);
    const SampleGradients views{.grad = call.read(incoming),
                                .images = call.read(pixels),
                                .maps = call.read(maps),
                                .grad_images = finds_image ? call.write(*result.image) : View{},
                                .grad_grid = finds_map ? call.write(grad_grid) : View{},
                                .is_grad_interleaved = is_interleaved,
                                .are_images_interleaved = has_pixels};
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

}  // namespace

NeededGradients grid_sample_backward(const Array& grad, const Array& image, const Array& grid,
                                     const SampleOptions& options, SampleNeeds needs) {
  check_real("x", image);
  return sample_backward(grad, image, grid, plan_for_grid(image, grid, options), needs);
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

NeededGradients spatial_transformer_backward(const Array& grad, const Array& image,
                                             const Array& theta, const SampleOptions& options,
                                             SampleNeeds needs) {
  check_real("x", image);
  check_shape("grad", grad, {-1, -1, -1, -1}, "[N, C, h, w]");
  const auto [height, width] = check_image("grad", grad);
  return sample_backward(grad, image, theta, plan_for_theta(image, theta, {height, width}, options),
                         needs);
}

}  // namespace tercet::impl
