#include "tercet/c/roi.h"

#include "api/boundary.hpp"
#include "ops/roi.hpp"

using namespace tercet::impl;

namespace {

constexpr tercet_roi_pool_options kPoolDefaults{.struct_size = sizeof kPoolDefaults,
                                                .spatial_scale = 1};

constexpr tercet_roi_align_options kAlignDefaults{.struct_size = sizeof kAlignDefaults,
                                                  .spatial_scale = 1,
                                                  .sampling_ratio = -1,
                                                  .aligned = 0,
                                                  .reserved = 0};

RoiOptions align_options(const tercet_roi_align_options* options) {
  const tercet_roi_align_options chosen = options_of(options, kAlignDefaults);
  return {chosen.spatial_scale, chosen.sampling_ratio, chosen.aligned != 0};
}

}  // namespace

tercet_status tercet_roi_pool_options_init(tercet_roi_pool_options* options, size_t size) {
  return init_options("roi_pool_options_init", options, size, kPoolDefaults);
}

tercet_status tercet_roi_align_options_init(tercet_roi_align_options* options, size_t size) {
  return init_options("roi_align_options_init", options, size, kAlignDefaults);
}

tercet_status tercet_roi_pool(const tercet_array* x, const tercet_array* rois,
                              tercet_size2 output_size, const tercet_roi_pool_options* options,
                              tercet_array** values, tercet_array** argmax) {
  return return_arrays("roi_pool", values, argmax, [&] {
    return roi_pool(array_of("x", x), array_of("rois", rois), size_of(output_size),
                    options_of(options, kPoolDefaults).spatial_scale);
  });
}

tercet_status tercet_roi_pool_backward(const tercet_array* grad, const tercet_array* rois,
                                       const tercet_array* argmax, const int64_t* input_shape,
                                       int32_t ndim, const tercet_roi_pool_options* options,
                                       tercet_array** result) {
  return return_array("roi_pool_backward", result, [&] {
    return roi_pool_backward(array_of("grad", grad), array_of("rois", rois),
                             array_of("argmax", argmax), dims_of("input_shape", input_shape, ndim),
                             options_of(options, kPoolDefaults).spatial_scale);
  });
}

tercet_status tercet_roi_align(const tercet_array* x, const tercet_array* rois,
                               tercet_size2 output_size, const tercet_roi_align_options* options,
                               tercet_array** result) {
  return return_array("roi_align", result, [&] {
    return roi_align(array_of("x", x), array_of("rois", rois), size_of(output_size),
                     align_options(options));
  });
}

tercet_status tercet_roi_align_backward(const tercet_array* grad, const tercet_array* rois,
                                        const int64_t* input_shape, int32_t ndim,
                                        const tercet_roi_align_options* options,
                                        tercet_array** result) {
  return return_array("roi_align_backward", result, [&] {
    return roi_align_backward(array_of("grad", grad), array_of("rois", rois),
                              dims_of("input_shape", input_shape, ndim), align_options(options));
  });
}
