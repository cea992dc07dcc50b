// Every family of ops against the CPU's, on inputs small enough for a simulator or a race checker.
#include <algorithm>
#include <cmath>

#include "support/tour.hpp"

namespace tercet::test {
namespace {

// Sums of a few thousand float32 terms in another order stay well within this share of the largest.
double tolerance_for(const Tensor& expected) {
  if (!isdtype(expected.dtype(), DTypeKind::real_floating)) return 0;
  double largest = 0;
  for (const double value : expected.doubles()) {
    largest = std::max(largest, std::abs(value));
  }
  return 1e-4 * largest;
}

class Agreement : public DeviceTest {
 protected:
  void expect_the_cpus_results(const Shape& images, bool is_channels_last) {
    if (is_cpu()) GTEST_SKIP() << "the CPU is the reference";
    Random twin = random;
    const Tour ours = plan_tour(random, images, device(), is_channels_last);
    const Tour cpus = plan_tour(twin, images, "cpu", is_channels_last);
    for (std::size_t stop = 0; stop < ours.stops.size(); ++stop) {
      SCOPED_TRACE(ours.stops[stop].name);
      const std::vector<Tensor> actual = download(ours.stops[stop].run());
      const std::vector<Tensor> expected = download(cpus.stops[stop].run());
      for (std::size_t at = 0; at < expected.size(); ++at) {
        const Tensor& wanted = expected[at];
        EXPECT_TRUE(close(actual.at(at), wanted.dtype(), wanted, tolerance_for(wanted))) << at;
      }
    }
  }
};
TERCET_DEVICE_SUITE(Agreement);

TEST_P(Agreement, HoldsOnFeatureMaps) {
  expect_the_cpus_results({2, 16, 9, 12}, /*is_channels_last=*/false);
}

TEST_P(Agreement, HoldsOnChannelsLastPhotos) {
  expect_the_cpus_results({1, 3, 17, 6}, /*is_channels_last=*/true);
}

}  // namespace
}  // namespace tercet::test
