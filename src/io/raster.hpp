#pragma once

#include <cstdint>
#include <span>

#include "core/array.hpp"

namespace tercet::impl {

// Pixels as files hold them: dense [H, W, C] of uint8 or uint16, in host memory.
class Raster {
 public:
  // With values that are not set.
  Raster(std::int64_t height, std::int64_t width, std::int64_t channels, DType dtype);

  // From [C, H, W] on any device, whose memory it may share.
  explicit Raster(const Array& planes);

  std::int64_t height() const { return pixels_.shape()[0]; }
  std::int64_t width() const { return pixels_.shape()[1]; }
  std::int64_t channels() const { return pixels_.shape()[2]; }
  DType dtype() const { return pixels_.dtype(); }
  std::int64_t row_bytes() const { return width() * channels() * size_of(dtype()); }

  template <class Sample = std::uint8_t>
  Sample* row(std::int64_t y) const {
    return reinterpret_cast<Sample*>(bytes_ + y * row_bytes());
  }

  template <class Sample>
  std::span<Sample> samples() const {
    return {row<Sample>(0), row<Sample>(height())};
  }

  // A [C, H, W] view.
  Array planes() const { return pixels_.with_layout(pixels_.layout().permuted({2, 0, 1})); }

 private:
  Array pixels_;
  std::uint8_t* bytes_;
};

}  // namespace tercet::impl
