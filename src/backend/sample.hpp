#pragma once

#include "backend/launch.hpp"
#include "backend/portable/sample_matrix.h"

namespace tercet::impl {

// Images are [N, C, H, W] and samples [N, C, h, w], of one pixel dtype. Maps are of that dtype's
// real_for, with map_size numbers for each image; a grid may be of the dtype itself. Other matrices
// and grids are float32 or float64.
struct SampleKernels : Interface {
  virtual ~SampleKernels() = default;

  virtual void sample(Launch& launch, const View& images, const View& maps, const View& samples,
                      const Sampling& sampling) const = 0;

  // Images are [N, H, W, C], and samples [N, h, w, C] unless channels are few. The elements of one
  // image with its margin fit an int, as do its samples.
  virtual void sample_pixels(Launch& launch, const View& images, const View& maps,
                             const View& samples, const Sampling& sampling) const = 0;

  // theta is [N, 2, 3], and the grid [N, h, w, 2].
  virtual void affine_grid(Launch& launch, const View& theta, const View& grid,
                           const StripPlan& plan) const = 0;

  // Both are [..., 3, 3].
  virtual void invert_homographies(Launch& launch, const View& matrices,
                                   const View& inverses) const = 0;
};

// Calls body.operator()<T, taps>().
template <class T, class Body>
void visit_taps(const Sampling& sampling, Body&& body) {
  if (sampling.taps == 1) return body.template operator()<T, 1>();
  if (sampling.taps == 2) return body.template operator()<T, 2>();
  return body.template operator()<T, 4>();
}

}  // namespace tercet::impl
