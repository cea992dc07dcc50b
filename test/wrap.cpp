#include <cmath>
#include <numeric>

#include "reference/window.hpp"
#include "support/device_test.hpp"
#include "support/views.hpp"
#include "support/windows.hpp"

namespace tercet::test {
namespace {

// wrap or fold, and the op that it is the adjoint of.
struct Adjoint {
  Array run(const Array& terms, const WindowCase& given) const {
    const auto& [size, stride, padding, dilation, ceil_mode] = given.window;
    const Size2 plane{given.shape.end()[-2], given.shape.back()};
    return is_fold ? fold(terms, plane,
                          {.kernel_size = size,
                           .stride = stride,
                           .padding = padding,
                           .dilation = dilation,
                           .ceil_mode = ceil_mode})
                   : wrap(terms, plane,
                          {.window = size,
                           .stride = stride,
                           .padding = padding,
                           .dilation = dilation,
                           .ceil_mode = ceil_mode});
  }

  Tensor forward(const Tensor& x, const Window& window) const {
    return is_fold ? reference::unfold(x, window) : reference::unwrap(x, window);
  }

  // For each term, the number of its pixel, counted from 1; 0 for padding.
  Tensor pixels(const WindowCase& given) const {
    std::vector<Number> numbers(product(given.shape));
    std::iota(numbers.begin(), numbers.end(), 1);
    return forward({given.shape, float32, numbers}, given.window);
  }

