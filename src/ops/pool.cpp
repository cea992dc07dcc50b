#include "ops/pool.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "backend/average.hpp"
#include "backend/pool.hpp"
#include "backend/unpool.hpp"
#include "core/call.hpp"
#include "core/fail.hpp"
#include "ops/copy.hpp"

namespace tercet::impl {
namespace {

Tiling tile_for_pooling(Size2 plane, const Window& window) {
  const Tiling tiling = tile(plane, window);
  check_windows_touch_image(tiling, window);
  return tiling;
}

// Windows that divide the length evenly slide like any others, and take their faster kernels.
WindowAxis adaptive_axis(int length, int count) {
  if (count == 0) return {length, 1, 1, 1, 0, 0};
  const int widest = (length - std::gcd(length, count) + count - 1) / count + 1;
  return {length, widest, length % count == 0 ? widest : kAdaptiveStride, 1, 0, count};
}

Tiling tile_adaptively(Size2 plane, Size2 size) {
  check_plane("output_size", size);
  if (plane.height * plane.width == 0 && size.height * size.width > 0) {
    fail(Fault::value, "a {}x{} image has no pixel to pool to {}x{}", plane.height, plane.width,
         size.height, size.width);
  }
  return {adaptive_axis(static_cast<int>(plane.height), static_cast<int>(size.height)),
          adaptive_axis(static_cast<int>(plane.width), static_cast<int>(size.width))};
}

// The tiling whose real taps are those that an average divides by.
Tiling counted_tiling(Tiling tiling, const Padding& padding, bool counts_padding) {
  if (!counts_padding) return tiling;
  tiling.rows.length += static_cast<int>(padding.top + padding.bottom);
  tiling.columns.length += static_cast<int>(padding.left + padding.right);
  tiling.rows.before = tiling.columns.before = 0;
  return tiling;
}

Dims pooled_shape(const Dims& input_shape, const Tiling& tiling) {
  return input_shape.replace_last(2, {tiling.rows.count, tiling.columns.count});
}

Size2 check_input_shape(const Dims& shape) {
  if (shape.rank() < 2 || std::ranges::min(shape) < 0) {
    fail(Fault::value, "input_shape must be [..., H, W], with no negative extent, not {}", shape);
  }
  check_plane("input_shape's plane", {shape[-2], shape[-1]});
  return {shape[-2], shape[-1]};
}

void check_grad(const Array& grad, const Dims& input_shape, const Tiling& tiling) {
  check_real("grad", grad);
  const Dims shape = pooled_shape(input_shape, tiling);
  if (grad.shape() != shape) {
    fail(Fault::value, "grad must be {} like the pooled input, but its shape is {}", shape,
         grad.shape());
  }
}

void check_index_dtype(std::string_view name, DType dtype) {
  if (dtype != DType::int32 && dtype != DType::int64) {
    fail(Fault::type, "{} must be int32 or int64, not {}", name, dtype);
  }
}

void check_indices(const Array& indices, std::string_view other_name, const Array& other) {
  check_index_dtype("indices", indices.dtype());
  if (indices.shape() != other.shape()) {
    fail(Fault::value, "indices must be {} like {}, but its shape is {}", other.shape(), other_name,
         indices.shape());
  }
  check_same_device("indices", indices, other_name, other);
}

Array find_maxima(const Array& image, const Tiling& tiling, const Array* indices = nullptr) {
  check_ordered("x", image);
  Array values(pooled_shape(image.shape(), tiling), image.dtype(), image.device());
  if (values.is_empty()) return values;
  const Array planes = as_planes(image);
  Call call(image.device());
  const auto index_view = indices != nullptr ? std::optional(call.write(*indices)) : std::nullopt;
  call.kernels().pool.max_pool(call, call.read(planes), call.write(values), index_view, tiling);
  return values;
}

std::pair<Array, Array> locate_maxima(const Array& image, const Tiling& tiling, DType index_dtype) {
  check_index_dtype("index_dtype", index_dtype);
  const Array indices(pooled_shape(image.shape(), tiling), index_dtype, image.device());
  return {find_maxima(image, tiling, &indices), indices};
}

Array route_to_maxima(const Array& grad, const Array& indices, const Dims& input_shape,
                      const Tiling& tiling) {
  check_grad(grad, input_shape, tiling);
  check_indices(indices, "grad", grad);
  if (grad.is_empty()) return zeros(input_shape, grad.dtype(), grad.device());
  Array result(input_shape, grad.dtype(), grad.device());
  const Array grads = as_planes(grad), winners = as_planes(indices), planes = as_planes(result);
  Call call(grad.device());
  call.kernels().unpool.max_pool_backward(call, call.read(grads), call.read(winners),
                                          call.write(planes), tiling);
  return result;
}

}  // namespace

Array max_pool2d(const Array& image, const Window& window) {
  return find_maxima(image, tile_for_pooling(check_image("x", image), window));
}

std::pair<Array, Array> max_pool2d_with_argmax(const Array& image, const Window& window,
                                               DType index_dtype) {
  return locate_maxima(image, tile_for_pooling(check_image("x", image), window), index_dtype);
}

Array max_pool2d_backward(const Array& grad, const Array& indices, const Dims& input_shape,
                          const Window& window) {
  return route_to_maxima(grad, indices, input_shape,
                         tile_for_pooling(check_input_shape(input_shape), window));
}

Array adaptive_max_pool2d(const Array& image, Size2 output_size) {
  return find_maxima(image, tile_adaptively(check_image("x", image), output_size));
}

std::pair<Array, Array> adaptive_max_pool2d_with_argmax(const Array& image, Size2 output_size,
                                                        DType index_dtype) {
  return locate_maxima(image, tile_adaptively(check_image("x", image), output_size), index_dtype);
}

Array adaptive_max_pool2d_backward(const Array& grad, const Array& indices,
                                   const Dims& input_shape) {
  const Size2 plane = check_input_shape(input_shape);
  return route_to_maxima(grad, indices, input_shape,
                         tile_adaptively(plane, check_image("grad", grad)));
}

Array max_unpool2d(const Array& values, const Array& indices, Size2 output_size) {
  check_image("values", values);
  check_indices(indices, "values", values);
  check_plane("output_size", output_size);
  const Dims shape = values.shape().replace_last(2, {output_size.height, output_size.width});
  if (values.is_empty()) return zeros(shape, values.dtype(), values.device());
  Array result(shape, values.dtype(), values.device());
  if (result.is_empty()) return result;
  const Array sources = as_planes(values), places = as_planes(indices), planes = as_planes(result);
  Call call(values.device());
  call.kernels().unpool.max_unpool(call, call.read(sources), call.read(places), call.write(planes));
  return result;
}

Array avg_pool2d(const Array& image, const Window& window, bool counts_padding) {
  check_pixels("x", image);
  const Tiling tiling = tile_for_pooling(check_image("x", image), window);
  Array means(pooled_shape(image.shape(), tiling), image.dtype(), image.device());
  if (means.is_empty()) return means;
  const Array planes = as_planes(image);
  Call call(image.device());
  call.kernels().average.average_pool(call, call.read(planes), call.write(means), tiling,
                                      counted_tiling(tiling, window.padding, counts_padding));
  return means;
}

Array avg_pool2d_backward(const Array& grad, const Dims& input_shape, const Window& window,
                          bool counts_padding) {
  const Tiling tiling = tile_for_pooling(check_input_shape(input_shape), window);
  check_grad(grad, input_shape, tiling);
  if (grad.is_empty()) return zeros(input_shape, grad.dtype(), grad.device());
  Array result(input_shape, grad.dtype(), grad.device());
  const Array grads = as_planes(grad), planes = as_planes(result);
  Call call(grad.device());
  call.kernels().average.average_pool_backward(
      call, call.read(grads), call.write(planes), tiling,
      counted_tiling(tiling, window.padding, counts_padding));
  return result;
}

}  // namespace tercet::impl
