// Smoothing of [..., H, W] images.
#pragma once

#include "tercet/array.hpp"
#include "tercet/c/blur.h"

namespace tercet {

/// Borders mirror about the edge pixel.
inline Array gaussian_blur(const Array& x, double sigma) {
  return detail::make_array(tercet_gaussian_blur, x.handle(), sigma, nullptr);
}

}  // namespace tercet
