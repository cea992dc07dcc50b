#include "tercet/c/image.h"

#include "api/boundary.hpp"
#include "io/image.hpp"

using namespace tercet::impl;

namespace {

constexpr tercet_read_image_options kReadDefaults{.struct_size = sizeof kReadDefaults,
                                                  .device = nullptr,
                                                  .max_pixels = std::int64_t{1} << 30,
                                                  .mode = TERCET_IMAGE_RGB,
                                                  .apply_orientation = 1};

constexpr tercet_write_image_options kWriteDefaults{.struct_size = sizeof kWriteDefaults};

ImageMode mode_of(tercet_image_mode mode) {
  switch (mode) {
    case TERCET_IMAGE_RGB: return ImageMode::rgb;
    case TERCET_IMAGE_GRAY: return ImageMode::gray;
    case TERCET_IMAGE_UNCHANGED: return ImageMode::unchanged;
    default: fail(Fault::value, "mode must be rgb, gray or unchanged, not {}", mode);
  }
}

}  // namespace

tercet_status tercet_read_image_options_init(tercet_read_image_options* options, size_t size) {
  return init_options("read_image_options_init", options, size, kReadDefaults);
}

tercet_status tercet_read_image(const char* path, const tercet_read_image_options* options,
                                tercet_array** result) {
  return return_array("read_image", result, [&] {
    const tercet_read_image_options chosen = options_of(options, kReadDefaults);
    return read_image(&required("path", path), device_of(chosen.device),
                      {.mode = mode_of(chosen.mode),
                       .apply_orientation = chosen.apply_orientation != 0,
                       .max_pixels = chosen.max_pixels});
  });
}

tercet_status tercet_write_image_options_init(tercet_write_image_options* options, size_t size) {
  return init_options("write_image_options_init", options, size, kWriteDefaults);
}

tercet_status tercet_write_image(const char* path, const tercet_array* image,
                                 const tercet_write_image_options* options) {
  return guard("write_image", [&] {
    options_of(options, kWriteDefaults);
    write_image(&required("path", path), array_of("image", image));
  });
}
