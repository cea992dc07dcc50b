#include "support/sampling.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "reference/sample.hpp"

namespace tercet::test {
namespace {

// The gradient jumps at pixel centres, and reflection turns half a pixel from them.
Tensor clear_of_kinks(const Tensor& grid, const SampleCase& given, DType dtype) {
  constexpr double kClearance = 0.01;
  Tensor result(grid.shape(), dtype);
  for (Index at = 0, count = grid.size(); at < count; ++at) {
    const Index length = given.image[3 - at % 2];
    auto coordinate = static_cast<double>(grid[at]);
    const double pixel = reference::to_pixels(coordinate, length, given.options.align_corners);
    if (std::abs(pixel - std::round(2 * pixel) / 2) < kClearance) {
      coordinate += 8 * kClearance / static_cast<double>(length);
    }
    result.set(at, coordinate);
  }
  return result;
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const SampleCase& given) {
  constexpr std::array kModes{"bilinear", "nearest", "bicubic"};
  constexpr std::array kPaddings{"zeros", "border", "reflection"};
  return out << to_string(given.image) << " at " << given.points.height << 'x' << given.points.width
             << " points, " << kModes.at(static_cast<int>(given.options.mode)) << ", "
             << kPaddings.at(static_cast<int>(given.options.padding_mode))
             << (given.options.align_corners ? ", corners aligned" : "");
}

std::vector<GridSampleOptions> all_sample_options() {
  std::vector<GridSampleOptions> all;
  for (const auto mode :
       {Interpolation::bilinear, Interpolation::nearest, Interpolation::bicubic}) {
    for (const auto padding : {PaddingMode::zeros, PaddingMode::border, PaddingMode::reflection}) {
      for (const bool is_aligned : {false, true}) all.push_back({mode, padding, is_aligned});
    }
  }
  return all;
}

std::vector<GridSampleOptions> sample_options_for(DType dtype, Device device) {
  std::vector<GridSampleOptions> all = all_sample_options();
  if (dtype != float32 && device.id().starts_with("opencl")) {
    std::erase_if(all, [](const auto& each) { return each.mode != Interpolation::bilinear; });
  }
  return all;
}

SampleCase random_sample_case(Random& random, const GridSampleOptions& options) {
  constexpr Index kMostElements = 60'000;
  while (true) {
    SampleCase given{.image = {random.integer(1, 3), random.pick({1, 3, 4, 5, 17, 70, 130}),
                               random.integer(1, random.pick({3, 12, 50})), random.width()},
                     .points = {random.integer(1, random.pick({3, 12, 50})), random.width()},
                     .options = options};
    if (std::max(product(given.image), product(given.output_shape())) <= kMostElements) {
      return given;
    }
  }
}

Tensor scattered_grid(Random& random, const SampleCase& given, DType dtype, double reach) {
  return clear_of_kinks(random.uniform(given.grid_shape(), float64, -reach, reach), given, dtype);
}

Tensor warped_grid(const SampleCase& given, DType dtype, double angle, double zoom) {
  std::vector<Number> matrices;
  for (Index image = 0; image < given.image[0]; ++image) {
    const double turn = angle / static_cast<double>(image + 1);
    const double cosine = zoom * std::cos(turn);
    const double sine = zoom * std::sin(turn);
    matrices.insert(matrices.end(), {cosine, -sine, 0, sine, cosine, 0});
  }
  const Tensor theta({given.image[0], 2, 3}, float64, matrices);
  return clear_of_kinks(reference::affine_grid(theta, given.points, given.options.align_corners),
                        given, dtype);
}

double position_error(const SampleCase& given, DType image_dtype) {
  const auto side = static_cast<double>(std::max(given.image[2], given.image[3]));
  const double gain = given.options.mode == Interpolation::bicubic ? 3 : 1;
  return 4 * gain * working_epsilon(image_dtype) * side;
}

}  // namespace tercet::test
