// What is set up once must survive a failure halfway, so each attempt gets a process of its own.
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host_exhaustion/allowance.hpp"
#include "support/process.hpp"
#include "support/tour.hpp"

namespace tercet::test {
namespace {

std::size_t digest_of(const Arrays& results) {
  std::string all;
  for (const Tensor& result : download(results)) {
    all.append(reinterpret_cast<const char*>(result.bytes().data()), result.bytes().size());
  }
  return std::hash<std::string>()(all);
}

// What a child tells its parent.
struct Report {
  bool has_run_out;
  std::size_t digest;
};

// After any attempt the work must give its usual results, in that process and in a child of it.
void exhaust_first_use(const std::function<Arrays()>& work) {
  void* shared =
      mmap(nullptr, sizeof(Report), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(shared, MAP_FAILED);
  Report& report = *static_cast<Report*>(shared);
  expect_in_forked_child([&] { report.digest = digest_of(work()); });
  const auto repeat = [&] { EXPECT_EQ(digest_of(work()), report.digest); };
  Index allowed = 0;
  do {
    SCOPED_TRACE(allowed);
    report.has_run_out = false;
    expect_in_forked_child([&] {
      spoil_freed_blocks();
      report.has_run_out = attempt(allowed, Shortage::single, [&] { eval(work()); }).has_run_out;
      repeat();
      expect_in_forked_child(repeat);
    });
    ++allowed;
  } while (report.has_run_out);
  EXPECT_GT(allowed, 1);
  munmap(shared, sizeof(Report));
}

TEST(HostExhaustion, InTheFirstCallLeavesTheLibraryWorking) {
  expect_with_variable("TERCET_DEVICE", "cpu",
                       [] { exhaust_first_use([]() -> Arrays { return {sum(ones({3}) + 1)}; }); });
}

TEST(HostExhaustion, DoesNotHarmAForkedChild) {
  expect_with_variable("TERCET_DEVICE", "cpu", [] {
    int status = -1;
    attempt(0, Shortage::lasting, [&] {
      if (fork() == 0) std::_Exit(0);
      wait(&status);
    });
    EXPECT_EQ(status, 0);
  });
}

TEST(HostExhaustion, InTheFirstUseOfAnOpLeavesItWorking) {
  expect_with_variable("TERCET_DEVICE", "cpu", [] {
    Random random;
    for (const Stop& stop : plan_tour(random, {1, 3, 5, 6}, "cpu").stops) {
      SCOPED_TRACE(stop.name);
      exhaust_first_use(stop.run);
    }
  });
}

}  // namespace
}  // namespace tercet::test
