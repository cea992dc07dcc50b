#include "ops/resize.hpp"

#include "backend/resize.hpp"
#include "core/call.hpp"
#include "core/fail.hpp"
#include "ops/copy.hpp"
#include "ops/filter_pixels.hpp"

namespace tercet::impl {
namespace {

std::int64_t plane_size(const Array& pixels) { return pixels.shape()[1] * pixels.shape()[2]; }

// Neighbouring threads or lanes take the interleaved runs of a band. Going down, they have the
// columns to share as well.
constexpr int kRunsDown = 8, kRunsAcross = 16, kRunsOfPlane = 32;

// Applies one axis of [outer, length, inner] by itself, however long its bands are.
Array sum_bands(Array source, ResizeAxis axis, int runs, DType dtype) {
  const std::int64_t inner = source.shape()[2];
  while (true) {
    const std::int64_t chunks = divide_up(axis.taps, std::int64_t{runs} * kMostResizeTaps);
    const Array sums({source.shape()[0], axis.bands.count, chunks, inner},
                     chunks == 1 ? dtype : real_for(dtype), source.device());
    Call call(source.device());
    call.kernels().resize.sum_bands(call, call.read(source), call.write(sums), axis, runs);
    if (chunks == 1) return sums;
    source = reshape(sums, {-1, chunks, inner});
    axis = averaging_axis(chunks, 1);
  }
}

// Whether going down first would make far more pixels than the source or the result has.
bool swells_on_the_way(const ResizeBands& down, const ResizeBands& across) {
  constexpr std::int64_t kTolerated = 4;
  return down.count > kTolerated * down.length && across.length > kTolerated * across.count;
}

bool only_picks(const ResizeAxis& axis) { return axis.taps == 1 && !axis.is_transposed; }

// Takes and gives [images, H, W, C].
Array resize_pixels(Array pixels, ResizeAxis down, ResizeAxis across) {
  const DType dtype = pixels.dtype();
  const std::int64_t images = pixels.shape()[0], channels = pixels.shape()[3];
  const std::int64_t height = down.bands.count, width = across.bands.count;
  const Dims shape{images, height, width, channels};
  if (height * width == 1 && is_mean(down) && is_mean(across) &&
      std::int64_t{down.taps} * across.taps == plane_size(pixels)) {
    return sum_bands(reshape(pixels, {images, -1, channels}), averaging_axis(plane_size(pixels), 1),
                     kRunsOfPlane, dtype);
  }

  // Rows are the cheaper way to shrink an image before a pass of its own goes across.
  constexpr std::int64_t kWorthAPass = 8;
  const bool is_across_long = across.taps > kMostResizeTaps;
  if (down.taps > kMostResizeTaps || (is_across_long && down.bands.length > kWorthAPass * height)) {
    const Array rows = reshape(pixels, {images, down.bands.length, -1});
    pixels =
        reshape(sum_bands(rows, down, kRunsDown, real_for(dtype)), {images, height, -1, channels});
    down = identity_axis(height);
  }
  if (is_across_long || swells_on_the_way(down.bands, across.bands)) {
    const Array rows = reshape(pixels, {-1, across.bands.length, channels});
    const DType summed = down.bands.length == height ? dtype : real_for(dtype);
    pixels = reshape(sum_bands(rows, across, kRunsAcross, summed), {images, -1, width, channels});
    across = identity_axis(width);
  }
  if (pixels.shape() == shape && pixels.dtype() == dtype) return pixels;

  const Array target(shape, dtype, pixels.device());
  Call call(pixels.device());
  const ResizeKernels& kernels = call.kernels().resize;
  if (only_picks(down) && only_picks(across) && pixels.dtype() == dtype) {
    kernels.pick(call, call.read(pixels), call.write(target), down, across);
  } else {
    kernels.resize(call, call.read(pixels), call.write(target), down, across);
  }
  return target;
}

Array apply_axes(const Array& image, const ResizeAxis& down, const ResizeAxis& across) {
  const Dims shape = image.shape().replace_last(2, {down.bands.count, across.bands.count});
  return filter_pixels(image, shape,
                       [&](const Array& pixels) { return resize_pixels(pixels, down, across); });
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
  check_input_shape(input_shape);
  if (input_shape.rank() != grad.rank() ||
      input_shape.replace_last(2, {}) != grad.shape().replace_last(2, {})) {
    fail(Fault::value, "input_shape must be grad's {} but for its last two extents, not {}",
         grad.shape(), input_shape);
  }
}

template <class AxisFor>
Array backward(const Array& grad, const Dims& input_shape, const AxisFor& axis_for) {
  if (input_shape.product() == 0 || grad.is_empty()) {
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
