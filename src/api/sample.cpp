#include "tercet/c/sample.h"

#include "api/boundary.hpp"
#include "backend/sample.hpp"
#include "ops/sample.hpp"

using namespace tercet::impl;

namespace {

constexpr tercet_grid_sample_options kSampleDefaults{.struct_size = sizeof kSampleDefaults,
                                                     .mode = TERCET_INTERPOLATION_BILINEAR,
                                                     .padding_mode = TERCET_PADDING_ZEROS,
                                                     .align_corners = 0,
                                                     .reserved = 0};

constexpr tercet_affine_grid_options kAffineDefaults{
    .struct_size = sizeof kAffineDefaults, .align_corners = 0, .reserved = 0};

int padding_of(tercet_padding_mode mode) {
  switch (mode) {
    case TERCET_PADDING_ZEROS: return kPadZeros;
    case TERCET_PADDING_BORDER: return kPadBorder;
    case TERCET_PADDING_REFLECTION: return kPadReflection;
    default: fail(Fault::value, "padding_mode must be zeros, border or reflection, not {}", mode);
  }
}

SampleOptions sample_options(const tercet_grid_sample_options* options) {
  const tercet_grid_sample_options chosen = options_of(options, kSampleDefaults);
  if (chosen.mode != TERCET_INTERPOLATION_BILINEAR) {
    fail(Fault::value, "mode must be bilinear, not {}", chosen.mode);
  }
  return {.padding = padding_of(chosen.padding_mode), .align_corners = chosen.align_corners != 0};
}

}  // namespace

tercet_status tercet_grid_sample_options_init(tercet_grid_sample_options* options, size_t size) {
  return init_options("grid_sample_options_init", options, size, kSampleDefaults);
}

tercet_status tercet_affine_grid_options_init(tercet_affine_grid_options* options, size_t size) {
  return init_options("affine_grid_options_init", options, size, kAffineDefaults);
}

tercet_status tercet_grid_sample(const tercet_array* x, const tercet_array* grid,
                                 const tercet_grid_sample_options* options, tercet_array** result) {
  return return_array("grid_sample", result, [&] {
    return grid_sample(array_of("x", x), array_of("grid", grid), sample_options(options));
  });
}

tercet_status tercet_grid_sample_backward(const tercet_array* grad, const tercet_array* x,
                                          const tercet_array* grid,
                                          const tercet_grid_sample_options* options,
                                          tercet_array** grad_x, tercet_array** grad_grid) {
  return return_arrays("grid_sample_backward", grad_x, grad_grid, [&] {
    return grid_sample_backward(array_of("grad", grad), array_of("x", x), array_of("grid", grid),
                                sample_options(options));
  });
}

tercet_status tercet_affine_grid(const tercet_array* theta, const int64_t* size,
                                 int32_t size_length, const tercet_affine_grid_options* options,
                                 tercet_array** result) {
  return return_array("affine_grid", result, [&] {
    return affine_grid(array_of("theta", theta), dims_of("size", size, size_length),
                       options_of(options, kAffineDefaults).align_corners != 0);
  });
}
