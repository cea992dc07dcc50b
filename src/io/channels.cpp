#include "io/channels.hpp"

namespace tercet::impl {
namespace {

template <class Sample>
Raster rgb_to_gray(const Raster& color) {
  const std::int64_t count = color.height() * color.width();
  const std::int64_t channels = color.channels();
  Raster gray(color.height(), color.width(), 1, color.dtype());
  const auto* source = color.row<Sample>(0);
  auto* target = gray.row<Sample>(0);
  for (std::int64_t pixel = 0; pixel < count; ++pixel, source += channels) {
    target[pixel] =
        static_cast<Sample>((299 * source[0] + 587 * source[1] + 114 * source[2] + 500) / 1000);
  }
  return gray;
}

}  // namespace

Array planes_in_mode(const Raster& raster, ImageMode mode) {
  if (mode == ImageMode::unchanged) return raster.planes();

  const bool is_color = raster.channels() >= 3;
  if (mode == ImageMode::gray && is_color) {
    return raster.dtype() == DType::uint8 ? rgb_to_gray<std::uint8_t>(raster).planes()
                                          : rgb_to_gray<std::uint16_t>(raster).planes();
  }
  const Array planes = raster.planes();
  const Layout without_alpha = planes.layout().sliced(0, 0, is_color ? 3 : 1, 1);
  return planes.with_layout(
      without_alpha.broadcast({mode == ImageMode::rgb ? 3 : 1, raster.height(), raster.width()}));
}

Raster cmyk_to_rgb(const Raster& inks, bool is_inverted) {
  const auto light_past = [&](int ink) { return is_inverted ? ink : 255 - ink; };
  const std::int64_t count = inks.height() * inks.width();
  Raster rgb(inks.height(), inks.width(), 3, DType::uint8);
  const std::uint8_t* source = inks.row(0);
  std::uint8_t* target = rgb.row(0);
  for (std::int64_t pixel = 0; pixel < count; ++pixel, source += 4, target += 3) {
    for (int channel = 0; channel < 3; ++channel) {
      target[channel] = (light_past(source[channel]) * light_past(source[3]) + 127) / 255;
    }
  }
  return rgb;
}

}  // namespace tercet::impl
