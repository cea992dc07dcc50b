#include "support/device_test.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "support/threads.hpp"

namespace tercet::test {
namespace {

bool is_required(const std::string& backend) {
  const char* setting = std::getenv("TERCET_REQUIRE_BACKENDS");
  std::istringstream names(setting != nullptr ? setting : "");
  for (std::string name; std::getline(names >> std::ws, name, ',');) {
    if (name == backend) return true;
  }
  return false;
}

}  // namespace

testing::AssertionResult all_identical(const Arrays& actual, const std::vector<Tensor>& expected) {
  if (actual.size() != expected.size()) return testing::AssertionFailure() << "the counts differ";
  for (std::size_t at = 0; at < expected.size(); ++at) {
    testing::AssertionResult result = identical(actual[at], expected[at]);
    if (!result) return result << " in array " << at;
  }
  return testing::AssertionSuccess();
}

void DeviceTest::SetUp() {
  try {
    device();
  } catch (const Error& error) {
    ASSERT_FALSE(is_required(GetParam())) << error.what();
    GTEST_SKIP() << error.what();
  }
}

std::vector<DType> DeviceTest::supported(std::span<const DType> dtypes) {
  std::vector<DType> kept(dtypes.begin(), dtypes.end());
  if (!device().has_float64()) {
    std::erase(kept, float64);
    std::erase(kept, complex128);
  }
  return kept;
}

void DeviceTest::poison(const Shape& shape, DType dtype) {
  // Several, since scratch arrays of a similar size may be served first.
  constexpr int kBlocks = 3;
  const std::vector<std::byte> garbage(product(shape) * dtype_size(dtype), kPoison);
  Arrays blocks(kBlocks);
  for (Array& block : blocks) block = asarray(garbage, {std::ssize(garbage)}, uint8, device());
}

void DeviceTest::expect_repeatable(const std::function<Arrays()>& run) {
  const std::vector<Tensor> first = download(run());
  for (const int threads : {1, 2, 3, 7}) {
    const ThreadCountScope scope(threads);
    for (const Tensor& output : first) poison(output.shape(), output.dtype());
    EXPECT_TRUE(all_identical(run(), first)) << "with " << threads << " threads";
  }
}

}  // namespace tercet::test
