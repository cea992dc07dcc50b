#include "ops/pool.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <optional>

#include "backend/average.hpp"
#include "backend/pool.hpp"
#include "backend/unpool.hpp"
#include "core/call.hpp"
#include "core/fail.hpp"
#include "ops/channels_last.hpp"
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

// The order in memory of an op's arrays. Kernels take all as [images, H, W, C], and planes as
// images of one channel.
class Order {
 public:
  Order() = default;

  // That of the input, if an image of it and one of the result are small enough for kernels.
  Order(const Array& input, const Dims& result_shape) : is_last_(is_channels_last(input)) {
    for (const Dims& shape : {input.shape(), result_shape}) {
      is_last_ = is_last_ && shape[-2] * shape[-1] <= std::numeric_limits<int>::max() /
                                                          std::max<std::int64_t>(shape[-3], 1);
    }
  }

  Array empty(const Dims& shape, DType dtype, Device& device) const {
    return is_last_ ? empty_channels_last(shape, dtype, device) : Array(shape, dtype, device);
  }

  // Returns x itself if that will do.
  Array arranged(const Array& x) const { return is_last_ ? to_channels_last(x) : contiguous(x); }

  // For the view of an array that is in this order.
  View images(View view) const {
    const Dims& shape = view.shape;
    const std::int64_t height = shape[-2], width = shape[-1], channels = is_last_ ? shape[-3] : 1;
    view.shape = {shape.replace_last(is_last_ ? 3 : 2, {}).product(), height, width, channels};
    view.strides = {height * width * channels, width * channels, channels, 1};
    return view;
  }

 private:
  bool is_last_ = false;
};

void find_maxima(const Array& image, const Tiling& tiling, Order order, const Array& values,
                 const Array* indices) {
  if (values.is_empty()) return;
  const Array pixels = order.arranged(image);
  Call call(image.device());
  std::optional<View> index_view;
  if (indices != nullptr) index_view = order.images(call.write(*indices));
  call.kernels().pool.max_pool(call, order.images(call.read(pixels)),
                               order.images(call.write(values)), index_view, tiling);
}

Array maxima(const Array& image, const Tiling& tiling) {
  check_ordered("x", image);
  const Dims shape = pooled_shape(image.shape(), tiling);
  const Order order(image, shape);
  Array values = order.empty(shape, image.dtype(), image.device());
  find_maxima(image, tiling, order, values, nullptr);
  return values;
}

std::pair<Array, Array> locate_maxima(const Array& image, const Tiling& tiling, DType index_dtype) {
  check_index_dtype("index_dtype", index_dtype);
  check_ordered("x", image);
  const Dims shape = pooled_shape(image.shape(), tiling);
  const Order order(image, shape);
  std::pair results{order.empty(shape, image.dtype(), image.device()),
                    order.empty(shape, index_dtype, image.device())};
  find_maxima(image, tiling, order, results.first, &results.second);
  return results;
}

Array route_to_maxima(const Array& grad, const Array& indices, const Dims& input_shape,
                      const Tiling& tiling) {
  check_grad(grad, input_shape, tiling);
  check_indices(indices, "grad", grad);
  if (grad.is_empty()) return zeros(input_shape, grad.dtype(), grad.device());
  const Order order(grad, input_shape);
  Array result = order.empty(input_shape, grad.dtype(), grad.device());
  const Array grads = order.arranged(grad), winners = order.arranged(indices);
  Call call(grad.device());
  call.kernels().unpool.max_pool_backward(call, order.images(call.read(grads)),
                                          order.images(call.read(winners)),
                                          order.images(call.write(result)), tiling);
  return result;
}

}  // namespace

Array max_pool2d(const Array& image, const Window& window) {
  return maxima(image, tile_for_pooling(check_image("x", image), window));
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
  return maxima(image, tile_adaptively(check_image("x", image), output_size));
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
  const Order order(values, shape);
  Array result = order.empty(shape, values.dtype(), values.device());
  if (result.is_empty()) return result;
  const Array sources = order.arranged(values), places = order.arranged(indices);
  Call call(values.device());
  call.kernels().unpool.max_unpool(call, order.images(call.read(sources)),
                                   order.images(call.read(places)),
                                   order.images(call.write(result)));
  return result;
}

Array avg_pool2d(const Array& image, const Window& window, bool counts_padding) {
  check_pixels("x", image);
  const Tiling tiling = tile_for_pooling(check_image("x", image), window);
  const Dims shape = pooled_shape(image.shape(), tiling);
  const Order order = has_long_windows(tiling) ? Order() : Order(image, shape);
  Array means = order.empty(shape, image.dtype(), image.device());
  if (means.is_empty()) return means;
  const Array pixels = order.arranged(image);
  Call call(image.device());
  call.kernels().average.average_pool(call, order.images(call.read(pixels)),
                                      order.images(call.write(means)), tiling,
                                      counted_tiling(tiling, window.padding, counts_padding));
  return means;
}

Array avg_pool2d_backward(const Array& grad, const Dims& input_shape, const Window& window,
                          bool counts_padding) {
  const Tiling tiling = tile_for_pooling(check_input_shape(input_shape), window);
  check_grad(grad, input_shape, tiling);
  if (grad.is_empty()) return zeros(input_shape, grad.dtype(), grad.device());
  const Order order(grad, input_shape);
  Array result = order.empty(input_shape, grad.dtype(), grad.device());
  const Array grads = order.arranged(grad);
  Call call(grad.device());
  call.kernels().average.average_pool_backward(
      call, order.images(call.read(grads)), order.images(call.write(result)), tiling,
      counted_tiling(tiling, window.padding, counts_padding));
  return result;
}

}  // namespace tercet::impl
