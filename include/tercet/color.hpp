// Conversions between colour spaces.
#pragma once

#include "tercet/array.hpp"
#include "tercet/c/color.h"

namespace tercet {

/// Takes [..., C, H, W] to [..., 1, H, W] of the same dtype: 0.299 R + 0.587 G + 0.114 B, as
/// read_image's gray mode has it. Alpha is dropped, and a gray image stays as it is.
inline Array rgb_to_gray(const Array& image) {
  return detail::make_array(tercet_rgb_to_gray, image.handle(), nullptr);
}

}  // namespace tercet
