#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include "support/device_test.hpp"
#include "support/process.hpp"

namespace tercet::test {
namespace {

constexpr Index kMebibyte = 1 << 20;

class Memory : public DeviceTest {
 protected:
  static Array allocate(Index mebibytes) { return empty({mebibytes * kMebibyte}, uint8, device()); }
  static MemoryInfo usage() { return memory_info(device()); }
};
TERCET_DEVICE_SUITE(Memory);

TEST_P(Memory, CountsLiveArrays) {
  const Index before = usage().in_use;
  Array x = allocate(4);
  Array view = slice(x, 0, {.stop = 1});
  x = {};
  EXPECT_EQ(usage().in_use, before + 4 * kMebibyte);
  view = {};
  EXPECT_EQ(usage().in_use, before);
}

TEST_P(Memory, RemembersItsPeak) {
  const MemoryInfo before = usage();
  allocate((before.peak - before.in_use) / kMebibyte + 1);
  const MemoryInfo after = usage();
  EXPECT_GT(after.peak, before.peak);
  allocate(1);
  EXPECT_EQ(usage().peak, after.peak);
}

TEST_P(Memory, KeepsFreedBlocksUpToItsLimit) {
  expect_with_variable("TERCET_MEMORY_CACHE_MB", "10", [] {
    allocate(4);
    EXPECT_EQ(usage().cached, 4 * kMebibyte);
    {
      const Array reused = allocate(4);
      EXPECT_EQ(usage().cached, 0);
    }
    allocate(8);
    EXPECT_EQ(usage().cached, 8 * kMebibyte) << "the older block should have gone";
    allocate(16);
    EXPECT_EQ(usage().cached, 8 * kMebibyte) << "a block past the limit should not be kept";
  });
}

// The op tests rely on this to show outputs that are never written.
TEST_P(Memory, ANewArrayGetsThePoisonThatWasLeftForIt) {
  expect_with_variable("TERCET_MEMORY_CACHE_MB", "10", [] {
    poison({1000}, uint8);
    EXPECT_TRUE(identical(empty({1000}, uint8, device()),
                          Tensor::filled({1000}, uint8, std::to_integer<int>(kPoison))));
  });
}

TEST_P(Memory, KeepsNothingWhenTheCacheIsOff) {
  expect_with_variable("TERCET_MEMORY_CACHE_MB", "0", [] {
    allocate(4);
    EXPECT_EQ(usage().cached, 0);
  });
}

TEST_P(Memory, EmptyCacheLeavesLiveArraysAlone) {
  const Tensor x = random.bits({1000}, float32);
  const Array live = upload(x);
  allocate(4);
  const Index in_use = usage().in_use;
  empty_cache(device());
  EXPECT_EQ(usage().cached, 0);
  EXPECT_EQ(usage().in_use, in_use);
  EXPECT_TRUE(identical(live, x));
}

TEST_P(Memory, CopyIntoAnUnsharedArrayAllocatesNothing) {
  const Array source = zeros({kMebibyte}, uint8, device());
  Array destination = allocate(1);
  empty_cache(device());
  const tercet_array* const handle = destination.handle();
  copy_into(destination, source);
  EXPECT_EQ(destination.handle(), handle);
  EXPECT_EQ(usage().cached, 0);
}

TEST_P(Memory, OpsKeepNothingOnceTheirResultsAreGone) {
  const Array x = upload(random.uniform({1, 3, 40, 40}, float32));
  const Array grid = upload(random.uniform({1, 40, 40, 2}, float32));
  const Index before = usage().in_use;
  unfold(x, {.kernel_size = 3});
  max_pool2d_with_argmax(x, {.kernel_size = 2});
  roi_pool(x, zeros({4, 5}, float32, device()), {.output_size = 2});
  grid_sample_backward(grid_sample(x, grid), x, grid);
  gaussian_blur(x, 20);
  sift(reshape(x, {3, 40, 40}));
  EXPECT_ERROR(value, "does not fit", max_pool2d(x, {.kernel_size = 41}));
  EXPECT_EQ(usage().in_use, before);
}

TEST_P(Memory, RunningOutIsAnErrorThatCanBeRecoveredFrom) {
  const Index total = device().total_memory();
  const Array huge = broadcast_to(zeros({}, uint8, device()), {total, 4, 4});
  const Index before = usage().in_use;
  EXPECT_ERROR(memory,
               "empty: " + std::to_string(total + 1) + " bytes are needed, but " + device().id() +
                   " has only " + std::to_string(total),
               empty({total + 1}, uint8, device()));
  EXPECT_ERROR(memory, "unwrap: ", unwrap(huge, {.window = 2}));
  EXPECT_EQ(usage().in_use, before);
  EXPECT_TRUE(identical(zeros({3}, uint8, device()), Tensor({3}, uint8)));
}

void limit_address_space(Index spare_bytes) {
  Index pages = 0;
  ASSERT_TRUE(std::ifstream("/proc/self/statm") >> pages);
  const auto bytes = static_cast<rlim_t>(pages * sysconf(_SC_PAGESIZE) + spare_bytes);
  const rlimit limit{bytes, bytes};
  ASSERT_EQ(setrlimit(RLIMIT_AS, &limit), 0);
}

TEST(HostMemory, TheCacheIsEmptiedBeforeAnAllocationFails) {
  expect_with_variable("TERCET_MEMORY_CACHE_MB", "1024", [] {
    const Device cpu("cpu");
    limit_address_space(384 * kMebibyte);
    empty({256 * kMebibyte}, uint8, cpu);
    ASSERT_EQ(memory_info(cpu).cached, 256 * kMebibyte);
    const Array held = empty({192 * kMebibyte}, uint8, cpu);
    EXPECT_EQ(memory_info(cpu).cached, 0);
    EXPECT_ERROR(memory,
                 "empty: cannot allocate 268435456 bytes on cpu, where arrays hold 201326592",
                 empty({256 * kMebibyte}, uint8, cpu));
  });
}

TEST(HostMemory, AMalformedCacheLimitIsNamed) {
  expect_with_variable("TERCET_MEMORY_CACHE_MB", "lots", [] {
    EXPECT_ERROR(runtime, "TERCET_MEMORY_CACHE_MB is 'lots', but must be a whole number",
                 zeros({1}, uint8, "cpu"));
  });
}

}  // namespace
}  // namespace tercet::test
