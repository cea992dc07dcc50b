#include "ops/blur.hpp"

#include <cmath>

#include "backend/blur.hpp"
#include "core/call.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/filter_pixels.hpp"

namespace tercet::impl {

std::vector<double> gaussian_weights(double sigma) {
  const long radius = std::lrint(8 * sigma + 1) / 2;
  std::vector<double> weights{1.0};
  double sum = 1;
  for (long tap = 1; tap <= radius; ++tap) {
    const double distance = static_cast<double>(tap) / sigma;
    sum += 2 * weights.emplace_back(std::exp(-0.5 * distance * distance));
  }
  for (double& weight : weights) weight /= sum;
  return weights;
}

Array gaussian_blur(const Array& image, double sigma) {
  constexpr double kMaxSigma = 4096;
  check_image("x", image);
  check_pixels("x", image);
  check_range("sigma", sigma, 0, kMaxSigma);
  const std::vector<double> weights = gaussian_weights(sigma);
  if (image.is_empty() || weights.size() == 1) return image;

  return filter_pixels(image, image.shape(), [&](const Array& pixels) {
    const Array source =
        pixels.shape()[3] > 1 ? pixels : reshape(pixels, pixels.shape().replace_last(1, {}));
    const Array target(source.shape(), source.dtype(), source.device());
    Call call(image.device());
    call.kernels().blur.blur(call, call.read(source), call.write(target), weights);
    return target;
  });
}

}  // namespace tercet::impl
