// Inputs for the tests of the ROI ops.
#pragma once

#include <vector>

#include "support/random.hpp"

namespace tercet::test {

inline Array stored_channels_last(const Array& x) {
  return permute_dims(ascontiguousarray(permute_dims(x, {0, 2, 3, 1})), {0, 3, 1, 2});
}

// Of every size, and sometimes inverted or partly or wholly outside the image.
inline Tensor random_rois(Random& random, Index count, const Shape& image, double scale = 1,
                          DType dtype = float32) {
  Tensor boxes({count, 5}, dtype);
  for (Index box = 0; box < count; ++box) {
    boxes.set(5 * box, random.integer(0, image[0] - 1));
    for (const int axis : {0, 1}) {
      const double side = static_cast<double>(image[3 - axis]) / scale;
      const double start = random.real(-0.2, 1.05) * side;
      boxes.set(5 * box + 1 + axis, start);
      boxes.set(5 * box + 3 + axis, start + random.real(-0.05, 0.9) * side);
    }
  }
  return boxes;
}

// Rows that read nothing from a batch of one small image.
inline Tensor bad_rois() {
  const std::vector<std::vector<Number>> rows{
      {7, 0, 0, 5, 5},          {-1, 0, 0, 5, 5},
      {1, 0, 0, 5, 5},          {1e30, 0, 0, 5, 5},
      {kNaN, 0, 0, 5, 5},       {0, kNaN, 0, 5, 5},
      {0, 0, 0, 5, kNaN},       {0, 0, 0, kInfinity, 5},
      {0, 0, -kInfinity, 5, 5}, {0, 1e30, 1e30, 2e30, 2e30}};
  std::vector<Number> all;
  for (const std::vector<Number>& row : rows) all.insert(all.end(), row.begin(), row.end());
  return {{std::ssize(rows), 5}, float32, all};
}

}  // namespace tercet::test
