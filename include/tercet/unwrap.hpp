// Sliding windows copied out as patches (im2col), and added back (col2im). Padding reads as zero.
#pragma once

#include "tercet/array.hpp"
#include "tercet/c/unwrap.h"
#include "tercet/size.hpp"

namespace tercet {

struct UnwrapOptions {
  detail::ByName by_name = {};
  Size2 window = 0;  ///< Required.
  Size2 stride = 1;
  Padding padding = 0;
  Size2 dilation = 1;
  bool ceil_mode = false;
};

struct UnfoldOptions {
  detail::ByName by_name = {};
  Size2 kernel_size = 0;  ///< Required.
  Size2 stride = 1;
  Padding padding = 0;
  Size2 dilation = 1;
  bool ceil_mode = false;
};

namespace detail {

template <class Options>
tercet_window_options window_options(const Options& options) {
  tercet_window_options raw = defaults(tercet_window_options_init);
  raw.stride = options.stride;
  raw.padding = options.padding;
  raw.dilation = options.dilation;
  raw.ceil_mode = options.ceil_mode;
  return raw;
}

}  // namespace detail

/// [..., H, W] to [..., L, kh * kw]: a contiguous row for each of the L windows.
inline Array unwrap(const Array& x, const UnwrapOptions& options) {
  const tercet_window_options raw = detail::window_options(options);
  return detail::make_array(tercet_unwrap, x.handle(), options.window, &raw);
}

/// [..., C, H, W] to [..., C * kh * kw, L]: a column for each window, as in PyTorch.
inline Array unfold(const Array& x, const UnfoldOptions& options) {
  const tercet_window_options raw = detail::window_options(options);
  return detail::make_array(tercet_unfold, x.handle(), options.kernel_size, &raw);
}

/// The adjoint of unwrap, for images of output_size: overlaps add. Takes any dtype but bool.
inline Array wrap(const Array& patches, Size2 output_size, const UnwrapOptions& options) {
  const tercet_window_options raw = detail::window_options(options);
  return detail::make_array(tercet_wrap, patches.handle(), output_size, options.window, &raw);
}

/// The adjoint of unfold, likewise.
inline Array fold(const Array& columns, Size2 output_size, const UnfoldOptions& options) {
  const tercet_window_options raw = detail::window_options(options);
  return detail::make_array(tercet_fold, columns.handle(), output_size, options.kernel_size, &raw);
}

}  // namespace tercet
