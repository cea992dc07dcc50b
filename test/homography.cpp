#include "tercet/homography.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "support/device_test.hpp"
#include "support/views.hpp"

namespace tercet::test {
namespace {

using Matrix = std::vector<double>;
using Point = std::array<double, 2>;

const Matrix kView{0.9, 0.15, 30, -0.1, 1.05, 12, 1e-4, -1.5e-4, 1};

Point project(const Matrix& h, const Point& point) {
  const auto row = [&](int at) { return h[at] * point[0] + h[at + 1] * point[1] + h[at + 2]; };
  return {row(0) / row(6), row(3) / row(6)};
}

double distance(const Point& a, const Point& b) { return std::hypot(a[0] - b[0], a[1] - b[1]); }

Point point_at(const Tensor& points, Index row) {
  return {static_cast<double>(points[2 * row]), static_cast<double>(points[2 * row + 1])};
}

void set_point(Tensor& points, Index row, const Point& point) {
  points.set(2 * row, point[0]);
  points.set(2 * row + 1, point[1]);
}

struct Recipe {
  Index count = 200;
  Index inlier_step = 2;  // Every so many pairs, one is right.
  double noise = 0;       // The most by which a coordinate of b is off.
  double low = 0, high = 1000;
  Matrix view = kView;
};

struct Scene {
  Tensor a, b, inliers;
  Matrix view;
};

Arrays run(const Array& a, const Array& b, const FindHomographyOptions& options = {}) {
  const Homography found = find_homography(a, b, options);
  return {found.inliers, found.matrix.value_or(found.inliers)};
}

class FindHomography : public DeviceTest {
 protected:
  // Outliers are at least 20 from where they belong.
  Scene make_scene(const Recipe& recipe) {
    const Shape shape{recipe.count, 2};
    Scene scene{random.uniform(shape, float32, recipe.low, recipe.high), Tensor(shape, float32),
                Tensor({recipe.count}, bool_), recipe.view};
    const auto anywhere = [&] { return random.real(recipe.low, recipe.high); };
    for (Index row = 0; row < recipe.count; ++row) {
      const bool is_inlier = row % recipe.inlier_step == 0;
      const Point truth = project(recipe.view, point_at(scene.a, row));
      Point seen = truth;
      for (double& coordinate : seen) coordinate += recipe.noise * random.real(-1, 1);
      while (!is_inlier && distance(seen, truth) < 20) {
        seen = project(recipe.view, {anywhere(), anywhere()});
      }
      set_point(scene.b, row, seen);
      scene.inliers.set(row, is_inlier ? 1 : 0);
    }
    return scene;
  }

  // Expects the scene's inliers, each mapped to within the tolerance of its true place.
  static void expect_recovered(const Scene& scene, double tolerance) {
    const Array a = upload(scene.a), b = upload(scene.b);
    poison(scene.inliers.shape(), bool_);
    const Homography found = find_homography(a, b);
    EXPECT_TRUE(identical(found.inliers, scene.inliers));
    if (!found.matrix) FAIL() << "there is no model";
    const Tensor matrix = *found.matrix;
    ASSERT_EQ(matrix.shape(), (Shape{3, 3}));
    EXPECT_EQ(matrix.dtype(), float32);
    EXPECT_EQ(matrix[8], 1);
    const Matrix view = matrix.doubles();
    double worst = 0;
    for (Index row = 0; row < scene.inliers.size(); ++row) {
      if (scene.inliers[row] == 0) continue;
      const Point point = point_at(scene.a, row);
      worst = std::max(worst, distance(project(view, point), project(scene.view, point)));
    }
    EXPECT_LT(worst, tolerance);
  }

