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

std::vector<Tensor> download(const Arrays& arrays) { return {arrays.begin(), arrays.end()}; }

}  // namespace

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
    const std::vector<Tensor> again = download(run());
    for (std::size_t output = 0; output < first.size(); ++output) {
      EXPECT_TRUE(identical(again[output], first[output]))
          << "output " << output << " with " << threads << " threads";
    }
  }
}

}  // namespace tercet::test
