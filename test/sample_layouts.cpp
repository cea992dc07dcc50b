// Sampling picks its kernels by the number of channels, the size of a plane and the layout. A
// channel's samples must not depend on any of them.
#include "support/device_test.hpp"
#include "support/sampling.hpp"
#include "support/views.hpp"

namespace tercet::test {
namespace {

Array channels_last(const Array& x) {
  return permute_dims(ascontiguousarray(permute_dims(x, {0, 2, 3, 1})), {0, 3, 1, 2});
}

class GridSampleLayouts : public DeviceTest {
 protected:
  // Single planes are held to the reference elsewhere.
  static void expect_channels_apart(const Array& x, const Array& grid, const SampleCase& given) {
    SCOPED_TRACE(testing::Message() << given << ", " << dtype_name(x.dtype()));
    Arrays planes;
    for (Index channel = 0; channel < given.image[1]; ++channel) {
      planes.push_back(grid_sample(slice(x, 1, {channel, channel + 1}), grid, given.options));
    }
    const Tensor expected(concat(planes, 1));
    for (const Array& image : {x, channels_last(x)}) {
      poison(given.output_shape(), x.dtype());
      EXPECT_TRUE(equal(grid_sample(image, grid, given.options), expected));
    }
  }
};
TERCET_DEVICE_SUITE(GridSampleLayouts);

TEST_P(GridSampleLayouts, ChannelsAreSampledAlike) {
  for (const DType dtype : supported(kPixelDTypes)) {
    for (const GridSampleOptions& options : sample_options_for(dtype, device())) {
      if (options.align_corners) continue;
      for (const Index channels : {2, 3, 4, 7, 20, 37}) {
        const SampleCase given{{2, channels, 11, 41}, {5, 83}, options};
        const Array x = upload(random.pixels(given.image, dtype));
        expect_channels_apart(x,
                              upload(random.one_in(2) ? scattered_grid(random, given, float32)
                                                      : warped_grid(given, float32, 0.2, 0.8)),
                              given);
      }
    }
  }
}

TEST_P(GridSampleLayouts, NothingNonFiniteSpreadsFurther) {
  for (const GridSampleOptions& options : all_sample_options()) {
    for (const Index channels : {3, 12}) {
      const SampleCase given{{3, channels, 5, 6}, {7, 19}, options};
      const Tensor x =
          random.choices(given.image, float32, {1, 2, 3, 4, 5, 6, 7, 8, 9, kNaN, kInfinity});
      Tensor grid = scattered_grid(random, given, float32, 2);
      for (Index at = 0; at < grid.size(); at += 23) grid.set(at, at % 3 == 0 ? kNaN : kInfinity);
      expect_channels_apart(upload(x), upload(grid), given);
    }
  }
}

TEST_P(GridSampleLayouts, LargeImagesAreSampledAlike) {
  // The first has more samples than the CPU keeps in its caches, and the second larger planes.
  for (const SampleCase& given : {SampleCase{{1, 3, 300, 200}, {700, 1008}, {}},
                                  SampleCase{{1, 9, 400, 400}, {300, 131}, {}}}) {
    expect_channels_apart(upload(random.pixels(given.image, float32)),
                          upload(warped_grid(given, float32, 0.4)), given);
  }
}

TEST_P(GridSampleLayouts, ManyChannelsStayLast) {
  const Array grid = zeros({2, 3, 5, 2}, float32, device());
  const auto strides_for = [&](Index channels) {
    return grid_sample(channels_last(zeros({2, channels, 4, 4}, float32, device())), grid)
        .strides();
  };
  EXPECT_EQ(strides_for(4), Shape({60, 15, 5, 1}));
  EXPECT_EQ(strides_for(5), Shape({75, 1, 25, 5}));
}

TEST_P(GridSampleLayouts, TakesPixelsAndGridsThatAreNotAligned) {
  for (const DType dtype : {float16, float32}) {
    const SampleCase given{{2, 8, 6, 9}, {5, 21}, {}};
    const Array x = upload(random.pixels(given.image, dtype));
    const Array grid = upload(scattered_grid(random, given, dtype));
    const Array expected = grid_sample(x, astype(grid, float32));
    for (const Index offset : {1, 2, 4}) {
      const auto shifted = [&](const Array& dense) {
        const Array flat = concat({zeros({offset}, dtype, device()), reshape(dense, {-1})});
        return reshape(slice(flat, 0, {.start = offset}), dense.shape());
      };
      const Array pixels = permute_dims(shifted(permute_dims(x, {0, 2, 3, 1})), {0, 3, 1, 2});
      EXPECT_TRUE(identical(grid_sample(pixels, shifted(grid)), expected)) << "offset " << offset;
    }
  }
}

TEST_P(GridSampleLayouts, ManyChannelsAreRepeatable) {
  const SampleCase given{{1, 40, 60, 70}, {90, 140}, {}};
  const Array x = upload(random.pixels(given.image, float32));
  const Array grid = upload(scattered_grid(random, given, float32));
  expect_repeatable(
      [&] { return Arrays{grid_sample(x, grid), grid_sample(channels_last(x), grid)}; });
}

TEST_P(GridSampleLayouts, TakesMoreImagesThanOneLaunch) {
  if (!device().is_gpu()) GTEST_SKIP() << "only a GPU is quick enough";
  constexpr Index kBatch = (1 << 20) + 3;
  const Array x = upload(random.pixels({kBatch, 1, 1, 1}, float32));
  poison(x.shape(), float32);
  EXPECT_TRUE(identical(grid_sample(x, zeros({kBatch, 1, 1, 2}, float32, device())), x));
}

}  // namespace
}  // namespace tercet::test
