#pragma once

#include <cstdint>

#include "backend/launch.hpp"
#include "backend/portable/sift_types.h"

namespace tercet::impl {

// Gaussian levels in one float32 buffer. Differences are taken on the fly and never stored.
struct PyramidView {
  View levels;
  View mask;  // The whole image's, as bools. It is never read if layout.mask_width is 0.
  SiftPyramid layout;
};

// Records in device memory, appended in any order. The count goes on past the capacity, so that the
// driver can see an overflow; a stage reads only the records that were stored.
struct ListView {
  View records;  // int32 [capacity, words in a record]
  View count;    // uint32 [1]

  int capacity() const { return static_cast<int>(records.shape[0]); }
};

struct GeometryViews {
  View xy, scale, angle, response;
};

// The dtypes that SiftKernels::prepare reads.
template <class Body>
void visit_sift_pixel(DType dtype, Body&& body) {
  if (dtype == DType::uint8) return body.template operator()<std::uint8_t>();
  if (dtype == DType::uint16) return body.template operator()<std::uint16_t>();
  body.template operator()<float>();
}

// The stages of SIFT. Their arithmetic is that of backend/portable/sift_*.h, to the bit.
struct SiftKernels : Interface {
  virtual ~SiftKernels() = default;

  // Takes a uint8, uint16 or float32 image to float32 grey, at the same size or twice it.
  virtual void prepare(Launch& launch, const View& image, const View& gray,
                       const SiftInput& input) const = 0;

  // Appends a SiftSite for each extremum.
  virtual void find_extrema(Launch& launch, const PyramidView& pyramid,
                            const ListView& sites) const = 0;

  // Appends a SiftKeypoint for each site that survives, ends in the core, passes the mask, and is
  // the first to set its bit in `claims`, which has a cleared bit for each pixel of the pyramid.
  virtual void refine(Launch& launch, const PyramidView& pyramid, const ListView& sites,
                      const View& claims, const ListView& keypoints) const = 0;

  // Appends a copy of each keypoint for each of its angles.
  virtual void orient(Launch& launch, const PyramidView& pyramid, const ListView& keypoints,
                      const ListView& oriented) const = 0;

  // Sorts records by sift_precedes.
  virtual void sort(Launch& launch, const View& keypoints) const = 0;

  virtual void describe(Launch& launch, const PyramidView& pyramid, const View& keypoints,
                        SiftStyle style, const View& descriptors) const = 0;

  // Takes keypoints to the input's pixels.
  virtual void locate(Launch& launch, const View& keypoints, int upscale,
                      const GeometryViews& geometry) const = 0;
};

}  // namespace tercet::impl
