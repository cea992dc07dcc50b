// ROI ops whose image, or whose result, has more than 2^31 elements.
#include "support/device_test.hpp"

namespace tercet::test {
namespace {

Array last_of(const Array& batch) {
  return slice(batch, 0, {batch.shape()[0] - 1, batch.shape()[0]});
}

class LargeRoi : public DeviceTest {};
TERCET_DEVICE_SUITE(LargeRoi);

TEST_P(LargeRoi, AlignReadsTheLastImage) {
  const Array image = upload(random.pixels({1, 64, 64, 2933}, uint8));
  const auto box_in = [](Number index) {
    return upload({{1, 5}, float32, {index, 2800, 3, 2930, 60}});
  };
  EXPECT_TRUE(identical(
      roi_align(broadcast_to(image, {190, 64, 64, 2933}), box_in(189), {.output_size = 7}),
      roi_align(image, box_in(0), {.output_size = 7})));
}

TEST_P(LargeRoi, AlignWritesTheLastBox) {
  const Array image = upload(random.pixels({1, 256, 8, 8}, uint8));
  const Array box = upload({{1, 5}, float32, {0, 1, 2, 6, 7}});
  EXPECT_TRUE(
      identical(last_of(roi_align(image, broadcast_to(box, {172'000, 5}), {.output_size = 7})),
                roi_align(image, box, {.output_size = 7})));
}

}  // namespace
}  // namespace tercet::test
