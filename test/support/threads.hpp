#pragma once

#include <omp.h>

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

}  // namespace tercet::test
