#pragma once

#include "backend/cuda/element.cuh"
#include "backend/portable/sample_plan.h"

namespace tercet::impl::cuda {

// Where one grid point falls in the image, worked out once for all channels.
template <class Real>
struct Point {
  __device__ Point(Real grid_x, Real grid_y, const Sampling& sampling) {
    const Real x = source_position(grid_x, sampling.width, sampling, &slope_x);
    const Real y = source_position(grid_y, sampling.height, sampling, &slope_y);
    footprint = footprint_at(pixel_before(x), pixel_before(y), sampling);
    right = x - footprint.x;
    down = y - footprint.y;
  }

  // Corners outside the image are left alone: zero them once, for all planes.
  template <class T>
  __device__ void read(const T* __restrict__ plane, int width, Real (&corners)[4]) const {
    const T* upper = plane + footprint.offset;
#pragma unroll
    for (int corner = 0; corner < 4; ++corner) {
      if (footprint.is_real[corner])
        corners[corner] = widen((upper + corner / 2 * width)[corner % 2]);
    }
  }

  Footprint footprint;
  Real right, down;
  Real slope_x, slope_y;
};

}  // namespace tercet::impl::cuda
