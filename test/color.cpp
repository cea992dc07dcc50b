#include "tercet/color.hpp"

#include <array>
#include <cmath>

#include "io/scratch_folder.hpp"
#include "support/device_test.hpp"
#include "support/views.hpp"

namespace tercet::test {
namespace {

__extension__ using Wide = __int128;

// For [N, C, H, W]. Integers are worked out exactly, and floats are left unrounded.
Tensor expected_gray(const Tensor& image) {
  const bool is_whole = is_integer(image.dtype());
  const Index area = image.extent(2) * image.extent(3);
  Tensor gray({image.extent(0), 1, image.extent(2), image.extent(3)},
              is_whole ? image.dtype() : float64);
  for (Index at = 0; at < gray.size(); ++at) {
    const Index red = at / area * image.extent(1) * area + at % area;
    const auto sum = [&]<class T>(T start) {
      return start + 299 * static_cast<T>(image[red]) + 587 * static_cast<T>(image[red + area]) +
             114 * static_cast<T>(image[red + 2 * area]);
    };
    if (is_whole) {
      const Wide halves_up = sum(Wide{500});
      const Wide floored = (halves_up < 0 ? halves_up - 999 : halves_up) / 1000;
      gray.set(at, static_cast<Number>(floored));
    } else {
      gray.set(at, sum(Number{0}) / 1000);
    }
  }
  return gray;
}

using RgbToGray = DeviceTest;
TERCET_DEVICE_SUITE(RgbToGray);

TEST_P(RgbToGray, IsExactForIntegers) {
  const std::vector<DType> dtypes =
      is_cpu() ? std::vector{uint8, int8, uint16, int16, uint32, int32, uint64, int64}
               : std::vector{uint8, uint16, int64};
  for (const DType dtype : dtypes) {
    const Number low = lowest(dtype);
    const Number high = highest(dtype);
    for (const Tensor& image : {random.bits({2, 4, 90, 101}, dtype),
                                random.choices({2, 4, 9, 11}, dtype, {low, low + 1, 0, high})}) {
      EXPECT_TRUE(identical(rgb_to_gray(upload(image)), expected_gray(image))) << dtype_name(dtype);
    }
  }
}

TEST_P(RgbToGray, RoundsFloatsOnce) {
  for (const DType dtype : supported(std::array{float16, float32, float64})) {
    const Tensor image = random.uniform({2, 3, 9, 37}, dtype);
    // Three weights, three products and two sums, each of at most 1, are rounded.
    const double tolerance = 8 * std::ldexp(1.0, dtype == float64 ? -54 : -25);
    EXPECT_TRUE(close(rgb_to_gray(upload(image)), dtype, expected_gray(image), tolerance));
  }
}

TEST_P(RgbToGray, EqualsTheGrayModeOfReadImage) {
  const ScratchFolder folder;
  for (const auto& [dtype, channels] :
       {std::pair{uint8, 3}, std::pair{uint16, 4}, std::pair{uint8, 2}, std::pair{uint8, 1}}) {
    const Array image = upload(random.bits({channels, 60, 70}, dtype));
    write_image(folder / "image.png", image);
    EXPECT_TRUE(
        identical(rgb_to_gray(image), read_image(folder / "image.png", {.mode = ImageMode::gray})));
  }
}

TEST_P(RgbToGray, IsTheSameOnViews) {
  expect_same_on_views(device(), {random.pixels({2, 3, 5, 19}, uint8)}, {0},
                       [](const Arrays& in) { return Arrays{rgb_to_gray(in[0])}; });
}

TEST_P(RgbToGray, RefusesBadArguments) {
  for (const Shape& shape : {Shape{8, 8}, Shape{8, 8, 3}, Shape{0, 8, 8}}) {
    EXPECT_ERROR(
        value,
        "rgb_to_gray: image must be [..., C, H, W] with 1 to 4 channels, but its shape is " +
            to_string(shape),
        rgb_to_gray(zeros(shape, uint8, device())));
  }
  EXPECT_ERROR(type, "image must have an integer or float dtype, not bool",
               rgb_to_gray(zeros({3, 2, 2}, bool_, device())));
}

}  // namespace
}  // namespace tercet::test
