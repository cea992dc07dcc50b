#include "backend/cpu/parallel.hpp"

#include <fcntl.h>
#include <omp.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <exception>
#include <mutex>
#include <string_view>

#include "base/arithmetic.hpp"

namespace tercet::impl::cpu {
namespace {

// Waking a thread costs about as much as moving this many bytes.
constexpr std::int64_t kRangeCost = 64 << 10;

// More ranges than threads, so that one slow core does not hold up the rest.
constexpr std::int64_t kRangesPerThread = 4;

// Up to this much for each thread, a thread always gets the same part, which its cache may hold
// from the op before.
constexpr std::int64_t kCacheableCost = 2 << 20;

// Linux marks a process that has forked and not yet called exec. See proc(5), field 9. A fork
// handler gets here, so nothing is allocated.
bool process_came_from_fork() {
  constexpr unsigned long kForkedWithoutExec = 0x40;
  const int file = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  std::array<char, 256> buffer;
  const ssize_t length = read(file, buffer.data(), buffer.size());
  close(file);
  std::string_view fields(buffer.data(), std::max<ssize_t>(length, 0));
  fields.remove_prefix(fields.rfind(')') + 1);
  for (int field = 3; field <= 9; ++field) fields.remove_prefix(fields.find(' ') + 1);
  unsigned long flags = 0;
  std::from_chars(fields.data(), fields.data() + fields.size(), flags);
  return (flags & kForkedWithoutExec) != 0;
}

// GNU OpenMP keeps a team for each thread that starts one. A thread that has come through a fork
// would wait for ever for the team that it left behind. The fork may precede the loading of this
// library, so the kernel is asked as well.
bool& has_lost_its_team() {
  thread_local bool has_lost = gettid() == getpid() && process_came_from_fork();
  return has_lost;
}

[[maybe_unused]] const int fork_handler =
    pthread_atfork(nullptr, nullptr, [] { has_lost_its_team() = true; });

}  // namespace

int thread_count() { return has_lost_its_team() || omp_in_parallel() ? 1 : omp_get_max_threads(); }

void run_ranges(std::int64_t count, std::int64_t item_cost, RangeFunction function,
                const void* context) {
  const std::int64_t worthwhile =
      count / divide_up(kRangeCost, std::max<std::int64_t>(item_cost, 1));
  const int threads = worthwhile > 1 ? thread_count() : 1;
  if (threads == 1) {
    function(context, 0, count);
    return;
  }

  const bool is_small = item_cost <= threads * kCacheableCost / count;
  const std::int64_t ranges = std::min(worthwhile, threads * (is_small ? 1 : kRangesPerThread));
  const auto start = [&](std::int64_t range) {
    return range * (count / ranges) + std::min(range, count % ranges);
  };
  std::exception_ptr failure;
  std::mutex failure_mutex;
  std::atomic<std::int64_t> taken = 0;
#pragma omp parallel
  {
    // Each thread starts with the range of its own number.
    const int team = omp_get_num_threads();
    try {
      for (std::int64_t range = omp_get_thread_num(); range < ranges; range = team + taken++) {
        function(context, start(range), start(range + 1));
      }
    } catch (...) {
      const std::scoped_lock lock(failure_mutex);
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tercet::impl::cpu