  static void expect_no_model(const Tensor& a, const Tensor& b) {
    const Homography found = find_homography(upload(a), upload(b));
    EXPECT_FALSE(found.matrix.has_value());
    EXPECT_TRUE(identical(found.inliers, Tensor({a.extent(0)}, bool_)));
  }
};
TERCET_DEVICE_SUITE(FindHomography);

// A coordinate near 1000 has a spacing of 6e-5, and a few such roundings add up.
constexpr double kRounding = 1e-3;

TEST_P(FindHomography, RecoversAnExactView) {
  for (const Index count : {4, 5, 129}) {
    expect_recovered(make_scene({.count = count, .inlier_step = 1}), kRounding);
  }
  expect_recovered(make_scene({}), kRounding);
}

TEST_P(FindHomography, RecoversMirrorsTurnsAndSteepViews) {
  for (const Matrix& view :
       {Matrix{-1, 0, 1000, 0, 1, 0, 0, 0, 1},  //
        Matrix{0, -0.2, 500, 0.2, 0, 0, 0, 0, 1}, Matrix{1, 0.5, 0, 0, 2, 0, 0, 4e-3, 1}}) {
    expect_recovered(make_scene({.view = view}), kRounding);
  }
}

// Least squares on n points with this noise, whose deviation is 0.58, are off by 0.58 sqrt(8 / n)
// on average, and by a few times that in a corner. A model of four points is off by more than 1.
TEST_P(FindHomography, AveragesOutNoise) {
  expect_recovered(make_scene({.count = 1000, .noise = 1}), 0.35);
  expect_recovered(make_scene({.count = 20000, .noise = 1}), 0.08);
}

TEST_P(FindHomography, IsNotPulledByNearMisses) {
  Scene scene = make_scene({.count = 1000, .inlier_step = 1, .noise = 1});
  for (Index row = 0; row < 1000; row += 10) {
    const Point seen = point_at(scene.b, row);
    set_point(scene.b, row, {seen[0] + 7, seen[1]});
    scene.inliers.set(row, 0);
  }
  expect_recovered(scene, 0.35);
}

TEST_P(FindHomography, FindsOneInlierInTen) {
  expect_recovered(make_scene({.count = 300, .inlier_step = 10, .noise = 0.5}), 0.8);
}

// Every pair has to count, wherever in the list it lies.
TEST_P(FindHomography, PrefersTheViewThatHasOnePairMore) {
  for (Index count = 301; count < 321; count += 2) {
    Scene scene = make_scene({.count = count, .inlier_step = 1});
    for (Index row = 0, rivals = count / 2; row < count; ++row) {
      if (random.integer(1, count - row) > rivals) continue;
      --rivals;
      const Point truth = point_at(scene.b, row);
      set_point(scene.b, row, {truth[0] + 100, truth[1]});
      scene.inliers.set(row, 0);
    }
    expect_recovered(scene, kRounding);
  }
}

// Near 100,000 the spacing of coordinates is 0.008.
TEST_P(FindHomography, TakesLargeCoordinates) {
  const Matrix view{0.9, 0.15, 3000, -0.1, 1.05, 1200, 1e-6, -1.5e-6, 1};
  expect_recovered(make_scene({.high = 1e5, .view = view}), 0.05);
  expect_recovered(make_scene({.low = 1e5, .high = 1e5 + 1000, .view = view}), 0.05);
}

TEST_P(FindHomography, PassesOverWildPoints) {
  const Number infinity = std::numeric_limits<Number>::infinity();
  const std::vector<Number> wild{std::numeric_limits<Number>::quiet_NaN(), infinity, -infinity};
  Scene scene = make_scene({.count = 2000, .inlier_step = 100});
  for (Index row = 0; row < 2000; ++row) {
    if (scene.inliers[row] != 0) continue;
    const Number value = row % 100 == 1 ? 3e38 : wild[row % 3];
    (random.one_in(2) ? scene.a : scene.b).set(2 * row + random.integer(0, 1), value);
  }
  expect_recovered(scene, kRounding);
}

TEST_P(FindHomography, HoldsInliersToTheThreshold) {
  Scene scene = make_scene({.inlier_step = 1});
  scene.b.set(0, scene.b[0] + 5);
  const Array a = upload(scene.a), b = upload(scene.b);
  EXPECT_TRUE(identical(find_homography(a, b, {.threshold = 5.5}).inliers, scene.inliers));
  scene.inliers.set(0, 0);
  EXPECT_TRUE(identical(find_homography(a, b, {.threshold = 4.5}).inliers, scene.inliers));
}

TEST_P(FindHomography, HasNoModelForTooFewPoints) {
  for (const Index count : {0, 1, 3}) {
    const Scene scene = make_scene({.count = count, .inlier_step = 1});
    expect_no_model(scene.a, scene.b);
  }
  Scene scene = make_scene({.count = 4, .inlier_step = 1});
  scene.b.set(3, NAN);
  expect_no_model(scene.a, scene.b);
}

TEST_P(FindHomography, HasNoModelForDegeneratePoints) {
  const Tensor spread = random.uniform({30, 2}, float32, 0, 1000);
  Tensor line({30, 2}, float32);
  for (Index row = 0; row < 30; ++row) set_point(line, row, {7.1 * row, 900 - 3.3 * row});
  expect_no_model(line, spread);
  expect_no_model(spread, line);
  expect_no_model(spread, Tensor::filled({30, 2}, float32, 5));
  // No view makes a bow tie of a square.
  expect_no_model(Tensor({4, 2}, float32, {0, 0, 90, 0, 90, 90, 0, 90}),
                  Tensor({4, 2}, float32, {0, 0, 90, 0, 0, 90, 90, 90}));
}

// A matrix that takes the whole plane to that point, or to that line, would have more inliers.
TEST_P(FindHomography, DoesNotCollapseThePlaneOntoASharedPoint) {
  const Matrix view{0.2, 0.03, 5, -0.02, 0.2, 25, 1e-4, -1e-4, 1};
  for (const double length : {0, 0, 0, 200}) {
    Scene scene = make_scene({.inlier_step = 7, .view = view});
    for (Index row = 0; row < 140; ++row) {
      const Point a = point_at(scene.a, row), shared{100 + length * (a[0] / 1000 - 0.5), 120};
      if (scene.inliers[row] != 0 || distance(shared, project(view, a)) < 20) continue;
      set_point(scene.b, row, shared);
    }
    expect_recovered(scene, kRounding);
  }
}

TEST_P(FindHomography, FitsPointsThatAllLieWithinTheThreshold) {
  const Matrix view{1e-3, 0, 0, 0, 2e-3, 0, 0, 1e-3, 1};
  for (const Index count : {4, 50}) {
    expect_recovered(make_scene({.count = count, .inlier_step = 1, .view = view}), 1e-5);
  }
}

TEST_P(FindHomography, TakesOtherDTypesAndViews) {
  const Scene scene = make_scene({.count = 40, .noise = 0.5});
  const Tensor whole = scene.a.as(int32);
  const Array b = upload(scene.b);
  EXPECT_TRUE(identical(run(upload(whole), b)[1], run(upload(whole.as(float32)), b)[1]));
  if (!is_cpu()) return;  // Only the copy that makes a view dense depends on the device.
  expect_same_on_views(device(), {scene.a, scene.b}, {},
                       [](const Arrays& inputs) { return run(inputs[0], inputs[1]); });
}

TEST_P(FindHomography, DependsOnTheSeedButNotOnTheDevice) {
  const Scene scene = make_scene({.count = 5000, .inlier_step = 3, .noise = 2});
  const Array a = upload(scene.a), b = upload(scene.b);
  expect_repeatable([&] { return run(a, b); });
  const Arrays here = run(a, b, {.seed = 7});
  const Arrays on_cpu = run(scene.a.on("cpu"), scene.b.on("cpu"), {.seed = 7});
  EXPECT_TRUE(identical(here[0], on_cpu[0]));
  EXPECT_TRUE(identical(here[1], on_cpu[1]));
  EXPECT_FALSE(identical(here[1], run(a, b, {.seed = 8})[1]));
}

TEST_P(FindHomography, RefusesBadArguments) {
  const Array good = upload(Tensor({5, 2}, float32));
  EXPECT_ERROR(value, "find_homography: points_a must be [N, 2]",
               find_homography(upload(Tensor({5, 3}, float32)), good));
  EXPECT_ERROR(value, "points_b must be [5, 2]",
               find_homography(good, upload(Tensor({6, 2}, float32))));
  EXPECT_ERROR(type, "points_b must have", find_homography(good, upload(Tensor({5, 2}, bool_))));
  for (const double threshold : {0.0, -1.0, 1e300, double{NAN}}) {
    EXPECT_ERROR(value, "threshold must be positive and finite",
                 find_homography(good, good, {.threshold = threshold}));
  }
  if (is_cpu()) return;
  EXPECT_ERROR(value, "is on cpu", find_homography(good, Tensor({5, 2}, float32).on("cpu")));
}

}  // namespace
}  // namespace tercet::test
