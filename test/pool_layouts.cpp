// Pooling of channels-last images, which the other tests' planes are the reference for.
#include "reference/pool.hpp"
#include "support/device_test.hpp"
#include "support/windows.hpp"

namespace tercet::test {
namespace {

Array channels_last(const Array& x) {
  return permute_dims(ascontiguousarray(permute_dims(x, {0, 2, 3, 1})), {0, 3, 1, 2});
}

Arrays maxima(const Array& x, const Window& window, DType index_dtype = int64) {
  const MaxPoolOptions options{.kernel_size = window.size,
                               .stride = window.stride,
                               .padding = window.padding,
                               .dilation = window.dilation,
                               .ceil_mode = window.ceil_mode,
                               .index_dtype = index_dtype};
  const MaxPoolResult result = max_pool2d_with_argmax(x, options);
  return {result.values, result.indices, max_pool2d(x, options)};
}

class PoolLayouts : public DeviceTest {
 protected:
  static void expect_same(const Arrays& planes, const Op& op) {
    Arrays pixels;
    for (const Array& input : planes) pixels.push_back(channels_last(input));
    const Arrays expected = op(planes);
    for (const Array& output : expected) poison(output.shape(), output.dtype());
    const Arrays actual = op(pixels);
    for (std::size_t output = 0; output < expected.size(); ++output) {
      EXPECT_TRUE(identical(actual[output], expected[output])) << "output " << output;
    }
  }

  void check(const Shape& shape, DType dtype, const Window& window) {
    SCOPED_TRACE(testing::Message() << WindowCase({shape, window}));
    const Size2 plane{shape[2], shape[3]};
    if (reference::sliding_bins(plane, window).has_empty_bin()) return;
    const MaxPoolOptions most{.kernel_size = window.size,
                              .stride = window.stride,
                              .padding = window.padding,
                              .dilation = window.dilation,
                              .ceil_mode = window.ceil_mode};
    const AvgPoolOptions mean{.kernel_size = window.size,
                              .stride = window.stride,
                              .padding = window.padding,
                              .ceil_mode = window.ceil_mode,
                              .count_include_pad = random.one_in(2),
                              .dilation = window.dilation};
    const Array ties = upload(random.choices(shape, dtype, {-0.0, 0.0, 1, 2, 3, 4, 5, 6, kNaN}));
    expect_same({ties, upload(random.uniform(shape, dtype))}, [&](const Arrays& in) {
      Arrays outputs = maxima(in[0], window);
      outputs.push_back(avg_pool2d(in[1], mean));
      return outputs;
    });
    const Array indices = maxima(ties, window)[1];
    const Array grad = upload(random.uniform(indices.shape(), dtype));
    expect_same({grad, indices, ties}, [&](const Arrays& in) {
      const MaxPoolResult adaptive =
          adaptive_max_pool2d_with_argmax(in[2], {grad.shape()[2], grad.shape()[3]});
      return Arrays{max_pool2d_backward(in[0], in[1], shape, most),
                    avg_pool2d_backward(in[0], shape, mean),
                    max_unpool2d(in[0], in[1], plane),
                    adaptive.values,
                    adaptive.indices,
                    adaptive_max_pool2d_backward(in[0], adaptive.indices, shape)};
    });
  }
};
TERCET_DEVICE_SUITE(PoolLayouts);

TEST_P(PoolLayouts, AgreeOnRandomGeometry) {
  for (int round = 0; round < 80 && !HasFailure(); ++round) {
    auto [shape, window] = random_window_case(random);
    shape[1] = std::max<Index>(shape[1], random.pick({2, 3, 7, 12, 16, 21}));
    check(shape, float32, window);
  }
}

TEST_P(PoolLayouts, AgreeOnLargeImagesAndWindows) {
  const Window stem{.size = 3, .stride = 2, .padding = 1};
  for (const auto& [shape, window] : std::vector<WindowCase>{
           {{1, 70, 9, 131}, stem},
           {{1, 3, 40, 2001}, stem},
           {{2, 3000, 3, 5}, stem},
           {{3, 50, 7, 7}, {.size = 7}},
           {{3, 50, 9, 6}, {.size = 3, .padding = 1}},
           {{1, 19, 60, 61}, {.size = {60, 61}}},
           {{2, 3, 150, 201}, {.size = {120, 70}, .stride = {20, 100}, .padding = 1}}}) {
    check(shape, float32, window);
  }
}

TEST_P(PoolLayouts, AgreeInEveryDType) {
  const Window window{.size = 4, .stride = 3, .padding = 1};
  for (const Index channels : {3, 37}) {
    for (const DType dtype : supported(kFloatDTypes)) check({2, channels, 9, 23}, dtype, window);
    for (const DType dtype : supported(kOrderedDTypes)) {
      expect_same({upload(random.bits({2, channels, 9, 23}, dtype))},
                  [&](const Arrays& in) { return maxima(in[0], window, int32); });
    }
  }
}

TEST_P(PoolLayouts, ResultsFollowAChannelsLastInput) {
  const Shape shape{2, 5, 6, 6};
  const Array x = channels_last(zeros(shape, float32, device()));
  const Arrays pooled = maxima(x, {2, 2});
  const Array indices = ascontiguousarray(pooled[1]);
  for (const Array& result : {pooled[0], pooled[1], pooled[2], avg_pool2d(x, {.kernel_size = 2}),
                              adaptive_max_pool2d(x, 3),
                              max_pool2d_backward(pooled[0], indices, shape, {.kernel_size = 2}),
                              avg_pool2d_backward(pooled[0], shape, {.kernel_size = 2}),
                              max_unpool2d(pooled[0], indices, 6)}) {
    EXPECT_EQ(result.strides(), channels_last(result).strides());
  }
}

}  // namespace
}  // namespace tercet::test
