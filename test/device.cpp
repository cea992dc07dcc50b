#include <algorithm>
#include <string>

#include "support/device_test.hpp"
#include "support/process.hpp"

namespace tercet::test {
namespace {

using Choice = DeviceTest;
TERCET_DEVICE_SUITE(Choice);

TEST_P(Choice, ADeviceDescribesItself) {
  EXPECT_EQ(device().id(), is_cpu() ? "cpu" : GetParam() + ":0");
  EXPECT_EQ(device().backend(), GetParam());
  EXPECT_EQ(device().index(), 0);
  EXPECT_FALSE(device().name().empty());
  EXPECT_GT(device().total_memory(), 0);
  EXPECT_EQ(Device(GetParam() + ":0"), device());
  EXPECT_EQ(std::ranges::count(devices(), device()), 1);
}

TEST_P(Choice, AnOpRunsWhereItsInputIs) {
  const Array x = zeros({4, 4}, float32, device());
  EXPECT_EQ(x.device(), device());
  EXPECT_EQ(max_pool2d(x, {.kernel_size = 2}).device(), device());
}

TEST_P(Choice, TheDefaultPlacesOnlyNewArrays) {
  const Device before = default_device();
  const Array on_host = zeros({4, 4}, float32, "cpu");
  set_default_device(device());
  EXPECT_EQ(default_device(), device());
  EXPECT_EQ(zeros({2}).device(), device());
  EXPECT_EQ(max_pool2d(on_host, {.kernel_size = 2}).device(), Device("cpu"));
  set_default_device(before);
}

TEST_P(Choice, TheEnvironmentNamesTheFirstDefault) {
  expect_with_variable("TERCET_DEVICE", GetParam().c_str(), [] {
    EXPECT_EQ(zeros({2}).device(), device());
    set_default_device("cpu");
    EXPECT_EQ(zeros({2}).device(), Device("cpu"));
  });
}

TEST_P(Choice, AnIndexPastTheLastDeviceIsRefused) {
  EXPECT_ERROR(value, "device: there is no " + GetParam() + ":99; the last " + GetParam(),
               Device(GetParam() + ":99"));
}

TEST(Devices, StartWithTheCpu) {
  EXPECT_EQ(devices().at(0), Device("cpu"));
  EXPECT_FALSE(Device("cpu").is_gpu());
  expect_with_variable("TERCET_DEVICE", "", [] { EXPECT_EQ(default_device(), Device("cpu")); });
}

TEST(Devices, AutoIsTheFirstGpuOrElseTheCpu) {
  const std::vector<Device> all = devices();
  const auto gpu = std::ranges::find_if(all, &Device::is_gpu);
  EXPECT_EQ(Device("auto"), gpu != all.end() ? *gpu : Device("cpu"));
}

TEST(Devices, EachBackendHasOneOrSaysWhyNot) {
  std::vector<std::string> names;
  for (const BackendInfo& backend : backends()) {
    const std::string& name = names.emplace_back(backend.name);
    if (backend.problem.empty()) {
      EXPECT_EQ(Device(name).backend(), name);
    } else {
      EXPECT_ERROR(runtime,
                   "the " + name + " backend is not available: " + std::string(backend.problem),
                   Device{name});
    }
  }
  EXPECT_EQ(names, (std::vector<std::string>{"cpu", "cuda", "opencl"}));
}

TEST(Devices, AMalformedNameIsRefused) {
  for (const std::string id : {"", "gpu", "CPU", "cpu:", "cuda:-1", "opencl:1x", "auto:0"}) {
    EXPECT_ERROR(value, "device: '" + id + "' is not a device; use cpu, cuda, opencl or auto",
                 Device{id});
  }
}

TEST(Devices, AMalformedDefaultIsRefusedOnlyWhereItIsNeeded) {
  expect_with_variable("TERCET_DEVICE", "tpu", [] {
    EXPECT_ERROR(value, "TERCET_DEVICE is 'tpu', but 'tpu' is not a device", zeros({1}));
    EXPECT_EQ(max_pool2d(zeros({2, 2}, float32, "cpu"), {.kernel_size = 2}).size(), 1);
  });
}

TEST(Devices, TheEnvironmentCapsTheInstructionSet) {
#ifdef HWY_COMPILE_ONLY_STATIC
  GTEST_SKIP() << "this build has one instruction set";
#endif
  expect_with_variable("TERCET_CPU_SIMD", "baseline", [] {
    EXPECT_TRUE(Device("cpu").name().ends_with("(baseline)")) << Device("cpu").name();
  });
  expect_with_variable("TERCET_CPU_SIMD", "avx2", [] {
    const std::string_view name = Device("cpu").name();
    EXPECT_TRUE(name.ends_with("(avx2)") || name.ends_with("(baseline)")) << name;
  });
}

TEST(Version, IsThatOfTheHeaders) {
  EXPECT_EQ(version(), std::to_string(TERCET_VERSION_MAJOR) + '.' +
                           std::to_string(TERCET_VERSION_MINOR) + '.' +
                           std::to_string(TERCET_VERSION_PATCH));
}

}  // namespace
}  // namespace tercet::test
