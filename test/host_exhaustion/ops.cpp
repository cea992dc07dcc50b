// Each use of operator new by each op fails in turn.
#include "host_exhaustion/allowance.hpp"
#include "support/threads.hpp"
#include "support/tour.hpp"

namespace tercet::test {
namespace {

constexpr auto kShortages = {Shortage::lasting, Shortage::single};

void exhaust(const Stop& stop) {
  const std::vector<Tensor> expected = download(stop.run());
  Arrays results;
  refuse_each_request(
      kShortages,
      [&] {
        results = stop.run();
        eval(results);
      },
      [&](bool has_failed) {
        // What a failure leaves pending must still give its values.
        if (!has_failed || !results.empty()) {
          EXPECT_TRUE(all_identical(results, expected));
        }
        results.clear();
      });
}

// Leaves out what arrays remember of their readers, which goes with the tour.
Index blocks_after(const std::function<void(const Stop&)>& visit) {
  for (const bool is_channels_last : {false, true}) {
    Random random;
    const Tour tour = plan_tour(random, {2, 16, 9, 12}, "cpu", is_channels_last);
    const std::vector<Tensor> inputs = download(tour.inputs);
    for (const Stop& stop : tour.stops) {
      SCOPED_TRACE(stop.name);
      visit(stop);
    }
    EXPECT_TRUE(all_identical(tour.inputs, inputs));
  }
  empty_cache("cpu");
  return live_blocks();
}

TEST(HostExhaustion, IsAnErrorThatLeaksNothing) {
  const ThreadCountScope threads(2);
  const Index before = blocks_after([](const Stop& stop) { eval(stop.run()); });
  EXPECT_EQ(blocks_after(exhaust), before);
  EXPECT_EQ(memory_info("cpu").in_use, 0);
}

TEST(HostExhaustion, NeverCutsPrintingShort) {
  const Array x = reshape(linspace(0, 1e9, 12), {3, 4});
  const std::string expected = to_string(x);
  std::string text;
  refuse_each_request(
      kShortages, [&] { text = to_string(x); },
      [&](bool has_failed) { EXPECT_TRUE(has_failed || text == expected) << text; });
}

TEST(HostExhaustion, ReleasesLentMemoryOnce) {
  std::array<float, 3> lent{1, 2, 3};
  int loans = 0, releases = 0;
  refuse_each_request(
      kShortages,
      [&] {
        const Stream stream("cpu");
        const StreamScope scope(stream);
        const Shape shape{3};
        ++loans;
        Array x = from_pointer(lent.data(), shape, float32, {.deleter = [&] { ++releases; }});
        eval(from_dlpack(to_dlpack(x)) + 1);
      },
      [&](bool /*has_failed*/) {
        synchronize("cpu");
        EXPECT_EQ(releases, loans);
      });
}

}  // namespace
}  // namespace tercet::test