  bool is_fold;
};

constexpr std::array kAdjoints{Adjoint{false}, Adjoint{true}};

Tensor scattered(const Tensor& terms, const Tensor& pixels, const Shape& shape, DType dtype) {
  std::vector<Number> real(product(shape) + 1), imaginary(real);
  for (Index at = 0, count = terms.size(); at < count; ++at) {
    const auto pixel = static_cast<Index>(pixels[at]);
    real[pixel] += terms[at];
    if (is_complex(dtype)) imaginary[pixel] += terms.imaginary(at);
  }
  Tensor sums(shape, dtype);
  for (Index at = 1; at < std::ssize(real); ++at) sums.set(at - 1, real[at], imaginary[at]);
  return sums;
}

class Wrap : public DeviceTest {
 protected:
  // Whole numbers, whose sums are exact in any order, but need more bits than 16-bit floats have.
  void check(const WindowCase& given, DType dtype) {
    for (const Adjoint adjoint : kAdjoints) {
      SCOPED_TRACE(testing::Message() << (adjoint.is_fold ? "fold " : "wrap ") << given);
      const Tensor pixels = adjoint.pixels(given);
      const Index most = is_integer(dtype) ? 3 : 2000;
      Tensor terms(pixels.shape(), dtype);
      for (Index at = 0, count = terms.size(); at < count; ++at) {
        terms.set(at, random.integer(0, most), is_complex(dtype) ? random.integer(-most, 0) : 0);
      }
      const Array input = upload(terms);
      poison(given.shape, dtype);
      EXPECT_TRUE(
          identical(adjoint.run(input, given), scattered(terms, pixels, given.shape, dtype)));
    }
  }
};
TERCET_DEVICE_SUITE(Wrap);

TEST_P(Wrap, AddsOverlaps) {
  const Array terms = upload({{2, 4}, float32, {1, 2, 3, 4, 10, 20, 30, 40}});
  EXPECT_TRUE(equal(wrap(terms, {2, 3}, {.window = 2}), {{2, 3}, float32, {1, 12, 20, 3, 34, 40}}));
  EXPECT_TRUE(equal(fold(reshape(terms, {4, 2}), {2, 3}, {.kernel_size = 2}),
                    {{1, 2, 3}, float32, {1, 5, 4, 10, 50, 40}}));
}

TEST_P(Wrap, TakesEveryNumericDType) {
  for (const DType dtype : supported(std::span(kAllDTypes).subspan(1))) {
    check({{1, 2, 5, 71}, {.size = 3, .padding = 1}}, dtype);
    check({{1, 1, 5, 150}, {.size = {3, 9}, .stride = 2, .padding = 1}}, dtype);
  }
}

TEST_P(Wrap, IntegersWrap) {
  const Array terms = upload({{2, 2}, int8, {-128, 100, 100, -1}});
  EXPECT_TRUE(equal(wrap(terms, {1, 3}, {.window = {1, 2}}), {{1, 3}, int8, {-128, -56, -1}}));
}

TEST_P(Wrap, MatchesReferenceOnCommonWindows) {
  for (const Window& window : common_windows()) {
    for (const Index width : {8, 56, 129}) check({{1, 2, 11, width}, window}, float32);
  }
}

TEST_P(Wrap, MatchesReferenceOnRandomGeometry) {
  for (const DType dtype : {float32, float16, int32}) {
    for (int round = 0; round < 15 && !HasFailure(); ++round)
      check(random_window_case(random), dtype);
  }
}

TEST_P(Wrap, MatchesReferenceOnLargeImagesAndWindows) {
  check({{1, 1, 70, 530}, {.size = 3, .padding = 1}}, float32);
  check({{1, 1, 60, 1030}, {.size = 8, .stride = 4}}, float16);
  check({{1, 2, 32, 240}, {.size = 16, .stride = 16}}, float32);
  check({{1, 1, 3, 350}, {.size = {2, 70}, .stride = {1, 70}}}, uint8);
  check({{1, 1, 20'001, 2}, {.size = {3, 2}, .padding = {1, 0}}}, float32);
  check({{1, 1, 150, 170}, {.size = {140, 161}, .stride = 5}}, float32);
  check({{1, 1, 40, 3000}, {.size = 2, .stride = {7, 500}, .dilation = {30, 1400}}}, float32);
  check({{1, 2, 3, 5}, {.size = 2, .stride = (1 << 30) - 1}}, float32);
  check({{70'001, 1, 1, 2}, {.size = 1}}, uint8);
}

TEST_P(Wrap, TakesAnyNumberOfPlanesAndRows) {
  for (const Window& window : {Window{.size = 3, .padding = 1}, Window{.size = 3, .stride = 2},
                               Window{.size = 3, .stride = 2, .padding = 4, .dilation = 3}}) {
    for (const Index planes : {1, 16, 67}) check({{1, planes, 7, 7}, window}, float32);
    for (const Index rows : {17, 64, 77}) check({{1, 3, rows, 9}, window}, float32);
  }
}

TEST_P(Wrap, TakesLongStrides) {
  for (const DType dtype : {uint8, float16, float32, complex64}) {
    for (const Index stride : {4, 5}) {
      check({{1, 2, 9, 403}, {.size = {2, 9}, .stride = {1, stride}, .padding = {0, 4}}}, dtype);
    }
  }
}

TEST_P(Wrap, TakesVeryWideRows) {
  check({{1, 1, 2, 65'537}, {.size = {1, 3}, .stride = {1, 3}, .padding = {0, 1}}}, uint8);
  check({{1, 1, 1, 140'003}, {.size = {1, 7}, .stride = {1, 5}, .dilation = {1, 2}}}, float32);
}

TEST_P(Wrap, DropsPadding) {
  check({{1, 2, 2, 3}, {.size = 2, .padding = 40}}, float32);
  check({{1, 2, 0, 3}, {.size = 2, .padding = 1}}, float32);
}

TEST_P(Wrap, KeepsSmallTermsAndNaNsToTheirOwnPixels) {
  const WindowCase given{{1, 1, 9, 70}, {.size = 3, .padding = 1}};
  for (const Adjoint adjoint : kAdjoints) {
    const Tensor pixels = adjoint.pixels(given);
    Tensor terms(pixels.shape(), float32);
    for (Index at = 0; at < terms.size(); ++at) {
      const auto pixel = static_cast<int>(pixels[at]);
      const bool is_nan = pixel == 0 || random.one_in(100);
      terms.set(at, is_nan ? kNaN : std::ldexp(random.integer(1, 1000), pixel * 37 % 200 - 100));
    }
    EXPECT_TRUE(
        equal(adjoint.run(upload(terms), given), scattered(terms, pixels, given.shape, float32)));
  }
}

TEST_P(Wrap, MatchesFiniteDifferencesOfUnwrap) {
  if (supported(std::array{float64}).empty()) GTEST_SKIP() << "the device has no float64";
  const WindowCase given{{1, 2, 5, 6}, {{3, 2}, {1, 2}, {{1, 0}, {2, 1}}, {1, 2}, true}};
  const Tensor x = random.uniform(given.shape, float64);
  for (const Adjoint adjoint : kAdjoints) {
    const Tensor grad = random.uniform(adjoint.pixels(given).shape(), float64);
    const auto loss = [&](Index at, double step) {
      Tensor moved = x;
      moved.set(at, x[at] + step);
      const std::vector<Number> y = adjoint.forward(moved, given.window).numbers();
      return std::inner_product(y.begin(), y.end(), grad.numbers().begin(), Number{0});
    };
    Tensor slopes(given.shape, float64);
    for (Index at = 0; at < x.size(); ++at)
      slopes.set(at, (loss(at, 1e-3) - loss(at, -1e-3)) / 2e-3);
    EXPECT_TRUE(close(adjoint.run(upload(grad), given), float64, slopes, 1e-11));
  }
}

TEST_P(Wrap, IsTheSameOnViews) {
  expect_same_on_views(device(), {random.uniform({2, 3, 36, 36}, float32)}, {0},
                       [](const auto& in) {
                         return Arrays{wrap(in[0], 11, {.window = 6}),
                                       fold(in[0], 6, {.kernel_size = 3, .padding = 1})};
                       });
}

TEST_P(Wrap, IsRepeatable) {
  const Array x = upload(random.uniform({2, 25, 97 * 131}, float32));
  expect_repeatable([&] {
    return Arrays{fold(x, {97, 131}, {.kernel_size = 5, .padding = 2}),
                  wrap(matrix_transpose(x), {97, 131}, {.window = 5, .padding = 2})};
  });
}

TEST_P(Wrap, FoldAddsInTheSameOrderAsOnTheCpu) {
  const Tensor x = random.uniform({2 * 25, 9 * 31}, float32);
  const UnfoldOptions windows{.kernel_size = 5, .padding = 2};
  EXPECT_TRUE(identical(fold(upload(x), {9, 31}, windows), fold(x.on("cpu"), {9, 31}, windows)));
}

TEST_P(Wrap, RefusesBadArguments) {
  const Array x = zeros({6, 4}, float32, device());
  EXPECT_ERROR(value,
               "wrap: patches must be [..., 4, 4] for 2x2 windows of 2x2, but its shape is 6x4",
               wrap(x, 3, {.window = 2}));
  EXPECT_ERROR(value,
               "fold: columns must be [..., C * 4, 4] for 2x2 windows of 2x2, but its shape is 6x4",
               fold(x, 3, {.kernel_size = 2}));
  EXPECT_ERROR(value, "but its shape is 24", fold(reshape(x, {24}), {1, 24}, {.kernel_size = 1}));
  EXPECT_ERROR(type, "wrap: patches must have an integer, float or complex dtype, not bool",
               wrap(astype(x, bool_), {3, 4}, {.window = 2}));
  EXPECT_ERROR(value, "fold: output_size must not be negative, but is 3x-1",
               fold(x, {3, -1}, {.kernel_size = 2}));
  EXPECT_ERROR(value, "wrap: output_size is 100000x100000, past the limit",
               wrap(x, 100'000, {.window = 2}));
  EXPECT_ERROR(value, "fold: kernel_size must be from 1", fold(x, 3, {}));
  EXPECT_ERROR(value, "wrap: a 4x4 window does not fit a 3x3 image", wrap(x, 3, {.window = 4}));
}

}  // namespace
}  // namespace tercet::test
