// What must not change a bit of sampling's gradients: layout, batch and timing.
#include "support/device_test.hpp"
#include "support/sampling.hpp"
#include "support/views.hpp"

namespace tercet::test {
namespace {

class GridSampleBackwardBits : public DeviceTest {};
TERCET_DEVICE_SUITE(GridSampleBackwardBits);

TEST_P(GridSampleBackwardBits, IsTheSameOnViews) {
  for (const DType dtype : supported(kFloatDTypes)) {
    const SampleCase given{{2, 4, 8, 12}, {6, 36}, {}};
    expect_same_on_views(
        device(),
        {random.uniform(given.output_shape(), dtype), random.uniform(given.image, dtype),
         scattered_grid(random, given, dtype)},
        {0, 1, 2}, [](const Arrays& in) { return sample_gradients(in[0], in[1], in[2], {}); });
  }
}

TEST_P(GridSampleBackwardBits, IsTheSameOnViewsOfAnyChannels) {
  // The last has more points in a tile than a GPU takes at once.
  for (const SampleCase& given :
       {SampleCase{{1, 3, 19, 21}, {20, 18}, {}}, SampleCase{{1, 44, 19, 21}, {20, 18}, {}},
        SampleCase{{1, 21, 5, 7}, {9, 5}, {.mode = Interpolation::bicubic}},
        SampleCase{{1, 20, 18, 7}, {9, 5}, {.mode = Interpolation::nearest}},
        SampleCase{{1, 12, 9, 9}, {30, 31}, {}}}) {
    SCOPED_TRACE(testing::Message() << given);
    expect_same_on_views(device(),
                         {random.uniform(given.output_shape(), float32),
                          random.uniform(given.image, float32), warped_grid(given, float32, 0.4)},
                         {0, 1, 2}, [&](const Arrays& in) {
                           return sample_gradients(in[0], in[1], in[2], given.options);
                         });
  }
}

TEST_P(GridSampleBackwardBits, GivesTheLayoutOfTheIncomingGradient) {
  const SampleCase given{{2, 8, 6, 5}, {100, 90}, {}};
  const Array grad = upload(random.uniform(given.output_shape(), float32));
  const Array x = upload(random.uniform(given.image, float32));
  const Array grid = upload(scattered_grid(random, given, float32));
  const auto channels_last = [](const Array& images) {
    return permute_dims(ascontiguousarray(permute_dims(images, {0, 2, 3, 1})), {0, 3, 1, 2});
  };
  const Arrays plain = sample_gradients(grad, channels_last(x), grid, {});
  const Arrays last = sample_gradients(channels_last(grad), channels_last(x), grid, {});
  EXPECT_EQ(plain[0].strides(), x.strides());
  EXPECT_EQ(last[0].strides(), (Shape{240, 1, 40, 8}));
  for (const int which : {0, 1}) EXPECT_TRUE(identical(last[which], plain[which]));
}

TEST_P(GridSampleBackwardBits, GivesAnImageTheSameBitsInAnyBatch) {
  // A GPU cuts the work of a large batch into fewer, larger pieces.
  for (const SampleCase& alone :
       {SampleCase{{1, 1, 120, 100}, {110, 130}, {}}, SampleCase{{1, 36, 20, 24}, {23, 20}, {}}}) {
    constexpr Index kBatch = 112;
    const Array grad = upload(random.uniform(alone.output_shape(), float32));
    const Array x = upload(random.uniform(alone.image, float32));
    const Array grid = upload(warped_grid(alone, float32, 0.7));
    const auto repeated = [](const Array& one) {
      Shape shape = one.shape();
      shape[0] = kBatch;
      return broadcast_to(one, shape);
    };
    const Arrays one = sample_gradients(grad, x, grid, {});
    const Arrays many = sample_gradients(repeated(grad), repeated(x), repeated(grid), {});
    for (const int which : {0, 1})
      EXPECT_TRUE(identical(many[which], repeated(one[which]))) << alone;
  }
}

TEST_P(GridSampleBackwardBits, IsRepeatable) {
  for (const Shape& image : {Shape{1, 1, 97, 131}, Shape{2, 17, 40, 50}, Shape{1, 3, 4, 4}}) {
    for (const auto mode :
         {Interpolation::bilinear, Interpolation::nearest, Interpolation::bicubic}) {
      if (mode != Interpolation::bilinear && image[1] > 3) continue;  // Too slow on PoCL.
      const SampleCase given{image, {150, 211}, {mode, PaddingMode::border}};
      SCOPED_TRACE(testing::Message() << given);
      const Array grad = upload(random.uniform(given.output_shape(), float32));
      const Array x = upload(random.uniform(given.image, float32));
      const Array grid = upload(scattered_grid(random, given, float32));
      expect_repeatable([&] { return sample_gradients(grad, x, grid, given.options); });
    }
  }
}

}  // namespace
}  // namespace tercet::test
