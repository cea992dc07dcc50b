// Threads that share arrays, pending expressions and devices, and programs that end among them.
#include <atomic>
#include <cstdlib>
#include <thread>

#include "support/threads.hpp"
#include "support/tour.hpp"

namespace tercet::test {
namespace {

constexpr int kWorkers = 6;

using Threads = DeviceTest;
TERCET_DEVICE_SUITE(Threads);

// Every other thread has a stream of its own.
Stream stream_for(int thread, Device device) {
  return thread % 2 == 0 ? Stream(device) : current_stream(device);
}

TEST_P(Threads, GetTheSerialResultsOfEveryOp) {
  const Tour tour = plan_tour(random, {2, 16, 9, 12}, device());
  const std::size_t count = tour.stops.size();

  // The threads come first, so that they also race to build any kernels.
  std::vector<std::vector<Arrays>> results(kWorkers, std::vector<Arrays>(count));
  run_on_threads(kWorkers, [&](int thread) {
    const StreamScope scope(stream_for(thread, device()));
    for (std::size_t step = 0; step < count; ++step) {
      const std::size_t at = (step + thread / 3) % count;
      eval(results[thread][at] = tour.stops[at].run());
      if (step % 8 == 0) empty_cache(device());
    }
  });
  for (std::size_t at = 0; at < count; ++at) {
    const std::vector<Tensor> expected = download(tour.stops[at].run());
    for (const std::vector<Arrays>& own : results) {
      EXPECT_TRUE(all_identical(own[at], expected)) << tour.stops[at].name;
    }
  }
}

TEST_P(Threads, OfTheCpusKernelsLeaveEveryResultTheSame) {
  if (!is_cpu()) GTEST_SKIP() << "only the CPU's kernels have threads";
  // Large enough that kernels share their work out.
  const Tour tour = plan_tour(random, {2, 16, 64, 90}, device());
  for (const Stop& stop : tour.stops) {
    SCOPED_TRACE(stop.name);
    expect_repeatable(stop.run);
  }
}

TEST_P(Threads, ShareAPendingExpression) {
  const Array x = upload(random.uniform({4000}, float32));
  const auto use = [](const Array& shared, int thread) {
    return Arrays{shared, shared * shared, flip(shared)}[thread % 3];
  };
  std::vector<Tensor> expected;
  expected.reserve(kWorkers);
  for (int thread = 0; thread < kWorkers; ++thread) expected.emplace_back(use(x * x + 1, thread));
  for (int round = 0; round < 20; ++round) {
    const Array pending = x * x + 1;
    run_on_threads(kWorkers, [&](int thread) {
      const StreamScope scope(stream_for(thread, device()));
      EXPECT_TRUE(identical(use(pending, thread), expected[thread]));
    });
  }
}

TEST_P(Threads, EachWriteToTheirOwnCopyOfASharedArray) {
  for (int round = 0; round < 20; ++round) {
    Arrays copies(kWorkers, zeros({kWorkers}, int32, device()));
    const Array reader = copies[0] + 1;
    run_on_threads(kWorkers, [&](int thread) {
      const StreamScope scope(stream_for(thread, device()));
      copies[thread].set(thread, 5);
      Tensor expected({kWorkers}, int32);
      expected.set(thread, 5);
      EXPECT_TRUE(identical(copies[thread], expected));
      EXPECT_TRUE(identical(reader, Tensor::filled({kWorkers}, int32, 1)));
    });
  }
}

TEST_P(Threads, MoveArraysBetweenDevices) {
  const Tensor values = random.bits({3, 500}, int16);
  const Array shared = upload(values);
  run_on_threads(kWorkers, [&](int thread) {
    const StreamScope scope(stream_for(thread, device()));
    Array x = shared;
    for (int round = 0; round < 10; ++round) x = flip(x).to_device("cpu").to_device(device());
    EXPECT_TRUE(identical(x, values));
  });
}

using Exit = DeviceTest;
TERCET_DEVICE_SUITE(Exit);

// Made before the library is first used, so destroyed after whatever that use sets up.
struct Survivors {
  ~Survivors() {  // NOLINT(bugprone-exception-escape): that would fail the test, as it should.
    if (!host.handle()) return;
    const Array last = host * 2;
    if (sum(last).item<int>() != 2 * host.size()) std::_Exit(1);
  }

  Array host;
  Arrays arrays;
  std::optional<Stream> stream;
} survivors;

[[noreturn]] void exit_with_work_pending(Device device) {
  thread_local Array of_the_thread;
  survivors.host = ones({100}, int32, "cpu");
  survivors.stream.emplace(device);
  Array x = zeros({4, 300, 300}, float32, device);
  Array exported = zeros({9}, float32, device);
  native_handle(exported);
  {
    const StreamScope scope(*survivors.stream);
    for (int pass = 0; pass < 20; ++pass) x = gaussian_blur(x, 3);
  }
  of_the_thread = gaussian_blur(x, 3);
  survivors.arrays = {x, x * x + 1, exported};
  std::exit(0);  // NOLINT(concurrency-mt-unsafe)
}

TEST_P(Exit, IsSafeWithLiveArraysAndPendingWork) {
  EXPECT_EXIT(exit_with_work_pending(device()), testing::ExitedWithCode(0), "^$");
}

[[noreturn]] void exit_while_a_thread_works() {
  static std::atomic<int> rounds = 0;
  // This runs last, so the thread meets whatever the library's own handlers have left.
  std::atexit([] {
    for (const int goal = rounds + 2; rounds < goal;) std::this_thread::yield();
  });
  std::thread([] {
    Random random;
    const Tour tour = plan_tour(random, {2, 16, 9, 12}, "cpu");
    for (;; ++rounds) {
      for (const Stop& stop : tour.stops) eval(stop.run());
    }
  }).detach();
  while (rounds < 1) std::this_thread::yield();
  std::exit(0);  // NOLINT(concurrency-mt-unsafe)
}

TEST(ExitOnTheCpu, IsSafeWhileAnotherThreadWorks) {
#ifdef __clang__
  GTEST_SKIP() << "LLVM's OpenMP shuts down at exit, and aborts if it is used after that";
#endif
  EXPECT_EXIT(exit_while_a_thread_works(), testing::ExitedWithCode(0), "^$");
}

}  // namespace
}  // namespace tercet::test
