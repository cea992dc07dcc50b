#include "tercet/c/nms.h"

#include "api/boundary.hpp"
#include "ops/nms.hpp"

using namespace tercet::impl;

namespace {

constexpr tercet_nms_options kDefaults{
    .struct_size = sizeof kDefaults, .classes = nullptr, .max_output = TERCET_NONE};

}  // namespace

tercet_status tercet_nms_options_init(tercet_nms_options* options, size_t size) {
  return init_options("nms_options_init", options, size, kDefaults);
}

tercet_status tercet_nms(const tercet_array* boxes, const tercet_array* scores,
                         double iou_threshold, const tercet_nms_options* options,
                         tercet_array** result) {
  return return_array("nms", result, [&] {
    const tercet_nms_options chosen = options_of(options, kDefaults);
    return nms(array_of("boxes", boxes), array_of("scores", scores), iou_threshold,
               optional_array(chosen.classes), optional_integer(chosen.max_output));
  });
}
