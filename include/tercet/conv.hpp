// Convolution as in neural networks: the kernel is not flipped, and padding reads as zero.
#pragma once

#include <cstdint>
#include <optional>

#include "tercet/array.hpp"
#include "tercet/c/conv.h"
#include "tercet/size.hpp"

namespace tercet {

struct Conv2dOptions {
  std::optional<Array> bias = std::nullopt;  ///< [O]
  Size2 stride = 1;
  Padding padding = 0;
  Size2 dilation = 1;
  std::int64_t groups = 1;  ///< Divides C and O. Each group of filters sees only its own channels.
};

/// [N, C, H, W] or [C, H, W], with a weight of [O, C / groups, kh, kw], to [N, O, h, w] or
/// [O, h, w]. All arrays have one float dtype.
inline Array conv2d(const Array& x, const Array& weight, const Conv2dOptions& options = {}) {
  tercet_conv2d_options raw = detail::defaults(tercet_conv2d_options_init);
  raw.bias = detail::or_null(options.bias);
  raw.stride = options.stride;
  raw.padding = options.padding;
  raw.dilation = options.dilation;
  raw.groups = options.groups;
  return detail::make_array(tercet_conv2d, x.handle(), weight.handle(), &raw);
}

}  // namespace tercet
