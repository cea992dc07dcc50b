// A long run of mixed calls on ever new shapes must not grow.
#include <malloc.h>
#include <unistd.h>

#include "support/process.hpp"
#include "support/tour.hpp"

namespace tercet::test {
namespace {

constexpr Index kCalls = 100'000, kMebibyte = 1 << 20;

class Soak : public DeviceTest {
 protected:
  void make_calls(Index count) {
    for (Index done = 0; done < count;) {
      const Shape shape{random.integer(1, 3), random.integer(1, 20), random.integer(3, 24),
                        random.integer(3, 24)};
      for (const Stop& stop : plan_tour(random, shape, device(), random.one_in(3)).stops) {
        eval(stop.run());
        ++done;
      }
      ASSERT_LE(memory_info(device()).cached, 8 * kMebibyte);
    }
  }

  // All of the process's heap, which has the kernel caches and the drivers' own records.
  static Index heap_in_use() {
    synchronize(device());
    empty_cache(device());
    const struct mallinfo2 heap = mallinfo2();
    return static_cast<Index>(heap.uordblks + heap.hblkhd);
  }
};
TERCET_DEVICE_SUITE(Soak);

TEST_P(Soak, HoldsMemoryFlat) {
  expect_with_variable("TERCET_MEMORY_CACHE_MB", "8", [&] {
    alarm(0);
    make_calls(kCalls / 2);
    const Index halfway = heap_in_use();
    make_calls(kCalls / 2);
    // One leaked block a call would be 32 bytes at the least.
    EXPECT_LT(heap_in_use() - halfway, 16 * kCalls / 2);
    EXPECT_EQ(memory_info(device()).in_use, 0);
  });
}

}  // namespace
}  // namespace tercet::test
