// SIFT on an image whose pyramid, in one piece, would take 38 GB.
#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "support/features.hpp"

namespace tercet::test {
namespace {

using LargeSift = DeviceTest;
TERCET_DEVICE_SUITE(LargeSift);

TEST_P(LargeSift, FindsEveryCopyOfAPhotoWithinTheMemoryBound) {
  constexpr Index kHeight = 15000;
  constexpr Index kWidth = 20000;
  // A multiple of the spacing of the finer octaves, so that their features repeat with the pattern.
  constexpr Index kPeriod = 192;
  constexpr double kFine = 4;
  const Array pattern = upload(photo_detail())[{Slice{0, kPeriod}, Slice{0, kPeriod}}];
  const Array image = ascontiguousarray(
      tile(pattern,
           {kHeight / kPeriod + 1, kWidth / kPeriod + 1})[{Slice{0, kHeight}, Slice{0, kWidth}}]);

  Features features;
  EXPECT_LE(peak_bytes(device(), [&] { features = sift(image); }), Index{4} << 30);
  EXPECT_TRUE(std::ranges::is_sorted(features.response.to_vector<float>(), std::greater()));

  // Far positions are rounded more coarsely, which can tip a peak among the angles.
  const auto count_by_cell = [&](const Array& pixels) {
    const Features found = sift(pixels, {.upright = true, .descriptors = false});
    const std::vector<float> xy = found.xy.to_vector<float>();
    const std::vector<float> scales = found.scale.to_vector<float>();
    std::vector counts(kHeight / kPeriod + 1, std::vector<Index>(kWidth / kPeriod + 1));
    for (std::size_t at = 0; at < scales.size(); ++at) {
      if (scales[at] > kFine) continue;
      ++counts.at(std::lround(xy[2 * at + 1]) / kPeriod).at(std::lround(xy[2 * at]) / kPeriod);
    }
    return counts;
  };
  const Index each = count_by_cell(tile(pattern, {3, 3}))[1][1];
  ASSERT_GT(each, 50);
  const auto counts = count_by_cell(image);
  Index wrong_cells = 0;
  for (Index row = 1; row < kHeight / kPeriod - 1; ++row) {
    for (Index column = 1; column < kWidth / kPeriod - 1; ++column) {
      wrong_cells += counts[row][column] == each ? 0 : 1;
    }
  }
  EXPECT_EQ(wrong_cells, 0);
  EXPECT_GT(features.size(), each * (kHeight / kPeriod) * (kWidth / kPeriod));

  // Other seams, and tiles of two octaves.
  EXPECT_TRUE(same_features(sift(image, {.max_memory = Index{1} << 30}), features));
}

}  // namespace
}  // namespace tercet::test
