#include <numeric>

#include "reference/sample.hpp"
#include "support/device_test.hpp"
#include "support/sampling.hpp"
#include "support/views.hpp"

namespace tercet::test {
namespace {

Arrays gradients(const Array& grad, const Array& x, const Array& theta,
                 const GridSampleOptions& options = {}) {
  const auto [grad_x, grad_theta] = spatial_transformer_backward(grad, x, theta, options);
  return {grad_x, grad_theta};
}

class SpatialTransformer : public DeviceTest {
 protected:
  // Both parts are held to their references elsewhere.
  void expect_its_parts(const SampleCase& given, DType dtype) {
    SCOPED_TRACE(testing::Message() << given << ", " << dtype_name(dtype));
    const AffineGridOptions alignment{given.options.align_corners};
    const Array x = upload(random.pixels(given.image, dtype));
    const Array theta =
        upload(random.uniform({given.image[0], 2, 3}, dtype == float64 ? float64 : float32));
    const Array grid = affine_grid(theta, given.output_shape(), alignment);
    poison(given.output_shape(), dtype);
    const Array samples = spatial_transformer(x, theta, given.output_shape(), given.options);
    EXPECT_TRUE(identical(samples, grid_sample(x, grid, given.options)));
    if (dtype == uint8) return;

    const Array grad = upload(random.uniform(given.output_shape(), dtype));
    poison(given.image, dtype);
    const Arrays actual = gradients(grad, x, theta, given.options);
    const auto [grad_x, grad_grid] = grid_sample_backward(grad, x, grid, given.options);
    EXPECT_TRUE(identical(actual[0], grad_x));
    EXPECT_TRUE(identical(actual[1], affine_grid_backward(grad_grid, alignment)));
  }
};
TERCET_DEVICE_SUITE(SpatialTransformer);

TEST_P(SpatialTransformer, HasTheBitsOfItsTwoParts) {
  for (const GridSampleOptions& options : all_sample_options()) {
    for (int round = 0; round < 4 && !HasFailure(); ++round) {
      SampleCase given = random_sample_case(random, options);
      // OpenCL compiles a kernel for each kind of channel count.
      if (options.mode == Interpolation::nearest) given.image[1] = 4;
      expect_its_parts(given, float32);
    }
  }
  for (const DType dtype : supported(kPixelDTypes)) {
    expect_its_parts({{2, 5, 13, 37}, {9, 71}, {}}, dtype);
  }
  for (const Size2 points : {Size2{1, 1}, Size2{300, 1}, Size2{70, 3}, Size2{41, 270}}) {
    expect_its_parts({{2, 1, 40, 50}, points, {}}, float32);
  }
}

TEST_P(SpatialTransformer, MatchesFiniteDifferences) {
  if (!device().has_float64()) GTEST_SKIP() << "the device has no float64";
  constexpr double kStep = 1e-7;  // Too small to carry a point over a pixel's centre.
  for (const GridSampleOptions& options : sample_options_for(float64, device())) {
    const SampleCase given{{2, 2, 5, 4}, {3, 4}, options};
    const Tensor grad = random.uniform(given.output_shape(), float64);
    const std::vector<double> weights = grad.doubles();
    const Array x = upload(random.uniform(given.image, float64));
    const Tensor theta = random.uniform({2, 2, 3}, float64);
    const auto loss = [&](Index at, double step) {
      Tensor moved = theta;
      moved.set(at, theta[at] + step);
      const auto samples =
          spatial_transformer(x, upload(moved), {3, 4}, options).to_vector<double>();
      return std::inner_product(samples.begin(), samples.end(), weights.begin(), 0.0);
    };
    Tensor slopes(theta.shape(), float64);
    for (Index at = 0; at < theta.size(); ++at) {
      slopes.set(at, (loss(at, kStep) - loss(at, -kStep)) / (2 * kStep));
    }
    // The losses are good to about 1e-14, which the step magnifies.
    EXPECT_TRUE(close(gradients(upload(grad), x, upload(theta), options)[1], float64, slopes, 1e-7))
        << given;
  }
}

TEST_P(SpatialTransformer, SkipsAGradientThatIsNotNeeded) {
  const Array x = upload(random.uniform({2, 3, 9, 11}, float32));
  const Array theta = upload(random.uniform({2, 2, 3}, float32));
  const Arrays both = gradients(x, x, theta);
  const auto only_x = spatial_transformer_backward(x, x, theta, {}, {.need_grad_theta = false});
  const auto only_theta = spatial_transformer_backward(x, x, theta, {}, {.need_grad_x = false});
  EXPECT_TRUE(identical(only_x.grad_x, both[0]));
  EXPECT_TRUE(identical(only_theta.grad_theta, both[1]));
  EXPECT_EQ(only_x.grad_theta.handle(), nullptr);
  EXPECT_EQ(only_theta.grad_x.handle(), nullptr);
}

TEST_P(SpatialTransformer, IsTheSameOnViewsAndRepeats) {
  const auto run = [](const Arrays& in) {
    Arrays results = gradients(in[0], in[1], in[2]);
    results.push_back(spatial_transformer(in[1], in[2], {6, 36}));
    return results;
  };
  const Tensor x = random.uniform({2, 4, 8, 12}, float32);
  const Tensor theta = random.uniform({2, 2, 3}, float32);
  expect_same_on_views(device(), {random.uniform({2, 4, 6, 36}, float32), x, theta}, {0, 1, 2},
                       run);
  const Arrays large{upload(random.uniform({2, 4, 150, 211}, float32)), upload(x), upload(theta)};
  expect_repeatable([&] { return run(large); });
}

TEST_P(SpatialTransformer, RefusesBadArguments) {
  const Array x = zeros({1, 2, 4, 4}, float32, device());
  const Array theta = zeros({1, 2, 3}, float32, device());
  EXPECT_ERROR(value, "spatial_transformer: theta must be [N, 2, 3], but its shape is 2x3",
               spatial_transformer(x, reshape(theta, {2, 3}), {4, 4}));
  EXPECT_ERROR(value, "spatial_transformer: x has a batch of 1, but theta has a batch of 2",
               spatial_transformer(x, zeros({2, 2, 3}, float32, device()), {4, 4}));
  EXPECT_ERROR(type, "spatial_transformer: theta must be float32 for float32 data, not float16",
               spatial_transformer(x, astype(theta, float16), {4, 4}));
  EXPECT_ERROR(value, "spatial_transformer: size must be (H, W) or (N, C, H, W)",
               spatial_transformer(x, theta, {4, -4}));
  EXPECT_ERROR(value, "spatial_transformer_backward: grad must be [N, C, h, w]",
               gradients(theta, x, theta));
  EXPECT_ERROR(value, "spatial_transformer_backward: grad must be 1x2x5x6 like the samples",
               gradients(zeros({1, 3, 5, 6}, float32, device()), x, theta));
}

}  // namespace
}  // namespace tercet::test
