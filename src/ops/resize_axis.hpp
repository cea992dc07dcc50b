// The banded matrices that take one axis from `input` pixels to `output` pixels, both at least 1.
#pragma once

#include <cstdint>

#include "backend/portable/resize.h"

namespace tercet::impl {

struct ResizeOptions {
  int mode;
  bool align_corners;
  bool antialias;
};

ResizeAxis interpolating_axis(std::int64_t input, std::int64_t output, ResizeOptions options);

// Output pixel i is the mean of those that meet i * input / output .. (i + 1) * input / output.
ResizeAxis averaging_axis(std::int64_t input, std::int64_t output);

inline ResizeAxis identity_axis(std::int64_t length) { return averaging_axis(length, length); }

ResizeAxis transposed(ResizeAxis axis);

}  // namespace tercet::impl
