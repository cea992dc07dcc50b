#include "ops/roi.hpp"

#include <algorithm>
#include <limits>

#include "backend/roi.hpp"
#include "core/call.hpp"
#include "core/fail.hpp"
#include "ops/copy.hpp"
#include "ops/shape.hpp"

namespace tercet::impl {

std::pair<Array, Array> roi_pool(const Array& image, const Array& rois, Size2 output_size,
                                 double spatial_scale) {
  check_shape("x", image, {-1, -1, -1, -1}, "[N, C, H, W]");
  check_image("x", image);
  check_ordered("x", image);
  check_shape("rois", rois, {-1, 5}, "[K, 5]");
  check_coordinates("rois", rois, image);
  check_same_device("rois", rois, "x", image);
  if (std::min(output_size.height, output_size.width) < 1) {
    fail(Fault::value, "output_size must be at least 1x1, not {}x{}", output_size.height,
         output_size.width);
  }
  check_plane("output_size", output_size);
  check_channels(image.shape()[1]);
  const bool is_scale_good =
      spatial_scale > 0 && spatial_scale <= std::numeric_limits<float>::max();
  if (!is_scale_good) {
    fail(Fault::value, "spatial_scale must be positive and finite, not {}", spatial_scale);
  }

  const Dims shape{rois.shape()[0], image.shape()[1], output_size.height, output_size.width};
  const Array values(shape, image.dtype(), image.device());
  const Array argmax(shape, DType::int32, image.device());
  if (values.is_empty()) return {values, argmax};

  // Boxes overlap and channels share their bins, so staging the channels last pays on every device.
  const Array features = contiguous(permute_dims(image, {0, 2, 3, 1}));
  const Array boxes = dense(rois, real_for(rois.dtype()));
  Call call(image.device());
  call.kernels().roi.roi_pool(call, call.read(features), call.read(boxes), call.write(values),
                              call.write(argmax), spatial_scale);
  return {values, argmax};
}

}  // namespace tercet::impl
