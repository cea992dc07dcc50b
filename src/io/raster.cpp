#include "io/raster.hpp"

#include "core/call.hpp"
#include "core/registry.hpp"
#include "ops/copy.hpp"

namespace tercet::impl {

Raster::Raster(std::int64_t height, std::int64_t width, std::int64_t channels, DType dtype)
    : pixels_({height, width, channels}, dtype, host_device()),
      bytes_(Call(host_device()).write(pixels_).data<std::uint8_t>()) {}

Raster::Raster(const Array& planes)
    : pixels_(contiguous(
          to_device(planes.with_layout(planes.layout().permuted({1, 2, 0})), host_device()))),
      bytes_(Call(host_device()).read(pixels_).data<std::uint8_t>()) {}

}  // namespace tercet::impl
