// Grids and error bounds for the tests of sampling.
#pragma once

#include <ostream>
#include <vector>

#include "support/random.hpp"
#include "tercet/sample.hpp"

namespace tercet::test {

struct SampleCase {
  Shape image;  // [N, C, H, W]
  Size2 points;
  GridSampleOptions options;

  Shape grid_shape() const { return {image[0], points.height, points.width, 2}; }
  Shape output_shape() const { return {image[0], image[1], points.height, points.width}; }
};

std::ostream& operator<<(std::ostream& out, const SampleCase& given);

// Every mode and padding, with both alignments.
std::vector<GridSampleOptions> all_sample_options();

// The same, except that OpenCL, which compiles each mode of each dtype anew, gets the other modes
// than bilinear only in float32.
std::vector<GridSampleOptions> sample_options_for(DType dtype, Device device);

SampleCase random_sample_case(Random& random, const GridSampleOptions& options);

// Points anywhere in -reach..reach. Like those of warped_grid, they keep clear of the places where
// the gradient jumps, since rounding could put them on either side.
Tensor scattered_grid(Random& random, const SampleCase& given, DType dtype, double reach = 1.4);

// Points in a regular pattern: the identity, turned by `angle` and spread by `zoom`.
Tensor warped_grid(const SampleCase& given, DType dtype, double angle, double zoom = 1);

// Both gradients of grid_sample.
inline std::vector<Array> sample_gradients(const Array& grad, const Array& x, const Array& grid,
                                           const GridSampleOptions& options) {
  const GridSampleGradients gradients = grid_sample_backward(grad, x, grid, options);
  return {gradients.grad_x, gradients.grad_grid};
}

// How far rounding may move a point of a grid within -4..4, in pixels. It counts three times for
// the cubic, whose weights' slopes add up to 3 and the weights to 1.4, against 2 and 1.
double position_error(const SampleCase& given, DType image_dtype);

}  // namespace tercet::test
