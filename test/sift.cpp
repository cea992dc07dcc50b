// What SIFT takes and returns. sift_accuracy.cpp checks that the features are the right ones.
#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numbers>
#include <set>
#include <utility>

#include "reference/sift.hpp"
#include "support/features.hpp"
#include "support/views.hpp"

namespace tercet::test {
namespace {

double smallest_scale(const FeatureList& features) {
  return std::ranges::min(features, {}, &Feature::scale).scale;
}

Tensor scaled(const Tensor& image, Number factor, DType dtype) {
  std::vector<Number> values = image.numbers();
  for (Number& value : values) value *= factor;
  return {image.shape(), dtype, values};
}

void expect_well_formed(const FeatureList& features, Size2 image) {
  const auto is_sound = [&](const Feature& one) {
    return one.x >= 0 && one.x <= image.width - 1 && one.y >= 0 && one.y <= image.height - 1 &&
           one.scale > 0 && std::isfinite(one.scale) && one.angle >= 0 &&
           one.angle < 2 * std::numbers::pi && one.response >= 0 && std::isfinite(one.response);
  };
  EXPECT_TRUE(std::ranges::all_of(features, is_sound));
  EXPECT_TRUE(std::ranges::is_sorted(features, std::greater(), &Feature::response));
  std::set<std::array<double, 4>> distinct;
  for (const Feature& one : features) distinct.insert({one.x, one.y, one.scale, one.angle});
  EXPECT_EQ(distinct.size(), features.size()) << "there are duplicates";
}

std::map<std::pair<Index, Index>, Index> count_by_cell(const FeatureList& features) {
  std::map<std::pair<Index, Index>, Index> counts;
  for (const Feature& one : features) {
    ++counts[{std::lround(one.y) / kLatticePeriod, std::lround(one.x) / kLatticePeriod}];
  }
  return counts;
}

class Sift : public DeviceTest {
 protected:
  static FeatureList find(const Tensor& image, const SiftOptions& options = {}) {
    return to_list(sift(upload(image), options));
  }
};
TERCET_DEVICE_SUITE(Sift);

TEST_P(Sift, ReturnsDistinctFeaturesStrongestFirst) {
  const Features features = sift(upload(photo()));
  const Index count = features.size();
  ASSERT_GT(count, 400);
  EXPECT_EQ(features.xy.shape(), Shape({count, 2}));
  EXPECT_EQ(features.descriptors.shape(), Shape({count, 128}));
  for (const Array& field : to_arrays(features)) EXPECT_EQ(field.device(), device());
  expect_well_formed(to_list(features), {400, 600});
}

TEST_P(Sift, IsRepeatable) {
  // The lattice's responses tie, so only a total order keeps its features in place.
  for (const Array& image : {upload(photo_detail()), upload(lattice(96))}) {
    expect_repeatable([&] { return to_arrays(sift(image)); });
  }
}

TEST_P(Sift, AgreesWithTheCpu) {
  if (is_cpu()) GTEST_SKIP() << "this is the CPU";
  EXPECT_GE(agreement(find(photo()), to_list(sift(photo().on("cpu")))), 0.99);
}

TEST_P(Sift, HasTheSameBitsAsOnTheCpu) {
  if (is_cpu()) GTEST_SKIP() << "this is the CPU";
  if (Device("cpu").name().ends_with("(baseline)")) GTEST_SKIP() << "the CPU has no fma";
  for (const auto& [image, options] :
       {std::pair{photo(), SiftOptions{}}, std::pair{lattice(96), SiftOptions{}},
        std::pair{photo_detail(), SiftOptions{.n_layers = 2, .sigma = 2.5, .upscale = false}},
        std::pair{photo_detail(),
                  SiftOptions{.max_features = 90, .root = true, .descriptor_scale = 1.3}},
        std::pair{photo_detail(), SiftOptions{.upright = true, .descriptor_scale = 0.25}}}) {
    EXPECT_TRUE(same_features(sift(upload(image), options), sift(image.on("cpu"), options)))
        << "the " << to_string(image.shape()) << " image";
  }
}

TEST_P(Sift, FindsNothingInBlankOrTinyImages) {
  for (const Tensor& image : {Tensor({64, 64}, uint8), Tensor::filled({3, 50, 70}, float32, 0.7),
                              Tensor({0, 0}, uint8), random.pixels({1, 1}, uint8),
                              random.pixels({1, 64}, uint8), random.pixels({64, 1}, uint8)}) {
    const Features features = sift(upload(image));
    EXPECT_TRUE(identical(features.xy, Tensor({0, 2}, float32)));
    EXPECT_TRUE(identical(features.descriptors, Tensor({0, 128}, uint8)));
  }
}

TEST_P(Sift, TakesImagesOfAnySize) {
  Index found = 0;
  for (int round = 0; round < 25; ++round) {
    const Size2 size{random.integer(4, 40), random.width()};
    SCOPED_TRACE(to_string({size.height, size.width}));
    const FeatureList features =
        find(random.pixels({size.height, size.width}, uint8), {.upscale = round % 3 != 0});
    expect_well_formed(features, size);
    found += std::ssize(features);
  }
  EXPECT_GT(found, 25);
}

TEST_P(Sift, SixteenBitsGiveTheSameFeaturesAsEight) {
  for (const Tensor& image : {photo(), photo_detail()}) {
    EXPECT_TRUE(find(scaled(image, 257, uint16)) == find(image)) << to_string(image.shape());
  }
}

TEST_P(Sift, DividesIntegersByTheirRange) {
  const FeatureList expected = find(photo_detail());
  for (const DType dtype : supported(std::array{int32, uint32, int64, uint64, float32, float64})) {
    const Number white = is_integer(dtype) ? highest(dtype) : 1;
    const FeatureList actual = find(scaled(photo_detail(), white / 255, dtype));
    EXPECT_GE(agreement(actual, expected), 0.99) << dtype_name(dtype);
    EXPECT_NEAR(actual.at(0).response, expected.at(0).response, 1e-5) << dtype_name(dtype);
  }
}

TEST_P(Sift, TurnsColourToGrayAndIgnoresAlpha) {
  const FeatureList from_colour = find(photo());
  EXPECT_GE(agreement(from_colour, find(reference::to_gray(photo()).as(float32))), 0.99);

  Tensor with_alpha = random.pixels({4, 400, 600}, uint8);
  std::ranges::copy(photo().bytes(), with_alpha.bytes().begin());
  EXPECT_TRUE(find(with_alpha) == from_colour);
  EXPECT_TRUE(find({{1, 200, 240}, uint8, photo_detail().numbers()}) == find(photo_detail()));
}

TEST_P(Sift, NonFinitePixelsSpoilOnlyTheirSurroundings) {
  const auto is_far = [](const Feature& one) { return one.scale < 2 && one.x > 120; };
  const Tensor clean = scaled(photo_detail(), Number{1} / 255, float32);
  FeatureList far = find(clean);
  std::erase_if(far, std::not_fn(is_far));
  ASSERT_FALSE(far.empty());
  for (const double wild : {kNaN, kInfinity, -kInfinity, 3e38}) {
    SCOPED_TRACE(wild);
    Tensor image = clean;
    image.set(100 * 240 + 30, wild);
    const FeatureList features = find(image);
    expect_well_formed(features, {200, 240});
    EXPECT_TRUE(includes(features, far));
  }
  EXPECT_TRUE(find(Tensor::filled({40, 40}, float32, kNaN)).empty());
}

TEST_P(Sift, ContrastThresholdDropsOnlyWeakFeatures) {
  const FeatureList all = find(photo_detail());
  const FeatureList strong = find(photo_detail(), {.contrast_threshold = 0.12});
  FeatureList expected = all;
  std::erase_if(expected, [](const Feature& one) { return one.response < 0.12 / 3; });
  EXPECT_GE(all.back().response, 0.04F / 3);
  EXPECT_FALSE(strong.empty());
  EXPECT_LT(strong.size(), all.size());
  EXPECT_TRUE(strong == expected);
}

TEST_P(Sift, EdgeThresholdDropsElongatedFeatures) {
  const FeatureList all = find(photo_detail());
  const FeatureList round = find(photo_detail(), {.edge_threshold = 3});
  EXPECT_FALSE(round.empty());
  EXPECT_LT(round.size(), all.size());
  EXPECT_TRUE(includes(all, round));
}

TEST_P(Sift, SigmaAndUpscaleSetTheSmallestScale) {
  for (const double sigma : {1.2, 1.6, 3.0}) {
    for (const bool upscale : {false, true}) {
      const double base = upscale ? sigma / 2 : sigma;
      const double smallest = smallest_scale(find(photo(), {.sigma = sigma, .upscale = upscale}));
      // Extrema start at the first of three layers, and refinement moves them by part of one.
      EXPECT_GT(smallest, base);
      EXPECT_LT(smallest, base * std::exp2(1.0 / 3));
    }
  }
}

TEST_P(Sift, MoreLayersFindMoreFeatures) {
  std::size_t previous = 0;
  for (const int layers : {1, 3, 8}) {
    const std::size_t count = find(photo_detail(), {.n_layers = layers}).size();
    EXPECT_GT(count, previous) << layers << " layers";
    previous = count;
  }
}

TEST_P(Sift, TakesTheEndsOfEachOptionsRange) {
  const Tensor image = random.pixels({60, 70}, uint8);
  for (const SiftOptions& options :
       {SiftOptions{.n_layers = 32}, SiftOptions{.n_layers = 1, .sigma = 16},
        SiftOptions{.descriptor_scale = 4},
        SiftOptions{.contrast_threshold = 0,
                    .edge_threshold = 1e9,
                    .sigma = 0.5,
                    .descriptor_scale = 0.25}}) {
    expect_well_formed(find(image, options), {60, 70});
  }
  // On a blank image every pixel ties with its neighbours.
  EXPECT_TRUE(find(Tensor({60, 70}, uint8), {.contrast_threshold = 0}).empty());
}

TEST_P(Sift, LosesNothingInADenseTexture) {
  constexpr Index kCells = 64;
  constexpr Index kMargin = 4;  // Cells that feel the border.
  for (const SiftOptions& options : {SiftOptions{}, SiftOptions{.sigma = 0.8, .upscale = false}}) {
    // The small lattice fits the first lists, and the large one is the same pattern continued.
    const Index each = count_by_cell(find(lattice(10 * kLatticePeriod), options))[{5, 5}];
    const Tensor image = lattice(kCells * kLatticePeriod);
    const FeatureList features = find(image, options);
    ASSERT_GT(std::ssize(features), 1024 + image.size() / 8) << "the texture is not dense enough";

    auto counts = count_by_cell(features);
    Index wrong_cells = 0;
    for (Index row = kMargin; row < kCells - kMargin; ++row) {
      for (Index column = kMargin; column < kCells - kMargin; ++column) {
        wrong_cells += counts[{row, column}] == each ? 0 : 1;
      }
    }
    EXPECT_EQ(wrong_cells, 0);
    expect_well_formed(features, kCells * kLatticePeriod);
  }
}

TEST_P(Sift, IsTheSameOnViews) {
  for (const Tensor& image :
       {random.pixels({3, 40, 52}, uint8), random.uniform({40, 52}, float32, 0, 1)}) {
    ASSERT_FALSE(find(image, {.contrast_threshold = 0.01}).empty());
    expect_same_on_views(device(), {image}, {}, [](const Arrays& in) {
      return to_arrays(sift(in[0], {.contrast_threshold = 0.01}));
    });
  }
}

TEST_P(Sift, RefusesBadArguments) {
  for (const Shape& shape : {Shape{16}, Shape{2, 16, 16}, Shape{16, 16, 3}, Shape{1, 1, 16, 16}}) {
    EXPECT_ERROR(value,
                 "sift: image must be [H, W], or [C, H, W] with 1, 3 or 4 channels, but its shape "
                 "is " +
                     to_string(shape),
                 sift(zeros(shape, uint8, device())));
  }
  EXPECT_ERROR(type, "sift: image must have an integer or float dtype, not bool",
               sift(zeros({16, 16}, bool_, device())));
  const Array x = zeros({16, 16}, uint8, device());
  EXPECT_ERROR(value, "sift: n_layers must be from 1 to 32, not 0", sift(x, {.n_layers = 0}));
  EXPECT_ERROR(value, "sift: contrast_threshold must be from 0 to 1000000000, not -1",
               sift(x, {.contrast_threshold = -1}));
  EXPECT_ERROR(value, "sift: edge_threshold must be from 1 to 1000000000, not nan",
               sift(x, {.edge_threshold = kNaN}));
  EXPECT_ERROR(value, "sift: sigma must be from 0.5 to 16, not 0", sift(x, {.sigma = 0}));
  EXPECT_ERROR(value, "sift: the image is 1x4194305, past the limit of 4194304 on a side",
               sift(broadcast_to(x[{0, 0}], {1, (1 << 22) + 1})));
}

}  // namespace
}  // namespace tercet::test
