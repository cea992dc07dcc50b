// Building, indexing, saving and loading feature sets.
#include "support/features.hpp"

#include <algorithm>
#include <optional>
#include <string>

#include "io/scratch_folder.hpp"

namespace tercet::test {
namespace {

class FeatureSets : public DeviceTest {
 protected:
  Features made_up(Index count) {
    const auto floats = [&](const Shape& shape) { return upload(random.uniform(shape, float32)); };
    return {.xy = floats({count, 2}),
            .scale = floats({count}),
            .angle = floats({count}),
            .response = floats({count}),
            .descriptors = upload(random.bits({count, 128}, uint8))};
  }

  // None has its default.
  SiftOptions unusual_options(const Shape& image) {
    return {.n_layers = 4,
            .contrast_threshold = 0.03,
            .edge_threshold = 12.5,
            .sigma = 1.7,
            .upscale = false,
            .max_features = 25,
            .mask = upload(random.choices(image, uint8, {0, 7})),
            .upright = true,
            .root = true,
            .descriptor_scale = 1.1,
            .descriptors = false};
  }

  Features reloaded(const Features& features) {
    save_features(folder / "features", features);
    return load_features(folder / "features", {.device = device()});
  }

  // Loads a file in which one member is another array, or is missing.
  Features load_with(const std::string& name, const Array& array) {
    Features features = made_up(3);
    features.options.emplace();
    save_features(folder / "odd.npz", features);
    NamedArrays members = load_all(folder / "odd.npz");
    std::erase_if(members, [&](const auto& member) { return member.first == name; });
    if (array.handle() != nullptr) members.emplace_back(name, array);
    save(folder / "odd.npz", members);
    return load_features(folder / "odd.npz");
  }

