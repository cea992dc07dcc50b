#pragma once

#include "api/boundary.hpp"
#include "ops/window.hpp"

namespace tercet::impl {

// For any option struct that places windows.
template <class Options>
Window window_of(const char* size_name, tercet_size2 size, const Options& options) {
  const tercet_padding& padding = options.padding;
  return {.size_name = size_name,
          .size = size_of(size),
          .stride = size_of(options.stride),
          .padding = {padding.top, padding.bottom, padding.left, padding.right},
          .dilation = size_of(options.dilation),
          .ceil_mode = options.ceil_mode != 0};
}

}  // namespace tercet::impl
