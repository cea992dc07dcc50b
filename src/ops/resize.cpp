#include "ops/resize.hpp"

#include <algorithm>

#include "backend/resize.hpp"
#include "core/call.hpp"
#include "core/fail.hpp"
#include "ops/copy.hpp"
#include "ops/reduce.hpp"

namespace tercet::impl {
namespace {

Size2 plane_of(const Dims& shape) { return {shape[-2], shape[-1]}; }

// Applies one axis of [outer, length, inner] by itself, without rounding. A long band is cut into
// parts, which keeps all threads busy and each run of additions short.
Array apply_in_parts(const Array& source, const ResizeAxis& axis) {
  constexpr std::int64_t kTapsInPart = 64;
  const std::int64_t outer = source.shape()[0], inner = source.shape()[2];
  const std::int64_t parts =
      axis.taps <= kMostResizeTaps
          ? 1
          : round_up(divide_up(axis.taps, kTapsInPart), inner == 1 ? kResizePartStep : 1);
  const Array sums({outer, axis.bands.count, parts, inner}, real_for(source.dtype()),
                   source.device());
  Call call(source.device());
  call.kernels().resize.sum_parts(call, call.read(source), call.write(sums), axis);
  return parts == 1 ? sums : sum(sums, {Dims{2}});
}

// Whether going down first would make far more pixels than the source or the result has.
bool swells_on_the_way(const ResizeBands& down, const ResizeBands& across) {
  constexpr std::int64_t kTolerated = 4;
  return down.count > kTolerated * down.length && across.length > kTolerated * across.count;
}

Array apply_axes(const Array& image, ResizeAxis down, ResizeAxis across) {
  const std::int64_t height = down.bands.count, width = across.bands.count;
  Array planes = as_planes(image);
  const std::int64_t count = planes.shape()[0];
  if (down.taps > kMostResizeTaps) {
    planes = reshape(apply_in_parts(planes, down), {count, height, -1});
    down = identity_axis(height);
  }
  if (across.taps > kMostResizeTaps || swells_on_the_way(down.bands, across.bands)) {
    const Array rows = reshape(planes, {-1, across.bands.length, 1});
    planes = reshape(apply_in_parts(rows, across), {count, -1, width});
    across = identity_axis(width);
  }
  if (const Dims shape{count, height, width};
      planes.shape() != shape || planes.dtype() != image.dtype()) {
    const Array target(shape, image.dtype(), planes.device());
    Call call(planes.device());
    call.kernels().resize.resize(call, call.read(planes), call.write(target), down, across);
    planes = target;
  }
  return reshape(planes, image.shape().replace_last(2, {height, width}));
}

// `axis_for` takes the lengths of an axis in the forward pass's input and output.
template <class AxisFor>
Array forward(const Array& image, std::string_view size_name, Size2 size, const AxisFor& axis_for) {
  const Size2 plane = check_image("x", image);
  check_pixels("x", image);
  check_plane(size_name, size);
  const Dims shape = image.shape().replace_last(2, {size.height, size.width});
  if (checked_size(shape) == 0) return {shape, image.dtype(), image.device()};
  if (image.is_empty()) {
    fail(Fault::value, "x must have at least one pixel in a plane, but its shape is {}",
         image.shape());
  }
  return apply_axes(image, axis_for(plane.height, size.height), axis_for(plane.width, size.width));
}

void check_gradient(const Array& grad, const Dims& input_shape) {
  check_image("grad", grad);
  check_real("grad", grad);
  if (input_shape.rank() != grad.rank() ||
      input_shape.replace_last(2, {}) != grad.shape().replace_last(2, {})) {
    fail(Fault::value, "input_shape must be grad's {} but for its last two extents, not {}",
         grad.shape(), input_shape);
  }
  check_plane("input_shape's plane", plane_of(input_shape));
}

template <class AxisFor>
Array backward(const Array& grad, const Dims& input_shape, const AxisFor& axis_for) {
  if (checked_size(input_shape) == 0 || grad.is_empty()) {
    return zeros(input_shape, grad.dtype(), grad.device());
  }
  return apply_axes(grad, transposed(axis_for(input_shape[-2], grad.shape()[-2])),
                    transposed(axis_for(input_shape[-1], grad.shape()[-1])));
}

auto interpolation(ResizeOptions options) {
  if (options.mode == kNearest && (options.align_corners || options.antialias)) {
    fail(Fault::value, "{} needs mode bilinear or bicubic, not nearest",
         options.align_corners ? "align_corners" : "antialias");
  }
  return [options](std::int64_t input, std::int64_t output) {
    return interpolating_axis(input, output, options);
  };
}

}  // namespace

Array resize(const Array& image, Size2 size, ResizeOptions options) {
  return forward(image, "size", size, interpolation(options));
}

Array resize_backward(const Array& grad, const Dims& input_shape, ResizeOptions options) {
  check_gradient(grad, input_shape);
  return backward(grad, input_shape, interpolation(options));
}

Array adaptive_avg_pool2d(const Array& image, Size2 output_size) {
  check_image("x", image);
  const bool is_global = output_size.height == 1 && output_size.width == 1;
  if (is_global && is(image.dtype(), kReal) && !image.is_empty()) {
    return mean(contiguous(image), {Dims{-2, -1}, /*keepdims=*/true});
  }
  return forward(image, "output_size", output_size, averaging_axis);
}

Array adaptive_avg_pool2d_backward(const Array& grad, const Dims& input_shape) {
  // A global average spreads evenly, so a small plane may be filled as one row, in whole vectors.
  constexpr std::int64_t kSmallPlane = 4096;
  check_gradient(grad, input_shape);
  const std::int64_t area = input_shape[-2] * input_shape[-1];
  const bool is_row = grad.shape()[-2] * grad.shape()[-1] == 1 && area <= kSmallPlane;
  const Dims shape = is_row ? input_shape.replace_last(2, {1, area}) : input_shape;
  return reshape(backward(grad, shape, averaging_axis), input_shape);
}

}  // namespace tercet::impl
