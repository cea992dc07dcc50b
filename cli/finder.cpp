#include "finder.hpp"

#include "folder/journal.hpp"
#include "status.hpp"

namespace tercet::cli {
namespace {

std::string recipe_of(const FindOptions& options) {
  // A new option stops this from compiling.
  const auto& [n_layers, contrast_threshold, edge_threshold, sigma, upscale, max_features, mask,
               upright, root, descriptor_scale, descriptors, max_memory] = options.sift;
  return fmt::format("tercet {}: {} {} {} {} {} {} {} {} {} {} {} {}", version(), n_layers,
                     contrast_threshold, edge_threshold, sigma, upscale, max_features.value_or(-1),
                     upright, root, descriptor_scale, descriptors, options.apply_orientation,
                     options.mask.empty() ? "unmasked" : stamp_of(options.mask));
}

}  // namespace

Finder::Finder(const FindOptions& options, Device device)
    : sift_(options.sift),
      reading_{.device = "cpu",
               .apply_orientation = options.apply_orientation,
               .max_pixels = options.max_pixels},
      device_(device),
      recipe_(recipe_of(options)) {
  check_usage([&] { sift(zeros({1, 1}, uint8, "cpu"), sift_); });
  if (options.mask.empty()) return;
  ReadImageOptions as_gray = reading_;
  as_gray.mode = ImageMode::gray;
  sift_.mask = read_image(options.mask, as_gray).to_device(device);
}

Features Finder::find(const Array& photo) const {
  Features features = sift(photo.to_device(device_), sift_);
  features.orientation_applied = reading_.apply_orientation;
  return features;
}

}  // namespace tercet::cli
