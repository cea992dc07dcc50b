#include "tercet/c/sample.h"

#include "api/boundary.hpp"
#include "api/interpolation.hpp"
#include "backend/sample.hpp"
#include "ops/sample.hpp"
#include "ops/sample_backward.hpp"

using namespace tercet::impl;

namespace {

constexpr tercet_grid_sample_options kSampleDefaults{.struct_size = sizeof kSampleDefaults,
                                                     .mode = TERCET_INTERPOLATION_BILINEAR,
                                                     .padding_mode = TERCET_PADDING_ZEROS,
                                                     .align_corners = 0,
                                                     .reserved = 0};

constexpr tercet_affine_grid_options kAffineDefaults{
    .struct_size = sizeof kAffineDefaults, .align_corners = 0, .reserved = 0};

constexpr tercet_warp_perspective_options kWarpDefaults{.struct_size = sizeof kWarpDefaults,
                                                        .mode = TERCET_INTERPOLATION_BILINEAR,
                                                        .padding_mode = TERCET_PADDING_ZEROS};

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
  return {.mode = interpolation_of(chosen.mode),
          .padding = padding_of(chosen.padding_mode),
          .align_corners = chosen.align_corners != 0};
}

// Computes the gradients that have somewhere to go, and gives the caller all of those or none.
template <class Body>
tercet_status return_gradients(const char* function, tercet_array** grad_x, tercet_array** grad_map,
                               const Body& body) {
  return guard(function, [&] {
    const NeededGradients found = body(SampleNeeds{grad_x != nullptr, grad_map != nullptr});
    const auto handle_for = [](const std::optional<Array>& array) {
      return array ? std::make_unique<tercet_array>(*array) : nullptr;
    };
    auto first = handle_for(found.image), second = handle_for(found.map);
    if (grad_x != nullptr) *grad_x = first.release();
    if (grad_map != nullptr) *grad_map = second.release();
  });
}

}  // namespace

tercet_status tercet_grid_sample_options_init(tercet_grid_sample_options* options, size_t size) {
  return init_options("grid_sample_options_init", options, size, kSampleDefaults);
}

tercet_status tercet_affine_grid_options_init(tercet_affine_grid_options* options, size_t size) {
  return init_options("affine_grid_options_init", options, size, kAffineDefaults);
}

tercet_status tercet_warp_perspective_options_init(tercet_warp_perspective_options* options,
                                                   size_t size) {
  return init_options("warp_perspective_options_init", options, size, kWarpDefaults);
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
  return return_gradients("grid_sample_backward", grad_x, grad_grid, [&](SampleNeeds needs) {
    return grid_sample_backward(array_of("grad", grad), array_of("x", x), array_of("grid", grid),
                                sample_options(options), needs);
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

tercet_status tercet_affine_grid_backward(const tercet_array* grad,
                                          const tercet_affine_grid_options* options,
                                          tercet_array** result) {
  return return_array("affine_grid_backward", result, [&] {
    return affine_grid_backward(array_of("grad", grad),
                                options_of(options, kAffineDefaults).align_corners != 0);
  });
}

tercet_status tercet_spatial_transformer(const tercet_array* x, const tercet_array* theta,
                                         const int64_t* size, int32_t size_length,
                                         const tercet_grid_sample_options* options,
                                         tercet_array** result) {
  return return_array("spatial_transformer", result, [&] {
    return spatial_transformer(array_of("x", x), array_of("theta", theta),
                               dims_of("size", size, size_length), sample_options(options));
  });
}

tercet_status tercet_spatial_transformer_backward(const tercet_array* grad, const tercet_array* x,
                                                  const tercet_array* theta,
                                                  const tercet_grid_sample_options* options,
                                                  tercet_array** grad_x,
                                                  tercet_array** grad_theta) {
  return return_gradients(
      "spatial_transformer_backward", grad_x, grad_theta, [&](SampleNeeds needs) {
        return spatial_transformer_backward(array_of("grad", grad), array_of("x", x),
                                            array_of("theta", theta), sample_options(options),
                                            needs);
      });
}

tercet_status tercet_warp_perspective(const tercet_array* x, const tercet_array* homography,
                                      tercet_size2 size,
                                      const tercet_warp_perspective_options* options,
                                      tercet_array** result) {
  return return_array("warp_perspective", result, [&] {
    const tercet_warp_perspective_options chosen = options_of(options, kWarpDefaults);
    return warp_perspective(array_of("x", x), array_of("homography", homography), size_of(size),
                            {.mode = interpolation_of(chosen.mode),
                             .padding = padding_of(chosen.padding_mode),
                             .align_corners = false});
  });
}
