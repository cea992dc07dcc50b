// Matching whose matrix of distances would take 40 GB.
#include "tercet/match.hpp"

#include "support/device_test.hpp"

namespace tercet::test {
namespace {

class LargeMatch : public DeviceTest {};
TERCET_DEVICE_SUITE(LargeMatch);

TEST_P(LargeMatch, TakesLinearMemory) {
  constexpr Index kCount = 100'000;
  const Array b = upload(random.bits({kCount, 128}, uint8));
  const Array a = ascontiguousarray(slice(b, 0, {.step = -1}));
  eval(a);

  // The peak cannot be reset, and earlier tests have raised it. Ballast brings the memory in use up
  // to it.
  const MemoryInfo earlier = memory_info(device());
  std::vector<Array> ballast;
  while (memory_info(device()).in_use < earlier.peak) {
    ballast.push_back(upload(Tensor({Index{64} << 20}, uint8)));
  }
  const Index before = memory_info(device()).in_use;
  const Matches matches = match(a, b, {.cross_check = true});
  EXPECT_LT(memory_info(device()).peak - before, 200'000'000);

  Tensor expected({kCount, 2}, int64);
  for (Index row = 0; row < kCount; ++row) {
    expected.set(2 * row, row);
    expected.set(2 * row + 1, kCount - 1 - row);
  }
  EXPECT_TRUE(identical(matches.pairs, expected));
  EXPECT_TRUE(identical(matches.distance, Tensor({kCount}, float32)));
}

}  // namespace
}  // namespace tercet::test
