#include "ops/conv.hpp"

#include <algorithm>

#include "backend/matmul.hpp"
#include "backend/unwrap.hpp"
#include "base/arithmetic.hpp"
#include "core/call.hpp"
#include "core/fail.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/multiply.hpp"
#include "ops/shape.hpp"

namespace tercet::impl {
namespace {

// Unfolded windows take twice the input's bytes, within these limits. A CPU does best while they
// stay in its cache, and a GPU with large launches.
constexpr std::int64_t kLeastScratch = 8 << 20;
constexpr std::int64_t kMostHostScratch = 16 << 20, kMostDeviceScratch = 256 << 20;

struct Convolution {
  Array images;   // [N, C, H, W]
  Array weights;  // [O, C / groups, kh, kw]
  std::optional<Array> bias;
  Array result;  // [N, O, h, w]
  std::int64_t groups;
  Tiling tiling;

  std::int64_t group_filters() const { return weights.shape()[0] / groups; }

  ConvLayer layer() const {
    return {images.dtype(), images.shape()[0], groups, weights.shape()[1], group_filters(), tiling};
  }
};

void check_arguments(const Array& x, const Array& weight, const std::optional<Array>& bias,
                     std::int64_t groups) {
  if (x.rank() != 3 && x.rank() != 4) {
    fail(Fault::value, "x must be [N, C, H, W] or [C, H, W], but its shape is {}", x.shape());
  }
  check_real("x", x);
  check_matches_x("weight", weight, x);
  check_shape("weight", weight, {-1, -1, -1, -1}, "[O, C / groups, kh, kw]");
  const std::int64_t channels = x.shape()[-3], filters = weight.shape()[0];
  if (groups < 1 || channels % groups != 0 || filters % groups != 0) {
    fail(Fault::value,
         "groups must be positive and divide both the {} channels of x and the {} filters of "
         "weight, but is {}",
         channels, filters, groups);
  }
  if (weight.shape()[1] != channels / groups) {
    fail(Fault::value,
         "weight must be [O, {}, kh, kw] for {} channels with groups = {}, but its shape is {}",
         channels / groups, channels, groups, weight.shape());
  }
  if (!bias) return;
  check_matches_x("bias", *bias, x);
  if (bias->shape() != Dims{filters}) {
    fail(Fault::value, "bias must be [{}], a value for each filter, but its shape is {}", filters,
         bias->shape());
  }
}

Array part(const Array& x, int axis, std::int64_t first, std::int64_t count) {
  return slice(x, axis, first, first + count);
}

void fill_with_bias(const Array& result, const Array& bias) {
  overwrite(result, reshape(bias, {bias.size(), 1, 1}));
}

// Multiplies the weights by [n, C * taps, l] pixels, into [n, O, l] of the result.
void apply_weights(const Convolution& conv, const Array& pixels, const Array& result) {
  const std::int64_t count = result.shape()[0], windows = result.shape()[2];
  multiply_into({reshape(result, {count, conv.groups, -1, windows})},
                {reshape(conv.weights, {conv.groups, conv.group_filters(), -1})},
                {reshape(pixels, {count, conv.groups, -1, windows})},
                {.adds = conv.bias.has_value()});
}

// [N, C, H * W] for [N, C, H, W].
Array with_flat_planes(const Array& x) { return reshape(x, x.shape().replace_last(2, {-1})); }

bool is_pointwise(const WindowAxis& axis) {
  return axis.size == 1 && axis.before == 0 && (axis.count - 1) * axis.stride < axis.length;
}

void convolve_pointwise(const Convolution& conv) {
  const Layout sampled = conv.images.layout()
                             .sliced(-2, std::nullopt, std::nullopt, conv.tiling.rows.stride)
                             .sliced(-1, std::nullopt, std::nullopt, conv.tiling.columns.stride);
  apply_weights(conv, with_flat_planes(conv.images.with_layout(sampled)),
                with_flat_planes(conv.result));
}

// A window that is far larger than the image would have the kernel work mostly on padding.
bool suits_direct_kernel(const Convolution& conv) {
  const auto is_compact = [](const WindowAxis& axis) {
    return (axis.size - 1) * axis.dilation <= 2 * axis.length;
  };
  if (!is_compact(conv.tiling.rows) || !is_compact(conv.tiling.columns)) return false;
  Call call(conv.images.device());
  return conv.group_filters() <= kFewFilters ||
         call.kernels().matmul.takes_many_filters(call, conv.layer());
}

void convolve_directly(const Convolution& conv) {
  const Array images = contiguous(conv.images), weights = contiguous(conv.weights);
  const Array bias =
      conv.bias ? contiguous(*conv.bias) : Array({0}, images.dtype(), images.device());
  Call call(images.device());
  const ConvViews views{call.read(images), call.read(weights), conv.bias ? call.read(bias) : View{},
                        call.write(conv.result)};
  call.kernels().matmul.convolve(call, views, conv.layer());
}

// The windows from `first` on, up to `count` of them. They start inside the image, as if its
// padding were negative.
WindowAxis some_windows(WindowAxis axis, int first, int count) {
  axis.before -= first * axis.stride;
  axis.count = std::min(count, axis.count - first);
  return axis;
}

Array unfold_part(const Array& images, const Tiling& tiling) {
  const Array planes = as_planes(images);
  Array columns({images.shape()[0], images.shape()[1] * tap_count(tiling), window_count(tiling)},
                images.dtype(), images.device());
  Call call(images.device());
  call.kernels().unwrap.unfold(call, call.read(planes), call.write(columns), tiling);
  return columns;
}

// The size of about equal chunks, none above `most` unless that is 0.
std::int64_t chunk_size(std::int64_t extent, std::int64_t most) {
  return divide_up(extent, divide_up(extent, std::max<std::int64_t>(most, 1)));
}

// A chunk is some whole images, or else some whole rows of windows, or else a part of one row. Its
// windows are so always one run of each plane of the result.
void convolve_unfolded(const Convolution& conv) {
  const Tiling& tiling = conv.tiling;
  const Dims& shape = conv.images.shape();
  const std::int64_t scratch =
      std::clamp(2 * conv.images.bytes(), kLeastScratch,
                 conv.images.device().is_host() ? kMostHostScratch : kMostDeviceScratch);
  const std::int64_t room = scratch / size_of(conv.images.dtype()) / shape[1] / tap_count(tiling);
  const std::int64_t images = chunk_size(shape[0], room / window_count(tiling));
  const auto rows = static_cast<int>(chunk_size(tiling.rows.count, room / tiling.columns.count));
  const auto columns = static_cast<int>(chunk_size(tiling.columns.count, room));

  for (std::int64_t image = 0; image < shape[0]; image += images) {
    const Array source = contiguous(part(conv.images, 0, image, images));
    const Array target = with_flat_planes(part(conv.result, 0, image, images));
    for (int row = 0; row < tiling.rows.count; row += rows) {
      for (int column = 0; column < tiling.columns.count; column += columns) {
        const Tiling chunk{some_windows(tiling.rows, row, rows),
                           some_windows(tiling.columns, column, columns)};
        apply_weights(conv, unfold_part(source, chunk),
                      part(target, 2, row * tiling.columns.count + column, window_count(chunk)));
      }
    }
  }
}

void convolve(Convolution conv) {
  const bool has_one_tap = is_pointwise(conv.tiling.rows) && is_pointwise(conv.tiling.columns);
  if (!has_one_tap && suits_direct_kernel(conv)) return convolve_directly(conv);
  conv.weights = contiguous(conv.weights);  // Once, not for each chunk.
  if (conv.bias) fill_with_bias(conv.result, *conv.bias);
  has_one_tap ? convolve_pointwise(conv) : convolve_unfolded(conv);
}

Array as_batch(const Array& x) {
  return x.rank() == 4 ? x : reshape(x, x.shape().with_inserted(0, 1));
}

}  // namespace

Array conv2d(const Array& x, const Array& weight, const ConvOptions& options) {
  const auto& [bias, stride, padding, dilation, groups] = options;
  check_arguments(x, weight, bias, groups);
  const Tiling tiling = tile(x, {.size_name = "the kernel size of weight",
                                 .size = {weight.shape()[2], weight.shape()[3]},
                                 .stride = stride,
                                 .padding = padding,
                                 .dilation = dilation,
                                 .ceil_mode = false});
  const Dims shape =
      x.shape().replace_last(3, {weight.shape()[0], tiling.rows.count, tiling.columns.count});
  if (x.is_empty() || weight.is_empty()) {
    Array result = zeros(shape, x.dtype(), x.device());
    if (bias) fill_with_bias(result, *bias);
    return result;
  }
  Array result(shape, x.dtype(), x.device());
  convolve({as_batch(x), weight, bias, as_batch(result), groups, tiling});
  return result;
}

}  // namespace tercet::impl
