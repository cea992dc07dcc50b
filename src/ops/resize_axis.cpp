#include "ops/resize_axis.hpp"

#include <algorithm>
#include <numeric>

#include "base/arithmetic.hpp"

namespace tercet::impl {
namespace {

int longest_band(const ResizeBands& bands) {
  const std::int64_t longest = divide_up(bands.high - bands.low, bands.by.divisor);
  return static_cast<int>(std::min<std::int64_t>(longest, bands.length));
}

// An axis that weighs all of a band alike. Lowest terms make longest_band tight.
ResizeAxis with_bands(std::int64_t input, std::int64_t output, std::int64_t slope, std::int64_t low,
                      std::int64_t high, std::int64_t divisor) {
  const std::int64_t common = std::gcd(slope, divisor);
  const auto reduce = [&](std::int64_t value) {
    return value < 0 ? -divide_up(-value, common) : value / common;
  };
  ResizeAxis axis{};
  axis.bands = {reduce(slope),
                reduce(low),
                reduce(high),
                divider_of(reduce(divisor)),
                static_cast<int>(output),
                static_cast<int>(input)};
  axis.forward = axis.bands;
  axis.mode = kNearest;
  axis.taps = longest_band(axis.bands);
  return axis;
}

// Output pixel i lies (i * step + origin) / pixel past the centre of the first input pixel.
struct Placement {
  std::int64_t step, origin, pixel;
};

Placement place(std::int64_t input, std::int64_t output, ResizeOptions options) {
  if (!options.align_corners) return {2 * input, input - output, 2 * output};
  if (!options.antialias)
    return output > 1 ? Placement{input - 1, 0, output - 1} : Placement{1, 0, 1};

  // PyTorch then takes the scale between the corners, but still starts at the image's edge.
  if (output == 1) return {2, -1, 2};
  return {2 * (input - 1), input - output, 2 * (output - 1)};
}

}  // namespace

ResizeAxis interpolating_axis(std::int64_t input, std::int64_t output, ResizeOptions options) {
  if (options.mode == kNearest || input == output || input == 1) {
    return with_bands(input, output, 2 * input, input, input + 2 * output, 2 * output);
  }
  const auto [step, origin, pixel] = place(input, output, options);
  const std::int64_t unit = options.antialias ? std::max(step, pixel) : pixel;
  const std::int64_t reach = taps_of(options.mode) / 2 * unit;
  ResizeAxis axis =
      with_bands(input, output, step, origin - reach + pixel, origin + reach + pixel - 1, pixel);
  axis.by_pixel = divider_of(pixel);
  axis.step = step;
  axis.origin = origin;
  axis.unit = unit;
  axis.mode = options.mode;
  axis.is_antialiased = options.antialias;
  return axis;
}

ResizeAxis averaging_axis(std::int64_t input, std::int64_t output) {
  return with_bands(input, output, input, 0, input + output - 1, output);
}

// An input pixel is read from the first output whose band ends past it, up to the first whose band
// begins past it.
ResizeAxis transposed(ResizeAxis axis) {
  const auto [slope, low, high, by, count, length] = axis.forward;
  const std::int64_t shift = by.divisor + slope - 1;
  axis.bands = {by.divisor, shift - high, shift - low, divider_of(slope), length, count};
  axis.is_transposed = 1;
  axis.taps = longest_band(axis.bands);
  return axis;
}

}  // namespace tercet::impl
