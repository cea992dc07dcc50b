#pragma once

#include "tercet/elementwise.hpp"

namespace tercet::cli {

// A photo of uint8 or uint16 as either, equally bright.
inline Array with_depth(const Array& photo, DType dtype) {
  constexpr int kRatio = 65535 / 255;
  if (photo.dtype() == dtype) return photo;
  if (dtype == uint16) return multiply(astype(photo, uint16), kRatio);
  return astype(round(divide(astype(photo, float32), kRatio)), uint8);
}

}  // namespace tercet::cli
