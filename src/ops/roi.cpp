#include "ops/roi.hpp"

#include <algorithm>
#include <limits>

#include "backend/roi_align.hpp"
#include "base/arithmetic.hpp"
#include "core/call.hpp"
#include "core/fail.hpp"
#include "ops/copy.hpp"
#include "ops/shape.hpp"

namespace tercet::impl {
namespace {

void check_boxes(const Array& rois, double spatial_scale, std::string_view name,
                 const Array& data) {
  check_shape("rois", rois, {-1, 5}, "[K, 5]");
  check_coordinates("rois", rois, data);
  check_same_device("rois", rois, name, data);
  const bool is_scale_good =
      spatial_scale > 0 && spatial_scale <= std::numeric_limits<float>::max();
  if (!is_scale_good) {
    fail(Fault::value, "spatial_scale must be positive and finite, not {}", spatial_scale);
  }
}

void check_bins(std::string_view what, Size2 size) {
  if (std::min(size.height, size.width) < 1) {
    fail(Fault::value, "{} must be at least 1x1, not {}x{}", what, size.height, size.width);
  }
  check_plane(what, size);
}

void check_aligned_sides(std::string_view name, const Dims& shape) {
  if (std::max(shape[2], shape[3]) > kMaxSampledSide) {
    fail(Fault::value, "{} must be at most {} pixels on a side, not {}x{}", name, kMaxSampledSide,
         shape[2], shape[3]);
  }
}

// Returns the result's shape.
Dims check_forward(const Array& image, const Array& rois, Size2 output_size, double spatial_scale) {
  check_shape("x", image, {-1, -1, -1, -1}, "[N, C, H, W]");
  check_image("x", image);
  check_channels(image.shape()[1]);
  check_boxes(rois, spatial_scale, "x", image);
  check_bins("output_size", output_size);
  return {rois.shape()[0], image.shape()[1], output_size.height, output_size.width};
}

void check_backward(const Array& grad, const Array& rois, const Dims& input_shape,
                    double spatial_scale) {
  check_input_shape(input_shape, /*needs_four_axes=*/true);
  check_channels(input_shape[1]);
  check_real("grad", grad);
  check_boxes(rois, spatial_scale, "grad", grad);
  const std::int64_t boxes = rois.shape()[0];
  check_shape("grad", grad, {boxes, input_shape[1], -1, -1},
              fmt::format("[{}, {}, h, w] for these rois and input_shape", boxes, input_shape[1]));
  check_bins("a plane of grad", {grad.shape()[2], grad.shape()[3]});
  if (boxes > kMaxRoiPieces / divide_up(grad.shape()[2], 8) / divide_up(grad.shape()[3], 8)) {
    fail(Fault::value, "grad is {}, past the limit of {} blocks of 8x8 bins in one channel",
         grad.shape(), kMaxRoiPieces);
  }
}

// Sums are made in at least float32, and rounded once.
template <class Kernel>
Array run_backward(const Array& grad, const Array& rois, const Dims& input_shape,
                   const Kernel& kernel) {
  if (grad.is_empty() || input_shape.product() == 0) {
    return zeros(input_shape, grad.dtype(), grad.device());
  }
  const DType real = real_for(grad.dtype());
  Array result(input_shape, grad.dtype(), grad.device());
  const Array incoming = dense(grad, real), boxes = dense(rois, real);
  Call call(grad.device());
  kernel(call, RoiGradients{call.read(incoming), call.read(boxes), {}, call.write(result)});
  return result;
}

Array channels_last(const Array& image) { return permute_dims(image, {0, 2, 3, 1}); }

Array features_of(const Array& image, bool is_planar) {
  return channels_last(is_planar ? contiguous(image) : image);
}

bool lies_channels_last(const Array& image) {
  const std::int64_t channels = image.shape()[1];
  return channels > 1 && channels <= kMostSideBySide &&
         channels_last(image).layout().is_contiguous();
}

}  // namespace

std::pair<Array, Array> roi_pool(const Array& image, const Array& rois, Size2 output_size,
                                 double spatial_scale) {
  check_ordered("x", image);
  const Dims shape = check_forward(image, rois, output_size, spatial_scale);
  const Array values(shape, image.dtype(), image.device());
  const Array argmax(shape, DType::int32, image.device());
  if (values.is_empty()) return {values, argmax};

  const bool is_planar = !lies_channels_last(image) || has_few_large_planes(image.shape(), shape);
  const Array features = features_of(image, is_planar);
  const Array boxes = dense(rois, real_for(rois.dtype()));
  Call call(image.device());
  call.kernels().roi.roi_pool(call, call.read(features), is_planar, call.read(boxes),
                              call.write(values), call.write(argmax), spatial_scale);
  return {values, argmax};
}

Array roi_pool_backward(const Array& grad, const Array& rois, const Array& argmax,
                        const Dims& input_shape, double spatial_scale) {
  check_backward(grad, rois, input_shape, spatial_scale);
  check_shape("argmax", argmax, grad.shape(), fmt::format("{} like grad", grad.shape()));
  check_same_device("argmax", argmax, "grad", grad);
  if (argmax.dtype() != DType::int32) {
    fail(Fault::type, "argmax must be int32, as roi_pool gives it, not {}", argmax.dtype());
  }
  const Array winners = contiguous(argmax);
  return run_backward(grad, rois, input_shape, [&](Call& call, RoiGradients arrays) {
    arrays.argmax = call.read(winners);
    call.kernels().roi.roi_pool_backward(call, arrays, spatial_scale, rois.dtype());
  });
}

Array roi_align(const Array& image, const Array& rois, Size2 output_size,
                const RoiOptions& options) {
  check_pixels("x", image);
  const Dims shape = check_forward(image, rois, output_size, options.spatial_scale);
  check_aligned_sides("x", image.shape());
  if (image.is_empty() || rois.is_empty()) return zeros(shape, image.dtype(), image.device());
  Array values(shape, image.dtype(), image.device());

  const bool is_planar = !lies_channels_last(image);
  const Array features = features_of(image, is_planar);
  const Array boxes = dense(rois, real_for(image.dtype()));
  Call call(image.device());
  call.kernels().roi_align.roi_align(call, call.read(features), is_planar, call.read(boxes),
                                     call.write(values), options);
  return values;
}

Array roi_align_backward(const Array& grad, const Array& rois, const Dims& input_shape,
                         const RoiOptions& options) {
  check_backward(grad, rois, input_shape, options.spatial_scale);
  check_aligned_sides("input_shape", input_shape);
  return run_backward(grad, rois, input_shape, [&](Call& call, const RoiGradients& arrays) {
    call.kernels().roi_align.roi_align_backward(call, arrays, options);
  });
}

}  // namespace tercet::impl
