// SIFT's orientation and descriptor in float64, for a keypoint that is given.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "support/tensor.hpp"
#include "tercet/sift.hpp"

namespace tercet::test::reference {

struct Keypoint {
  double x, y, scale;  // In input pixels.
};

// [3, H, W] of uint8 to [H, W] in 0..1.
Tensor to_gray(const Tensor& image);

// Blurs each level straight from the image, where the library goes from one level to the next.
class ScaleSpace {
 public:
  // gray is [H, W] in 0..1.
  ScaleSpace(const Tensor& gray, const SiftOptions& options);

  // One for each peak of the smoothed histogram that passes 80% of the highest.
  std::vector<double> orientations(const Keypoint& keypoint);

  // Before rounding.
  std::array<double, 128> descriptor(const Keypoint& keypoint, double angle);

 private:
  // Offsets are in units of the keypoint's scale.
  struct Gradient {
    double dx, dy, magnitude, angle;
  };

  // On the pixels of the keypoint's octave, at its blur level, up to `reach` scales away.
  std::vector<Gradient> gradients_around(const Keypoint& keypoint, double reach);
  const Tensor& level(int index);

  SiftOptions options_;
  Tensor base_;
  std::map<int, Tensor> levels_;
};

}  // namespace tercet::test::reference