  ScratchFolder folder;
};
TERCET_DEVICE_SUITE(FeatureSets);

void expect_origin(const Features& features, Size2 size, bool orientation_applied,
                   const std::optional<SiftOptions>& options) {
  EXPECT_EQ(features.image_size.height, size.height);
  EXPECT_EQ(features.image_size.width, size.width);
  EXPECT_EQ(features.orientation_applied, orientation_applied);
  EXPECT_TRUE(features.options == options);
}

TEST_P(FeatureSets, AreIndexedLikeArrays) {
  Features features = made_up(5);
  features.image_size = {30, 40};
  features.orientation_applied = true;
  features.options = SiftOptions{.root = true};
  const FeatureList all = to_list(features);
  const auto expect_rows = [&](const Features& chosen, const Shape& rows) {
    FeatureList expected;
    for (const Index row : rows) expected.push_back(all[row]);
    EXPECT_TRUE(to_list(chosen) == expected) << to_string(rows);
    expect_origin(chosen, {30, 40}, true, features.options);
  };
  expect_rows(features[-2], {3});
  expect_rows(features[Slice{1, 5, 2}], {1, 3});
  expect_rows(features[Slice{0, 0}], {});
  expect_rows(features.to_device("cpu"), {0, 1, 2, 3, 4});

  for (const Array& rows : {upload({{2}, int32, {1, -1}}), upload({{5}, bool_, {0, 1, 0, 0, 1}})}) {
    expect_rows(features[rows], {1, 4});
    detail::FeaturesHandle taken;
    ASSERT_EQ(tercet_features_take(detail::features_handle(features).get(), rows.handle(),
                                   taken.address()),
              TERCET_OK);
    expect_rows(detail::features_of(taken), {1, 4});
  }
  EXPECT_ERROR(index, "index 5 is out of range", features[5]);
  EXPECT_ERROR(value, "xy must be [N, 2]", features[newaxis]);
}

TEST_P(FeatureSets, RefuseArraysThatDoNotAgree) {
  const auto save_with = [&](auto member, const auto& value) {
    Features features = made_up(3);
    features.*member = value;
    save_features(folder / "never", features);
  };
  EXPECT_ERROR(value, "features: angle must have shape 3, since xy is 3x2, not 4",
               save_with(&Features::angle, zeros({4}, float32, device())));
  EXPECT_ERROR(value, "descriptors must have shape 3x128, since xy is 3x2, not 3x64",
               save_with(&Features::descriptors, zeros({3, 64}, uint8, device())));
  EXPECT_ERROR(type, "descriptors must be uint8, not float32",
               save_with(&Features::descriptors, zeros({3, 128}, float32, device())));
  EXPECT_ERROR(value, "scale is null", save_with(&Features::scale, Array()));
  EXPECT_ERROR(value, "image_size must not be negative", save_with(&Features::image_size, -1));
  EXPECT_ERROR(value, "sigma must be from", save_with(&Features::options, SiftOptions{.sigma = 0}));
  EXPECT_TRUE(folder.names().empty());
}

TEST_P(FeatureSets, OptionsAreEqualIfTheyAskForTheSameFeatures) {
  const SiftOptions options = unusual_options({6, 7});
  const Array mask = options.mask.value_or(Array());
  const auto with = [&](auto member, const auto& value) {
    SiftOptions changed = options;
    changed.*member = value;
    return changed;
  };
  EXPECT_TRUE(with(&SiftOptions::max_memory, 5) == options);
  EXPECT_TRUE(with(&SiftOptions::mask, astype(mask.to_device("cpu"), bool_)) == options);
  for (int at = 0;
       const SiftOptions& other :
       {with(&SiftOptions::n_layers, 3), with(&SiftOptions::contrast_threshold, 0.04),
        with(&SiftOptions::edge_threshold, 10), with(&SiftOptions::sigma, 1.6),
        with(&SiftOptions::upscale, true), with(&SiftOptions::max_features, std::nullopt),
        with(&SiftOptions::mask, std::nullopt), with(&SiftOptions::mask, flip(mask)),
        with(&SiftOptions::mask, reshape(mask, {7, 6})), with(&SiftOptions::upright, false),
        with(&SiftOptions::root, false), with(&SiftOptions::descriptor_scale, 1),
        with(&SiftOptions::descriptors, true)}) {
    EXPECT_FALSE(other == options) << at++;
  }
}

TEST_P(FeatureSets, OptionsThatSiftRefusesCanBeCompared) {
  const Array mask_of_floats = zeros({2, 2}, float32, device());
  for (const SiftOptions& refused :
       {SiftOptions{.sigma = 0}, SiftOptions{.mask = mask_of_floats}}) {
    SiftOptions other = refused;
    EXPECT_TRUE(other == refused);
    other.root = true;
    EXPECT_FALSE(other == refused);
    EXPECT_FALSE(refused == SiftOptions());
  }
}

TEST_P(FeatureSets, FilesKeepTheArraysAndTheirOrigin) {
  for (const SiftOptions& options :
       {SiftOptions{}, SiftOptions{.max_features = 0}, unusual_options({200, 240})}) {
    Features features = sift(upload(photo_detail()), options);
    expect_origin(features, {200, 240}, false, options);
    features.orientation_applied = true;
    const Features loaded = reloaded(features);
    EXPECT_EQ(loaded.xy.device(), device());
    EXPECT_TRUE(same_features(loaded, features));
    expect_origin(loaded, {200, 240}, true, options);
    EXPECT_TRUE(same_features(sift(upload(photo_detail()), loaded.options.value_or(SiftOptions{})),
                              features));
  }
}

TEST_P(FeatureSets, NeedNeitherDescriptorsNorAnOrigin) {
  Features features = made_up(4);
  features.descriptors = Array();
  const Features loaded = reloaded(features[Slice{0, 4, 2}]);
  EXPECT_EQ(loaded.descriptors.shape(), Shape({2, 0}));
  expect_origin(loaded, 0, false, std::nullopt);
}

TEST_P(FeatureSets, LoadingSaysWhatIsWrongWithAFile) {
  const auto number = [](Number value, DType dtype) {
    return Tensor({}, dtype, {value}).on("cpu");
  };
  EXPECT_ERROR(value, "odd.npz': its format is version 2, and this Tercet reads up to 1",
               load_with("format_version", number(2, int64)));
  EXPECT_ERROR(value, "odd.npz': it is not a feature file", load_with("format_version", {}));
  for (const std::string name : {"xy", "descriptors", "image_size", "orientation_applied",
                                 "sift_sigma", "sift_max_features"}) {
    EXPECT_ERROR(value, "has no member '" + name + "'", load_with(name, {}));
    EXPECT_ERROR(value, "odd.npz': " + name + " must", load_with(name, zeros({5}, uint8)));
  }
  EXPECT_ERROR(type, "sift_n_layers must have a bool or integer dtype, not float32",
               load_with("sift_n_layers", number(2.5, float32)));
  EXPECT_ERROR(value, "n_layers must be from 1 to 32, not 4294967299",
               load_with("sift_n_layers", number(4294967299, int64)));
  EXPECT_EQ(load_with("notes", number(1, uint8)).size(), 3);

  const std::string whole = folder.read("odd.npz");
  EXPECT_ERROR(value, "cut.npz'",
               load_features(folder.write("cut.npz", whole.substr(0, whole.size() / 2))));
  save(folder / "plain.npy", number(1, uint8));
  EXPECT_ERROR(value, "it is not a feature file", load_features(folder / "plain.npy"));
}

}  // namespace
}  // namespace tercet::test
