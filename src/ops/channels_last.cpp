#include "ops/channels_last.hpp"

#include "ops/copy.hpp"

namespace tercet::impl {
namespace {

// [..., C, H, W] as [..., H, W, C], for extents and strides alike.
Dims channels_to_end(const Dims& dims) {
  return dims.replace_last(3, {dims[-2], dims[-1], dims[-3]});
}

Layout in_storage_order(const Layout& layout) {
  return {channels_to_end(layout.shape), channels_to_end(layout.strides), layout.offset};
}

}  // namespace

bool is_channels_last(const Array& x) {
  return x.rank() >= 3 && !x.layout().is_contiguous() &&
         in_storage_order(x.layout()).is_contiguous();
}

Array empty_channels_last(const Dims& shape, DType dtype, Device& device) {
  return from_pixels(Array(channels_to_end(shape), dtype, device), shape);
}

Array to_channels_last(const Array& x) { return from_pixels(as_pixels(x), x.shape()); }

Array as_pixels(const Array& x) {
  const Dims& shape = x.shape();
  return reshape(contiguous(x.with_layout(in_storage_order(x.layout()))),
                 {shape.replace_last(3, {}).product(), shape[-2], shape[-1], shape[-3]});
}

Array from_pixels(const Array& pixels, const Dims& shape) {
  const Dims strides = Layout::row_major(channels_to_end(shape)).strides;
  return pixels.with_layout({shape,
                             strides.replace_last(3, {strides[-1], strides[-3], strides[-2]}),
                             pixels.layout().offset});
}

}  // namespace tercet::impl
