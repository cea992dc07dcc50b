#pragma once

#include "backend/cuda/element.cuh"
#include "backend/portable/sample_plan.h"

namespace tercet::impl::cuda {

// Where one grid point falls in the image, worked out once for all channels.
template <class Real>
struct Point {
  __device__ Point(const Real* pair, const Sampling& sampling) {
    const Real x = source_position(pair[0], sampling.width, sampling, &slope_x);
    const Real y = source_position(pair[1], sampling.height, sampling, &slope_y);
    footprint = footprint_at(pixel_before(x), pixel_before(y), sampling);
    right = x - footprint.x;
    down = y - footprint.y;
  }

  template <class T>
  __device__ void read(const T* __restrict__ plane, int width, Real (&corners)[4]) const {
#pragma unroll
    for (int corner = 0; corner < 4; ++corner) {
      const T* pixel = plane + (footprint.offset + corner / 2 * width) + corner % 2;
      corners[corner] = widen(footprint.is_real[corner] ? *pixel : T{});
    }
  }

  Footprint footprint;
  Real right, down;
  Real slope_x, slope_y;
};

}  // namespace tercet::impl::cuda
