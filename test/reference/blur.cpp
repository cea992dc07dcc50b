#include "reference/blur.hpp"

#include <cmath>
#include <numeric>
#include <vector>

namespace tercet::test::reference {
namespace {

// OpenCV's kernel for floats: 8 sigma + 1 taps, rounded and made odd.
std::vector<double> kernel_of(double sigma) {
  std::vector<double> kernel(std::lrint(8 * sigma + 1) | 1);
  for (Index tap = 0; tap < std::ssize(kernel); ++tap) {
    const Index offset = tap - std::ssize(kernel) / 2;
    kernel[tap] = offset == 0 ? 1 : std::exp(-std::pow(static_cast<double>(offset) / sigma, 2) / 2);
  }
  const double sum = std::accumulate(kernel.begin(), kernel.end(), 0.0);
  for (double& weight : kernel) weight /= sum;
  return kernel;
}

Index mirror(Index position, Index length) {
  if (position >= 0 && position < length) return position;
  if (length == 1) return 0;
  const Index phase = std::abs(position) % (2 * length - 2);
  return phase < length ? phase : 2 * length - 2 - phase;
}

// Along the axis of that length whose elements lie `stride` apart.
std::vector<double> convolve(const std::vector<double>& values, const std::vector<double>& kernel,
                             Index length, Index stride) {
  std::vector<double> result(values.size());
  std::vector<double> padded(length + kernel.size() - 1);
  for (Index line = 0; line * length < std::ssize(values); ++line) {
    const Index first = line / stride * stride * length + line % stride;
    for (Index at = 0; at < std::ssize(padded); ++at) {
      padded[at] = values[first + mirror(at - std::ssize(kernel) / 2, length) * stride];
    }
    for (Index at = 0; at < length; ++at) {
      result[first + at * stride] =
          std::transform_reduce(kernel.begin(), kernel.end(), &padded[at], 0.0);
    }
  }
  return result;
}

}  // namespace

Tensor gaussian_blur(const Tensor& x, double sigma) {
  const std::vector<double> kernel = kernel_of(sigma);
  const std::vector<double> across = convolve(x.doubles(), kernel, x.extent(-1), 1);
  return Tensor::from_doubles(x.shape(), convolve(across, kernel, x.extent(-2), x.extent(-1)));
}

}  // namespace tercet::test::reference
