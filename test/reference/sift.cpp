#include "reference/sift.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "reference/blur.hpp"
#include "reference/sample.hpp"

namespace tercet::test::reference {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

// With half-pixel bilinear weights.
Tensor doubled(const Tensor& gray) {
  const Size2 size{2 * gray.extent(0), 2 * gray.extent(1)};
  const Tensor image = Tensor::from_doubles({1, 1, gray.extent(0), gray.extent(1)}, gray.doubles());
  const Tensor grid = affine_grid({{1, 2, 3}, float64, {1, 0, 0, 0, 1, 0}}, size, false);
  return Tensor::from_doubles(
      {size.height, size.width},
      grid_sample(image, grid, {.padding_mode = PaddingMode::border}).doubles());
}

// The share of a sample that goes to a bin so far away.
double share(double distance) { return std::max(1 - std::abs(distance), 0.0); }

void normalise(std::array<double, 128>& values) {
  const double norm =
      std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
  for (double& value : values) value /= norm;
}

}  // namespace

Tensor to_gray(const Tensor& image) {
  Tensor gray({image.extent(1), image.extent(2)}, float64);
  const Index area = gray.size();
  for (Index at = 0; at < area; ++at) {
    gray.set(at,
             (0.299 * image[at] + 0.587 * image[area + at] + 0.114 * image[2 * area + at]) / 255);
  }
  return gray;
}

ScaleSpace::ScaleSpace(const Tensor& gray, const SiftOptions& options)
    : options_(options), base_(options.upscale ? doubled(gray) : gray) {}

const Tensor& ScaleSpace::level(int index) {
  if (!levels_.contains(index)) {
    const double given = options_.upscale ? 1 : 0.5;
    const double sigma = options_.sigma * std::exp2(static_cast<double>(index) / options_.n_layers);
    levels_.emplace(index, gaussian_blur(base_, std::sqrt(sigma * sigma - given * given)));
  }
  return levels_.at(index);
}

std::vector<ScaleSpace::Gradient> ScaleSpace::gradients_around(const Keypoint& keypoint,
                                                               double reach) {
  const double zoom = options_.upscale ? 2 : 1;
  const double x = (keypoint.x + 0.5) * zoom - 0.5;
  const double y = (keypoint.y + 0.5) * zoom - 0.5;
  const double scale = keypoint.scale * zoom;
  const auto index =
      static_cast<int>(std::lround(options_.n_layers * std::log2(scale / options_.sigma)));
  const Index step = Index{1} << (std::max(index - 1, 0) / options_.n_layers);
  const Tensor& pixels = level(index);
  const Index width = pixels.extent(1);

  std::vector<Gradient> gradients;
  for (Index row = step; row + step < pixels.extent(0); row += step) {
    const double dy = (static_cast<double>(row) - y) / scale;
    if (std::abs(dy) > reach) continue;
    for (Index column = step; column + step < width; column += step) {
      const double dx = (static_cast<double>(column) - x) / scale;
      if (std::abs(dx) > reach) continue;
      const Index at = row * width + column;
      const auto gx = static_cast<double>(pixels[at + step] - pixels[at - step]);
      const auto gy = static_cast<double>(pixels[at + step * width] - pixels[at - step * width]);
      gradients.push_back({dx, dy, std::hypot(gx, gy), std::atan2(gy, gx)});
    }
  }
  return gradients;
}

std::vector<double> ScaleSpace::orientations(const Keypoint& keypoint) {
  constexpr int kBins = 36;
  constexpr double kWindow = 1.5;
  std::array<double, kBins> histogram{};
  for (const auto& [dx, dy, magnitude, angle] : gradients_around(keypoint, 3 * kWindow)) {
    const double weight = magnitude * std::exp(-(dx * dx + dy * dy) / (2 * kWindow * kWindow));
    const long centre = std::lround(angle * kBins / kTurn) + kBins - 2;
    // Smooths as it goes, with the binomial kernel.
    for (int tap = 0; const int factor : {1, 4, 6, 4, 1}) {
      histogram[(centre + tap++) % kBins] += factor * weight;
    }
  }

  std::vector<double> angles;
  for (int bin = 0; bin < kBins; ++bin) {
    const double before = histogram[(bin + kBins - 1) % kBins];
    const double peak = histogram[bin];
    const double after = histogram[(bin + 1) % kBins];
    if (peak > before && peak > after && peak >= 0.8 * std::ranges::max(histogram)) {
      angles.push_back((bin + (before - after) / (2 * (before - 2 * peak + after))) * kTurn /
                       kBins);
    }
  }
  return angles;
}

std::array<double, 128> ScaleSpace::descriptor(const Keypoint& keypoint, double angle) {
  const double width = 3 * options_.descriptor_scale;
  std::array<double, 128> values{};
  for (const Gradient& sample : gradients_around(keypoint, 2.5 * std::numbers::sqrt2 * width)) {
    const double u = (sample.dx * std::cos(angle) + sample.dy * std::sin(angle)) / width;
    const double v = (sample.dy * std::cos(angle) - sample.dx * std::sin(angle)) / width;
    const double direction = (angle - sample.angle) * 8 / kTurn;
    const double weight = sample.magnitude * std::exp(-(u * u + v * v) / 8);
    for (int cell = 0; cell < 16; ++cell) {
      const int row = cell / 4;
      const double cell_weight = weight * share(v + 1.5 - row) * share(u + 1.5 - cell % 4);
      for (int bin = 0; bin < 8 && cell_weight > 0; ++bin) {
        values[8 * cell + bin] += cell_weight * share(std::remainder(direction - bin, 8));
      }
    }
  }
  normalise(values);
  for (double& value : values) value = std::min(value, 0.2);
  normalise(values);
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  for (double& value : values) {
    value = std::min(512 * (options_.root ? std::sqrt(value / sum) : value), 255.0);
  }
  return values;
}

}  // namespace tercet::test::reference
