#pragma once

#include "backend/portable/roi_patch.h"
#include "backend/roi.hpp"

namespace tercet::impl {

// From channels-last features and their [K, C, rows, columns] result.
inline RoiShape roi_shape(const View& features, const View& values) {
  return {.batch = features.shape[0],
          .height = static_cast<int>(features.shape[1]),
          .width = static_cast<int>(features.shape[2]),
          .channels = static_cast<int>(features.shape[3]),
          .bin_rows = static_cast<int>(values.shape[2]),
          .bin_columns = static_cast<int>(values.shape[3])};
}

inline RoiShape roi_shape(const RoiGradients& arrays) {
  View features = arrays.result;
  features.shape = {features.shape[0], features.shape[2], features.shape[3], features.shape[1]};
  return roi_shape(features, arrays.grad);
}

inline bool has_few_large_planes(const RoiShape& shape) {
  return has_few_large_planes({shape.batch, shape.channels, shape.height, shape.width},
                              {1, shape.channels, shape.bin_rows, shape.bin_columns});
}

inline int result_format(const RoiGradients& arrays) {
  if (arrays.result.dtype == arrays.grad.dtype) return kResultIsReal;
  return arrays.result.dtype == DType::float16 ? kResultIsFloat16 : kResultIsBFloat16;
}

template <class Real>
RoiRule<Real> roi_rule(const RoiOptions& options, DType box_dtype = kDTypeOf<Real>) {
  return {static_cast<Real>(options.spatial_scale), static_cast<Real>(options.sampling_ratio),
          options.is_aligned, box_dtype != DType::float64};
}

// Calls body.operator()<Real>() with the type in which a dtype is computed.
template <class Body>
void visit_real_for(DType dtype, const Body& body) {
  if (dtype == DType::float64) return body.template operator()<double>();
  body.template operator()<float>();
}

}  // namespace tercet::impl
