// Image files, NumPy's files and COLMAP's.
#include "families.hpp"
#include "tercet/c/colmap.h"
#include "tercet/c/image.h"
#include "tercet/c/npy.h"

namespace tercet::python {
namespace {

nb::object read_image(Call& call) {
  const char* path = call.path("path");
  auto options = defaults(tercet_read_image_options_init);
  options.mode = call.choice("mode", {"rgb", "gray", "unchanged"});
  options.device = call.device();
  options.apply_orientation = call.flag("apply_orientation");
  options.max_pixels = call.integer("max_pixels");
  return run(tercet_read_image, path, &options);
}

nb::object write_image(Call& call) {
  const char* path = call.path("path");
  return run(tercet_write_image, path, call.array("image"), nullptr);
}

nb::object load(Call& call) {
  const char* path = call.path("path");
  auto options = defaults(tercet_load_options_init);
  options.device = call.device();

  detail::Reference<tercet_named_arrays, tercet_named_arrays_retain, tercet_named_arrays_release>
      file;
  invoke(tercet_load_all, path, &options, file.address());
  const auto info = detail::query(tercet_named_arrays_get_info, file.get());
  nb::dict arrays;
  for (std::int64_t at = 0; at < info.count; ++at) {
    const char* name = nullptr;
    nb::object array = run(tercet_named_arrays_at, file.get(), at, &name);
    if (info.format == TERCET_FILE_NPY) return array;
    arrays[nb::str(name)] = array;
  }
  return arrays;
}

// Takes one array, or else None, a tuple of arrays, and the name of each.
nb::object save(Call& call) {
  const char* path = call.path("path");
  auto options = defaults(tercet_save_options_init);
  options.compress = call.flag("compress");
  if (!call.skip_none()) return run(tercet_save, path, call.array("what is saved"), &options);

  const auto [arrays, count] = call.arrays("the values");
  std::vector<const char*> names(count);
  for (const char*& name : names) name = call.text("each name", call.object());
  return run(tercet_save_all, path, names.data(), arrays, count, &options);
}

// Takes the fields of the features, in the order of their C enum.
nb::object write_colmap_features(Call& call) {
  const char* path = call.path("path");
  const auto* fields = call.arrays("features").data;
  detail::Reference<tercet_features, tercet_features_retain, tercet_features_release> features;
  invoke(tercet_features_create, fields[0], fields[1], fields[2], fields[3], fields[4], nullptr,
         features.address());
  return run(tercet_write_colmap_features, path, features.get(), nullptr);
}

// Takes a list of arrays, and then the two names of each.
nb::object write_colmap_matches(Call& call) {
  const char* path = call.path("path");
  const auto [pairs, count] = call.arrays("the matches");
  std::vector<const char*> names_a(count), names_b(count);
  for (std::int32_t at = 0; at < count; ++at) {
    names_a[at] = call.path("each name");
    names_b[at] = call.path("each name");
  }
  return run(tercet_write_colmap_matches, path, names_a.data(), names_b.data(), pairs, count,
             nullptr);
}

}  // namespace

void define_files(nb::module_& module) {
  define(module, {
                     {"read_image", read_image},
                     {"write_image", write_image},
                     {"load", load},
                     {"save", save},
                     {"write_colmap_features", write_colmap_features},
                     {"write_colmap_matches", write_colmap_matches},
                 });
}

}  // namespace tercet::python
