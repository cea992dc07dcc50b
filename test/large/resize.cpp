// Resizing and folding of more than 2^31 elements, where a 32-bit index would wrap.
#include "tercet/resize.hpp"
#include "support/device_test.hpp"

namespace tercet::test {
namespace {

class LargeResize : public DeviceTest {};
TERCET_DEVICE_SUITE(LargeResize);

TEST_P(LargeResize, WritesAndReadsTheLastPlane) {
  const Array small = upload(random.pixels({2100, 16, 16}, uint8));
  const auto last = [](const Array& x) { return slice(x, 0, {.start = -1}); };
  const Array large = resize(small, 1024);
  EXPECT_TRUE(identical(last(large), resize(last(small), 1024)));
  for (const Size2 size : {Size2{100, 100}, Size2{2, 2}}) {
    EXPECT_TRUE(
        identical(last(adaptive_avg_pool2d(large, size)), adaptive_avg_pool2d(last(large), size)));
  }
}

TEST_P(LargeResize, FoldsOnePlaneOfMoreThanTwoBillionTerms) {
  constexpr Index kSide = 15'500;
  const Array terms = full({9 * kSide * kSide}, 1, uint8, device());
  const Tensor corner({2, 2}, uint8, {9, 6, 6, 4});
  const auto last = [](const Array& x) {
    return reshape(slice(slice(x, -1, {.start = -2}), -2, {.start = -2}), {2, 2});
  };
  EXPECT_TRUE(identical(
      last(fold(reshape(terms, {9, -1}), kSide, {.kernel_size = 3, .padding = 1})), corner));
  EXPECT_TRUE(
      identical(last(wrap(reshape(terms, {-1, 9}), kSide, {.window = 3, .padding = 1})), corner));
}

}  // namespace
}  // namespace tercet::test
