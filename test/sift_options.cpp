// The options that choose among SIFT's features, or leave out a stage. sift_accuracy.cpp checks
// root and descriptor_scale against their formula.
#include <algorithm>
#include <cmath>
#include <set>

#include "support/features.hpp"
#include "support/views.hpp"

namespace tercet::test {
namespace {

using SiftOption = DeviceTest;
TERCET_DEVICE_SUITE(SiftOption);

FeatureList head(FeatureList features, std::size_t count) {
  features.resize(std::min(count, features.size()));
  return features;
}

FeatureList passing(FeatureList features, const Tensor& mask) {
  std::erase_if(features, [&](const Feature& one) {
    return mask[std::lround(one.y) * mask.extent(-1) + std::lround(one.x)] == 0;
  });
  return features;
}

TEST_P(SiftOption, MaxFeaturesKeepsTheHeadOfTheList) {
  // The lattice's responses tie, and each of its keypoints has several angles.
  for (const Array& image : {upload(photo_detail()), upload(lattice(60))}) {
    const FeatureList all = to_list(sift(image));
    ASSERT_GT(all.size(), 100);
    const Index total = std::ssize(all);
    for (const Index count : Shape{0, 1, 2, 37, total - 1, total, total + 1, INT64_MAX}) {
      poison({std::min(count, total), 128}, uint8);
      EXPECT_TRUE(to_list(sift(image, {.max_features = count})) == head(all, count)) << count;
    }
  }
}

TEST_P(SiftOption, MaskIsReadAtTheNearestPixel) {
  const Array image = upload(photo_detail());
  for (const bool upscale : {true, false}) {
    const FeatureList all = to_list(sift(image, {.upscale = upscale}));
    // 256 would be lost in a conversion to bytes.
    for (const Tensor& mask :
         {random.choices({200, 240}, bool_, {0, 1}), random.choices({1, 200, 240}, uint8, {0, 255}),
          random.choices({200, 240}, int32, {0, -1, 256})}) {
      const FeatureList kept = to_list(sift(image, {.upscale = upscale, .mask = upload(mask)}));
      EXPECT_GT(kept.size(), all.size() / 4);
      EXPECT_LT(kept.size(), all.size());
      EXPECT_TRUE(kept == passing(all, mask)) << dtype_name(mask.dtype());
    }
  }
  EXPECT_EQ(sift(image, {.mask = zeros({200, 240}, bool_, device())}).size(), 0);
}

TEST_P(SiftOption, MaxFeaturesCountsAfterTheMask) {
  const Array image = upload(photo_detail());
  const Tensor mask = random.choices({200, 240}, uint8, {0, 1});
  const FeatureList kept = to_list(sift(image, {.max_features = 30, .mask = upload(mask)}));
  EXPECT_EQ(kept.size(), 30);
  EXPECT_TRUE(kept == head(passing(to_list(sift(image)), mask), 30));
}

TEST_P(SiftOption, MaskIsTheSameOnViews) {
  expect_same_on_views(device(),
                       {random.pixels({40, 52}, uint8), random.choices({40, 52}, bool_, {0, 1, 1})},
                       {}, [](const Arrays& in) {
                         return to_arrays(sift(in[0], {.contrast_threshold = 0.01, .mask = in[1]}));
                       });
}

TEST_P(SiftOption, UprightGivesEachKeypointOnceWithAngleZero) {
  const auto places = [](const FeatureList& features) {
    std::set<std::array<double, 4>> distinct;
    for (const Feature& one : features) distinct.insert({one.x, one.y, one.scale, one.response});
    return distinct;
  };
  const Array image = upload(photo_detail());
  const FeatureList turned = to_list(sift(image));
  const FeatureList upright = to_list(sift(image, {.upright = true}));
  EXPECT_LT(upright.size(), turned.size());
  EXPECT_EQ(upright.size(), places(turned).size());
  EXPECT_TRUE(places(upright) == places(turned));
  EXPECT_EQ(std::ranges::count(upright, 0.0, &Feature::angle), std::ssize(upright));
}

TEST_P(SiftOption, TheDescriptorsOptionsChangeNothingElse) {
  const Array image = upload(photo_detail());
  const Features usual = sift(image);
  for (const SiftOptions& options : {SiftOptions{.root = true}, SiftOptions{.descriptor_scale = 2},
                                     SiftOptions{.descriptors = false}}) {
    poison({usual.size(), 2}, float32);
    Features features = sift(image, options);
    EXPECT_EQ(features.descriptors.shape(), Shape({usual.size(), options.descriptors ? 128 : 0}));
    EXPECT_FALSE(identical(features.descriptors, usual.descriptors));
    features.descriptors = usual.descriptors;
    EXPECT_TRUE(same_features(features, usual));
  }
  EXPECT_EQ(sift(zeros({32, 32}, uint8, device()), {.descriptors = false}).descriptors.shape(),
            Shape({0, 0}));
}

TEST_P(SiftOption, RefusesBadValues) {
  const Array x = zeros({16, 20}, uint8, device());
  EXPECT_ERROR(value, "sift: max_features must be 0 or more, or left out to keep all, not -1",
               sift(x, {.max_features = -1}));
  EXPECT_ERROR(value, "sift: descriptor_scale must be from 0.25 to 4, not nan",
               sift(x, {.descriptor_scale = kNaN}));
  EXPECT_ERROR(value, "sift: max_memory must be a positive number of bytes, not 0",
               sift(x, {.max_memory = 0}));
  EXPECT_ERROR(value, "sift: mask must be 16x20, as the image is, not 20x16",
               sift(x, {.mask = zeros({20, 16}, bool_, device())}));
  EXPECT_ERROR(value, "sift: mask must be [H, W] or [1, H, W], but its shape is 3x16x20",
               sift(x, {.mask = zeros({3, 16, 20}, bool_, device())}));
  EXPECT_ERROR(type, "sift: mask must have a bool or integer dtype, not float32",
               sift(x, {.mask = zeros({16, 20}, float32, device())}));
  if (is_cpu()) return;
  EXPECT_ERROR(value, "but mask is on cpu", sift(x, {.mask = x.to_device("cpu")}));
}

}  // namespace
}  // namespace tercet::test
