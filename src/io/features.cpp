#include "io/features.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/fail.hpp"
#include "core/registry.hpp"
#include "io/file.hpp"
#include "io/npy.hpp"
#include "ops/copy.hpp"

namespace tercet::impl {
namespace {

// Raised only when an earlier reader would misread a file. Readers pass over unknown members.
constexpr std::int64_t kFormatVersion = 1;

constexpr std::int64_t kAllFeatures = -1;

// The options that are stored just as they are.
template <class Options, class Visit>
void visit_plain_options(Options& options, const Visit& visit) {
  visit("sift_n_layers", options.layers);
  visit("sift_contrast_threshold", options.contrast_threshold);
  visit("sift_edge_threshold", options.edge_threshold);
  visit("sift_sigma", options.sigma);
  visit("sift_upscale", options.upscale);
  visit("sift_upright", options.upright);
  visit("sift_root", options.root);
  visit("sift_descriptor_scale", options.descriptor_scale);
  visit("sift_descriptors", options.descriptors);
}

template <class T>
Array number(T value) {
  return from_host(std::as_bytes(std::span(&value, 1)), {}, kDTypeOf<T>, host_device());
}

class Members {
 public:
  explicit Members(std::span<const NamedArray> arrays) : arrays_(arrays) {}

  bool has(std::string_view name) const { return find(name) != arrays_.end(); }

  bool has_options() const {
    return std::ranges::any_of(arrays_, [](auto& one) { return one.name.starts_with("sift_"); });
  }

  const Array& array(std::string_view name) const {
    if (!has(name)) fail(Fault::value, "it is a feature file, but has no member '{}'", name);
    return find(name)->array;
  }

  // From any dtype that holds numbers of the kind, since NumPy may have chosen it.
  template <class T>
  void read(std::string_view name, const Dims& shape, std::string_view form,
            std::span<T> values) const {
    const Array& stored = array(name);
    check_shape(name, stored, shape, form);
    check_kinds(name, stored.dtype(), std::is_floating_point_v<T> ? kOrdered : kWhole);
    to_host(astype(stored, kDTypeOf<T>), std::as_writable_bytes(values));
  }

  template <class T>
  T number(std::string_view name) const {
    T value{};
    read<T>(name, {}, "one number, without dimensions", {&value, 1});
    return value;
  }

 private:
  std::span<const NamedArray>::iterator find(std::string_view name) const {
    return std::ranges::find(arrays_, name, &NamedArray::name);
  }

  std::span<const NamedArray> arrays_;
};

void check_version(const Members& members) {
  if (!members.has("format_version")) {
    fail(Fault::value, "it is not a feature file, which has a member 'format_version'");
  }
  const auto version = members.number<std::int64_t>("format_version");
  if (version > kFormatVersion) {
    fail(Fault::value, "its format is version {}, and this Tercet reads up to {}; use a newer one",
         version, kFormatVersion);
  }
  if (version < 1) fail(Fault::value, "format_version must be 1 or more, not {}", version);
}

SiftOptions read_options(const Members& members) {
  SiftOptions options{};
  visit_plain_options(
      options, [&]<class T>(const char* name, T& value) { value = members.number<T>(name); });
  const auto max_features = members.number<std::int64_t>("sift_max_features");
  if (max_features != kAllFeatures) options.max_features = max_features;
  if (members.has("sift_mask")) options.mask = members.array("sift_mask");
  return options;
}

Features read_features(const Members& members) {
  check_version(members);
  std::array<std::int64_t, 2> size{};
  members.read<std::int64_t>("image_size", {2}, "[2]", size);
  Features features{.xy = members.array("xy"),
                    .scale = members.array("scale"),
                    .angle = members.array("angle"),
                    .response = members.array("response"),
                    .descriptors = members.array("descriptors"),
                    .image_size = {size[0], size[1]},
                    .orientation_applied = members.number<bool>("orientation_applied"),
                    .options = std::nullopt};
  if (members.has_options()) features.options = read_options(members);
  return checked(std::move(features));
}

}  // namespace

void save_features(const std::filesystem::path& path, const Features& features, bool compress) {
  const std::array size{features.image_size.height, features.image_size.width};
  std::vector<NamedArray> members{
      {"format_version", number(kFormatVersion)},
      {"xy", features.xy},
      {"scale", features.scale},
      {"angle", features.angle},
      {"response", features.response},
      {"descriptors", features.descriptors},
      {"image_size", from_host(std::as_bytes(std::span(size)), {2}, DType::int64, host_device())},
      {"orientation_applied", number(features.orientation_applied)}};
  if (const std::optional<SiftOptions>& options = features.options) {
    visit_plain_options(
        *options, [&](const char* name, auto value) { members.push_back({name, number(value)}); });
    members.push_back({"sift_max_features", number(options->max_features.value_or(kAllFeatures))});
    if (options->mask) members.push_back({"sift_mask", *options->mask});
  }
  // A mask is as large as the image, and shrinks to almost nothing.
  save_all(path, members, compress || Members(members).has("sift_mask"));
}

Features load_features(const std::filesystem::path& path, Device& device) {
  const FileContents contents = load_all(path, host_device());
  return to_device(
      naming_file("read", path, [&] { return read_features(Members(contents.arrays)); }), device);
}

}  // namespace tercet::impl
