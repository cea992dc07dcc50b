#include "reference/nms.hpp"

#include "support/device_test.hpp"
#include "support/views.hpp"
#include "tercet/nms.hpp"

namespace tercet::test {
namespace {

Tensor indices(const std::vector<Number>& values) { return {{std::ssize(values)}, int64, values}; }

class Nms : public DeviceTest {
 protected:
  // Small whole corners are exact in every dtype. With thresholds in eighths, so are comparisons.
  Tensor random_boxes(Index count, Index field, DType dtype = float32) {
    Tensor boxes({count, 4}, dtype);
    for (Index at = 0; at < 2 * count; ++at) {
      const Index start = random.integer(-5, field), corner = at / 2 * 4 + at % 2;
      boxes.set(corner, start);
      boxes.set(corner + 2, start + random.integer(-1, 30));
    }
    return boxes;
  }

  static Array run(const std::vector<Number>& corners, const std::vector<Number>& scores,
                   double threshold) {
    const Index count = std::ssize(scores);
    return nms(upload({{count, 4}, float32, corners}), upload({{count}, float32, scores}),
               threshold);
  }
};
TERCET_DEVICE_SUITE(Nms);

TEST_P(Nms, ADroppedBoxSuppressesNothing) {
  EXPECT_TRUE(equal(run({8, 0, 18, 1, 4, 0, 14, 1, 0, 0, 10, 1}, {1, 2, 3}, 0.3), indices({2, 0})));
}

TEST_P(Nms, AnOverlapMustBeAboveTheThreshold) {
  const std::vector<Number> half{0, 0, 2, 1, 0, 0, 1, 1}, tenth{0, 0, 10, 1, 0, 0, 1, 1};
  EXPECT_TRUE(equal(run(half, {2, 1}, 0.5), indices({0, 1})));
  EXPECT_TRUE(equal(run(half, {2, 1}, 0.5 - 1e-12), indices({0})));
  // As in torchvision, the ratio is a float32, and that of a tenth is a little more.
  EXPECT_TRUE(equal(run(tenth, {2, 1}, 0.1), indices({0})));
}

TEST_P(Nms, MatchesReferenceAtEveryCount) {
  for (const Index count : {1, 2, 31, 32, 33, 257, 513, 2048, 2049, 4500}) {
    SCOPED_TRACE(count);
    const Tensor boxes = random_boxes(count, random.pick({20, 100}));
    const Tensor scores = random.uniform({count}, int32, 0, 50).as(float32);
    const Tensor classes = random.uniform({count}, int32, -2, 2), one_class({count}, int32);
    const double threshold = static_cast<double>(random.integer(0, 5)) / 8;
    EXPECT_TRUE(equal(nms(upload(boxes), upload(scores), threshold),
                      reference::nms(boxes, scores, threshold, one_class)));
    EXPECT_TRUE(equal(nms(upload(boxes), upload(scores), threshold, {.classes = upload(classes)}),
                      reference::nms(boxes, scores, threshold, classes)));
  }
}

TEST_P(Nms, TakesEveryFloatDTypeAndWideClasses) {
  const Tensor scores = random.uniform({300}, float32);
  const Tensor classes = random.choices({300}, int64, {0, 0x1p32L, 0x1p62L, 0x1p62L + 1});
  for (const DType dtype : supported(kFloatDTypes)) {
    const Tensor boxes = random_boxes(300, 40, dtype);
    EXPECT_TRUE(equal(nms(upload(boxes), upload(scores), 0.25, {.classes = upload(classes)}),
                      reference::nms(boxes, scores, 0.25, classes)));
  }
}

TEST_P(Nms, MaxOutputKeepsTheHeadOfTheList) {
  const Array boxes = upload(random_boxes(3000, 250)),
              scores = upload(random.uniform({3000}, float32));
  const Array all = nms(boxes, scores, 0.5);
  for (const Index most : {Index{0}, Index{1}, Index{45}, all.size() - 1, Index{1} << 40}) {
    EXPECT_TRUE(equal(nms(boxes, scores, 0.5, {.max_output = most}), slice(all, 0, {0, most})));
  }
}

TEST_P(Nms, NaNIsTheGreatestScore) {
  EXPECT_TRUE(
      equal(run({0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 5, 5, 6, 6}, {kInfinity, kNaN, kNaN, 0}, 0.5),
            indices({1, 3})));
}

TEST_P(Nms, ABoxThatIsEmptyInvertedOrNotFiniteOverlapsNothing) {
  const std::vector<std::vector<Number>> odd{
      {2, 2, 2, 2},    {4, 4, 0, 0},         {4, 0, 0, 4},         {kNaN, 0, 4, 4},
      {0, 0, 4, kNaN}, {0, 0, kInfinity, 4}, {-kInfinity, 0, 4, 4}};
  for (const std::vector<Number>& box : odd) {
    std::vector<Number> corners = box;
    corners.insert(corners.end(), {0, 0, 4, 4});
    corners.insert(corners.end(), box.begin(), box.end());
    EXPECT_TRUE(equal(run(corners, {3, 2, 1}, 0), indices({0, 1, 2})));
  }
}

TEST_P(Nms, TakesAHundredThousandBoxes) {
  // Runs of equal boxes, which all have one score. The first of each run is kept.
  constexpr Index kCount = 100'000, kRun = 499;
  std::vector<float> corners;
  std::vector<Number> expected;
  for (Index box = 0; box < kCount; ++box) {
    const Index place = box / kRun;
    const auto left = static_cast<float>(place);
    corners.insert(corners.end(), {left, 0, left + 1, 1});
    if (box % kRun == 0) expected.push_back(box);
  }
  EXPECT_TRUE(
      equal(nms(asarray(corners, {kCount, 4}, device()), zeros({kCount}, float32, device()), 0.5),
            indices(expected)));
}

TEST_P(Nms, IsTheSameOnViewsAndRepeats) {
  const auto op = [](const Arrays& in) {
    return Arrays{nms(in[0], in[1], 0.4, {.classes = in[2]})};
  };
  const auto inputs = [&](Index count) {
    return std::vector{random_boxes(count, 200), random.uniform({count}, float32),
                       random.uniform({count}, int64, 0, 2)};
  };
  expect_same_on_views(device(), inputs(90), {0, 1, 2}, op);
  const std::vector<Tensor> many = inputs(2500);
  expect_repeatable([&] { return op({upload(many[0]), upload(many[1]), upload(many[2])}); });
}

TEST_P(Nms, RefusesBadArguments) {
  const Array boxes = zeros({3, 4}, float32, device()), scores = zeros({3}, float32, device());
  EXPECT_ERROR(value, "nms: boxes must be [K, 4], but its shape is 4x3",
               nms(reshape(boxes, {4, 3}), scores, 0.5));
  EXPECT_ERROR(type, "nms: boxes must have a float dtype, not int32",
               nms(zeros({3, 4}, int32, device()), scores, 0.5));
  EXPECT_ERROR(value, "nms: scores must be [3], one for each box, but its shape is 3x4",
               nms(boxes, boxes, 0.5));
  EXPECT_ERROR(type, "nms: classes must have an integer dtype, not float32",
               nms(boxes, scores, 0.5, {.classes = scores}));
  EXPECT_ERROR(value, "nms: max_output must be at least 0, not -1",
               nms(boxes, scores, 0.5, {.max_output = -1}));
  for (const double threshold : {-0.1, 1.5, kNaN}) {
    EXPECT_ERROR(value, "nms: iou_threshold must be from 0 to 1", nms(boxes, scores, threshold));
  }
  if (!is_cpu()) {
    EXPECT_ERROR(value, "nms: scores is on cpu", nms(boxes, scores.to_device("cpu"), 0.5));
  }
}

}  // namespace
}  // namespace tercet::test
