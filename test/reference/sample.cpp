#include "reference/sample.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace tercet::test::reference {
namespace {

// A place along one axis, and its derivative by the grid coordinate.
struct Position {
  double pixel, slope;
};

Position reflect(Position given, double low, double high) {
  if (!std::isfinite(given.pixel)) return {kNaN, 0};
  if (low == high) return {low, 0};
  const double period = 2 * (high - low);
  const double phase = given.pixel - low - period * std::floor((given.pixel - low) / period);
  return phase <= period / 2 ? Position{low + phase, given.slope}
                             : Position{low + period - phase, -given.slope};
}

Position locate(double coordinate, Index length, const GridSampleOptions& options) {
  const auto last = static_cast<double>(length - 1);
  Position place{to_pixels(coordinate, length, options.align_corners),
                 options.align_corners ? last / 2 : (last + 1) / 2};
  if (options.padding_mode == PaddingMode::zeros) return place;
  if (options.padding_mode == PaddingMode::reflection) {
    const double margin = options.align_corners ? 0 : 0.5;
    place = reflect(place, -margin, last + margin);
  }
  if (place.pixel <= 0) return {0, 0};
  if (place.pixel >= last) return {last, 0};
  return place;
}

// One of the four pixels around a point.
struct Corner {
  Index at;  // Within the plane.
  double weight, weight_by_x, weight_by_y;
};

struct Footprint {
  bool is_nan;
  std::vector<Corner> corners;  // Those inside the image.
};

Footprint footprint_of(const Tensor& x, const Tensor& grid, Index point,
                       const GridSampleOptions& options) {
  const Position across = locate(static_cast<double>(grid[2 * point]), x.extent(3), options);
  const Position down = locate(static_cast<double>(grid[2 * point + 1]), x.extent(2), options);
  Footprint footprint{std::isnan(across.pixel) || std::isnan(down.pixel), {}};
  for (const int below : {0, 1}) {
    for (const int right : {0, 1}) {
      const double row = std::floor(down.pixel) + below;
      const double column = std::floor(across.pixel) + right;
      const bool is_inside = row >= 0 && row < static_cast<double>(x.extent(2)) && column >= 0 &&
                             column < static_cast<double>(x.extent(3));
      if (!is_inside) continue;
      const double row_weight = 1 - std::abs(down.pixel - row);
      const double column_weight = 1 - std::abs(across.pixel - column);
      footprint.corners.push_back(
          {.at = static_cast<Index>(row) * x.extent(3) + static_cast<Index>(column),
           .weight = row_weight * column_weight,
           .weight_by_x = (2 * right - 1) * across.slope * row_weight,
           .weight_by_y = (2 * below - 1) * down.slope * column_weight});
    }
  }
  return footprint;
}

// The grid coordinate of a pixel's centre.
double centre_of(Index pixel, Index length, bool align_corners) {
  if (length == 1) return 0;
  return static_cast<double>(2 * pixel + 1 - length) /
         static_cast<double>(align_corners ? length - 1 : length);
}

}  // namespace

double to_pixels(double coordinate, Index length, bool align_corners) {
  const auto extent = static_cast<double>(length);
  return align_corners ? (coordinate + 1) / 2 * (extent - 1) : (coordinate + 1) / 2 * extent - 0.5;
}

Tensor grid_sample(const Tensor& x, const Tensor& grid, const GridSampleOptions& options) {
  const Index channels = x.extent(1);
  const Index area = x.extent(2) * x.extent(3);
  const Index points = grid.extent(1) * grid.extent(2);
  const std::vector<double> pixels = x.doubles();
  std::vector<double> samples(x.extent(0) * channels * points);
  for (Index point = 0; point < x.extent(0) * points; ++point) {
    const Footprint footprint = footprint_of(x, grid, point, options);
    for (Index channel = 0; channel < channels; ++channel) {
      const Index plane = point / points * channels + channel;
      double& sample = samples[plane * points + point % points];
      if (footprint.is_nan && x.dtype() != uint8) sample = kNaN;
      for (const Corner& corner : footprint.corners) {
        sample += corner.weight * pixels[plane * area + corner.at];
      }
    }
  }
  return Tensor::from_doubles({x.extent(0), channels, grid.extent(1), grid.extent(2)}, samples);
}

Gradients grid_sample_backward(const Tensor& grad, const Tensor& x, const Tensor& grid,
                               const GridSampleOptions& options) {
  const Index channels = x.extent(1);
  const Index area = x.extent(2) * x.extent(3);
  const Index points = grid.extent(1) * grid.extent(2);
  const std::vector<double> pixels = x.doubles();
  const std::vector<double> incoming = grad.doubles();
  std::vector<double> by_pixel(x.size());
  std::vector<double> by_point(grid.size());
  for (Index point = 0; point < x.extent(0) * points; ++point) {
    if (!std::isfinite(grid[2 * point]) || !std::isfinite(grid[2 * point + 1])) continue;
    const Footprint footprint = footprint_of(x, grid, point, options);
    for (Index channel = 0; channel < channels; ++channel) {
      const Index plane = point / points * channels + channel;
      const double gradient = incoming[plane * points + point % points];
      for (const Corner& corner : footprint.corners) {
        const Index at = plane * area + corner.at;
        by_pixel[at] += gradient * corner.weight;
        by_point[2 * point] += gradient * corner.weight_by_x * pixels[at];
        by_point[2 * point + 1] += gradient * corner.weight_by_y * pixels[at];
      }
    }
  }
  return {Tensor::from_doubles(x.shape(), by_pixel), Tensor::from_doubles(grid.shape(), by_point)};
}

Tensor affine_grid(const Tensor& theta, Size2 size, bool align_corners) {
  const std::vector<double> matrices = theta.doubles();
  std::vector<double> grid;
  for (Index image = 0; image < theta.extent(0); ++image) {
    for (Index pixel = 0; pixel < size.height * size.width; ++pixel) {
      const double x = centre_of(pixel % size.width, size.width, align_corners);
      const double y = centre_of(pixel / size.width, size.height, align_corners);
      for (const Index row : {6 * image, 6 * image + 3}) {
        grid.push_back(matrices[row] * x + matrices[row + 1] * y + matrices[row + 2]);
      }
    }
  }
  return Tensor::from_doubles({theta.extent(0), size.height, size.width, 2}, grid);
}

}  // namespace tercet::test::reference
