// The fixture of every test that runs once for each backend.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "support/checks.hpp"
#include "support/random.hpp"
#include "support/tensor.hpp"
#include "tercet/tercet.hpp"

namespace tercet::test {

// Large in every dtype, and neither a NaN nor the -1 of an empty bin.
inline constexpr std::byte kPoison{0x7b};

using Arrays = std::vector<Array>;
using Op = std::function<Arrays(const Arrays& inputs)>;

testing::AssertionResult all_identical(const Arrays& actual, const std::vector<Tensor>& expected);

inline std::vector<Tensor> download(const Arrays& arrays) { return {arrays.begin(), arrays.end()}; }

// Runs on the backend's first device. Without one the test is skipped, or fails if
// TERCET_REQUIRE_BACKENDS names the backend.
class DeviceTest : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;

  static Device device() { return GetParam(); }
  static bool is_cpu() { return GetParam() == "cpu"; }
  static Array upload(const Tensor& tensor) { return tensor.on(device()); }

  // Those that the device can hold.
  static std::vector<DType> supported(std::span<const DType> dtypes);

  // Leaves garbage in the pooled blocks that such an output would get, so that an element which the
  // next op does not write cannot hold the right value by chance.
  static void poison(const Shape& shape, DType dtype);

  // Expects the same bits on every run and, on the CPU, at every thread count.
  static void expect_repeatable(const std::function<Arrays()>& run);

  Random random;
};

}  // namespace tercet::test

// Runs a suite on each backend. Its tests are named like Suite.Test/cuda.
#define TERCET_DEVICE_SUITE(Suite)                                            \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values("cpu", "cuda", "opencl"), \
                           [](const auto& backend) { return backend.param; })
