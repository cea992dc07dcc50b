#include "support/device_test.hpp"
#include "support/process.hpp"
#include "support/threads.hpp"

namespace tercet::test {
namespace {

using Fork = DeviceTest;
TERCET_DEVICE_SUITE(Fork);

TEST_P(Fork, TheCpuWorksInAChildAndAGrandchild) {
  const ThreadCountScope threads(4);
  const Array x = random.uniform({8, 300, 300}, float32).on("cpu");
  const Tensor expected = gaussian_blur(x, 2);
  const auto repeat = [&] { EXPECT_TRUE(identical(gaussian_blur(x, 2), expected)); };
  expect_in_forked_child([&] {
    repeat();
    expect_in_forked_child(repeat);
  });
  repeat();
}

TEST_P(Fork, AnyOtherDeviceIsAClearErrorInAChild) {
  if (is_cpu()) GTEST_SKIP() << "the CPU goes on working";
  const Tensor image = random.uniform({8, 8}, float32);
  Array x = upload(image);
  expect_in_forked_child([&] {
    const std::string message = device().id() + " cannot be used after a fork";
    EXPECT_ERROR(runtime, message, zeros({1}, float32, device()));
    EXPECT_ERROR(runtime, message, max_pool2d(x, {.kernel_size = 2}));
    EXPECT_ERROR(runtime, message, x.to_vector<float>());
    EXPECT_ERROR(runtime, message, synchronize(device()));
    EXPECT_ERROR(runtime, message, Stream{device()});
    x = {};
  });
  EXPECT_TRUE(identical(x, image));
}

}  // namespace
}  // namespace tercet::test
