#include "tercet/c/roi.h"

#include "api/boundary.hpp"
#include "ops/roi.hpp"

using namespace tercet::impl;

namespace {

constexpr tercet_roi_pool_options kDefaults{.struct_size = sizeof kDefaults, .spatial_scale = 1};

}  // namespace

tercet_status tercet_roi_pool_options_init(tercet_roi_pool_options* options, size_t size) {
  return init_options("roi_pool_options_init", options, size, kDefaults);
}

tercet_status tercet_roi_pool(const tercet_array* x, const tercet_array* rois,
                              tercet_size2 output_size, const tercet_roi_pool_options* options,
                              tercet_array** values, tercet_array** argmax) {
  return return_arrays("roi_pool", values, argmax, [&] {
    return roi_pool(array_of("x", x), array_of("rois", rois), size_of(output_size),
                    options_of(options, kDefaults).spatial_scale);
  });
}
