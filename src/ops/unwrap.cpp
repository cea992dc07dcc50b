#include "ops/unwrap.hpp"

#include "backend/unwrap.hpp"
#include "core/call.hpp"
#include "core/fail.hpp"
#include "ops/channels_last.hpp"
#include "ops/copy.hpp"

namespace tercet::impl {
namespace {

Array copy_windows(Inner inner, const Array& image, const Tiling& tiling, const Dims& shape) {
  if (image.is_empty()) return zeros(shape, image.dtype(), image.device());
  Array result(shape, image.dtype(), image.device());
  if (is_channels_last(image)) {
    const Array pixels = as_pixels(image);
    Call call(image.device());
    if (call.kernels().unwrap.copy_pixel_windows(call, call.read(pixels), call.write(result),
                                                 tiling, inner)) {
      return result;
    }
  }
  const Array planes = as_planes(image);
  Call call(image.device());
  const auto kernel = inner == Inner::taps ? &UnwrapKernels::unwrap : &UnwrapKernels::unfold;
  (call.kernels().unwrap.*kernel)(call, call.read(planes), call.write(result), tiling);
  return result;
}

}  // namespace

Array unwrap(const Array& image, const Window& window) {
  const Tiling tiling = tile(image, window);
  const Dims shape = image.shape().replace_last(2, {window_count(tiling), tap_count(tiling)});
  return copy_windows(Inner::taps, image, tiling, shape);
}

Array unfold(const Array& image, const Window& window) {
  if (image.rank() < 3) {
    fail(Fault::value, "x must be [N, C, H, W] or [C, H, W], but its shape is {}", image.shape());
  }
  const Tiling tiling = tile(image, window);
  const std::int64_t rows = checked_size({image.shape()[-3], tap_count(tiling)});
  const Dims shape = image.shape().replace_last(3, {rows, window_count(tiling)});
  return copy_windows(Inner::windows, image, tiling, shape);
}

}  // namespace tercet::impl
