#pragma once

#include <gtest/gtest.h>
#include <omp.h>

#include <latch>
#include <thread>
#include <vector>

namespace tercet::test {

// Sets how many threads the CPU backend uses, until the scope ends.
class ThreadCountScope {
 public:
  explicit ThreadCountScope(int count) { omp_set_num_threads(count); }
  ThreadCountScope(const ThreadCountScope&) = delete;
  ThreadCountScope& operator=(const ThreadCountScope&) = delete;
  ~ThreadCountScope() { omp_set_num_threads(previous_); }

 private:
  int previous_ = omp_get_max_threads();
};

// Starts them together, and waits for them.
template <class Body>
void run_on_threads(int count, const Body& body) {
  std::latch start(count);
  std::vector<std::jthread> threads(count);
  for (int thread = 0; thread < count; ++thread) {
    threads[thread] = std::jthread([&, thread] {
      start.arrive_and_wait();
      EXPECT_NO_THROW(body(thread));
    });
  }
}

}  // namespace tercet::test
