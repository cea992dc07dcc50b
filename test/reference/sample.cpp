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

Position pad(Position place, Index length, const GridSampleOptions& options) {
  const auto last = static_cast<double>(length - 1);
  if (options.padding_mode == PaddingMode::zeros) return place;
  if (options.padding_mode == PaddingMode::reflection) {
    const double margin = options.align_corners ? 0 : 0.5;
    place = reflect(place, -margin, last + margin);
  }
  if (place.pixel <= 0) return {0, 0};
  if (place.pixel >= last) return {last, 0};
  return place;
}

// A pixel along one axis, which may be outside or NaN. The slope is that of its weight.
struct Tap {
  double pixel, weight, slope;
};

// Keys's kernel with a = -0.75, at a signed distance.
Tap cubic_tap(double pixel, double distance) {
  constexpr double kA = -0.75;
  const double d = std::abs(distance), sign = distance < 0 ? -1 : 1;
  if (d <= 1) {
    return {pixel, (kA + 2) * d * d * d - (kA + 3) * d * d + 1,
            sign * (3 * (kA + 2) * d * d - 2 * (kA + 3) * d)};
  }
  return {pixel, kA * (d * d * d - 5 * d * d + 8 * d - 4), sign * kA * (3 * d * d - 10 * d + 8)};
}

// The cubic pads each tap, and the other modes pad the position.
std::vector<Tap> taps_at(double coordinate, Index length, const GridSampleOptions& options) {
  const auto extent = static_cast<double>(length);
  Position place{to_pixels(coordinate, length, options.align_corners),
                 options.align_corners ? (extent - 1) / 2 : extent / 2};
  if (options.mode == Interpolation::bicubic && std::abs(place.pixel) < 1e15) {
    std::vector<Tap> taps;
    for (const int step : {-1, 0, 1, 2}) {
      const double pixel = std::floor(place.pixel) + step;
      const Tap tap = cubic_tap(pad({pixel, 0}, length, options).pixel, place.pixel - pixel);
      taps.push_back({tap.pixel, tap.weight, tap.slope * place.slope});
    }
    return taps;
  }
  place = pad(place, length, options);
  if (options.mode != Interpolation::bilinear) return {{std::nearbyint(place.pixel), 1, 0}};
  const double before = std::floor(place.pixel), share = place.pixel - before;
  return {{before, 1 - share, -place.slope}, {before + 1, share, place.slope}};
}

// One of the pixels around a point.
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
  const Index height = x.extent(2), width = x.extent(3);
  const auto columns = taps_at(static_cast<double>(grid[2 * point]), width, options);
  const auto rows = taps_at(static_cast<double>(grid[2 * point + 1]), height, options);
  const auto is_inside = [](const Tap& tap, Index length) {
    return tap.pixel >= 0 && tap.pixel < static_cast<double>(length);
  };
  Footprint footprint{std::isnan(columns[0].pixel) || std::isnan(rows[0].pixel), {}};
  for (const Tap& row : rows) {
    for (const Tap& column : columns) {
      if (!is_inside(row, height) || !is_inside(column, width)) continue;
      footprint.corners.push_back(
          {.at = static_cast<Index>(row.pixel) * width + static_cast<Index>(column.pixel),
           .weight = row.weight * column.weight,
           .weight_by_x = row.weight * column.slope,
           .weight_by_y = row.slope * column.weight});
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
      if (x.dtype() == uint8) sample = std::clamp(sample, 0.0, 255.0);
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

Tensor affine_grid_backward(const Tensor& grad, bool align_corners) {
  const Index height = grad.extent(1), width = grad.extent(2);
  const std::vector<double> incoming = grad.doubles();
  std::vector<double> by_theta(6 * grad.extent(0));
  for (Index at = 0; at < grad.size(); ++at) {
    const Index point = at / 2, row = 6 * (point / width / height) + 3 * (at % 2);
    by_theta[row] += incoming[at] * centre_of(point % width, width, align_corners);
    by_theta[row + 1] += incoming[at] * centre_of(point / width % height, height, align_corners);
    by_theta[row + 2] += incoming[at];
  }
  return Tensor::from_doubles({grad.extent(0), 2, 3}, by_theta);
}

Tensor perspective_grid(const Tensor& homography, Size2 image, Size2 size) {
  const std::vector<double> matrices = homography.doubles();
  std::vector<double> grid;
  for (Index first = 0; first < homography.size(); first += 9) {
    const double* h = &matrices[first];
    for (Index pixel = 0; pixel < size.height * size.width; ++pixel) {
      const Index row = pixel / size.width;
      const auto u = static_cast<double>(pixel % size.width), v = static_cast<double>(row);
      // That (x, y) maps to (u, v) is two linear equations: a x + b y = c, and d x + e y = f.
      const double a = h[0] - u * h[6], b = h[1] - u * h[7], c = u * h[8] - h[2];
      const double d = h[3] - v * h[6], e = h[4] - v * h[7], f = v * h[8] - h[5];
      const double x = (c * e - b * f) / (a * e - b * d), y = (a * f - c * d) / (a * e - b * d);
      grid.push_back((2 * x + 1) / static_cast<double>(image.width) - 1);
      grid.push_back((2 * y + 1) / static_cast<double>(image.height) - 1);
    }
  }
  return Tensor::from_doubles({homography.size() / 9, size.height, size.width, 2}, grid);
}

}  // namespace tercet::test::reference
