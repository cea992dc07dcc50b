#include "io/channels.hpp"

#include <span>
#include <vector>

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

template <class Sample>
Raster inks_to_light(const Raster& inks, bool is_inverted) {
  constexpr std::uint32_t kFull = std::numeric_limits<Sample>::max();
  const auto light_past = [&](std::uint32_t ink) { return is_inverted ? ink : kFull - ink; };
  const std::int64_t count = inks.height() * inks.width();
  const std::int64_t channels = inks.channels();
  Raster rgb(inks.height(), inks.width(), channels - 1, inks.dtype());
  const auto* source = inks.row<Sample>(0);
  auto* target = rgb.row<Sample>(0);
  for (std::int64_t pixel = 0; pixel < count; ++pixel, source += channels) {
    for (int channel = 0; channel < 3; ++channel) {
      *target++ = (light_past(source[channel]) * light_past(source[3]) + kFull / 2) / kFull;
    }
    if (channels > 4) *target++ = source[4];
  }
  return rgb;
}

template <class Sample>
void stretch_samples(std::span<Sample> samples, std::uint32_t most) {
  if (most == std::numeric_limits<Sample>::max()) return;
  std::vector<Sample> table(most + 1);
  for (std::uint32_t value = 0; value <= most; ++value)
    table[value] = stretched<Sample>(value, most);
  for (Sample& sample : samples) sample = table[sample];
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
  return inks.dtype() == DType::uint8 ? inks_to_light<std::uint8_t>(inks, is_inverted)
                                      : inks_to_light<std::uint16_t>(inks, is_inverted);
}

void stretch(const Raster& raster, std::uint32_t most) {
  if (raster.dtype() == DType::uint8) return stretch_samples(raster.samples<std::uint8_t>(), most);
  stretch_samples(raster.samples<std::uint16_t>(), most);
}

}  // namespace tercet::impl
