// Each use of operator new by each op fails in turn. That takes a program of its own.
#include <atomic>
#include <cstdlib>
#include <new>

#include "support/threads.hpp"
#include "support/tour.hpp"

namespace {

// From zero down, every request is refused.
std::atomic<std::int64_t> allowance = INT64_MAX;
std::atomic<std::int64_t> live_blocks = 0;

void* take(std::size_t bytes, std::size_t alignment) {
  void* memory = nullptr;
  if (allowance-- <= 0 || posix_memalign(&memory, alignment, bytes) != 0) throw std::bad_alloc();
  ++live_blocks;
  return memory;
}

[[gnu::noinline]] void give_back(void* memory) {
  if (memory != nullptr) --live_blocks;
  std::free(memory);
}

}  // namespace

void* operator new(std::size_t bytes) { return take(bytes, alignof(std::max_align_t)); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return take(bytes, static_cast<std::size_t>(alignment));
}
void operator delete(void* memory) noexcept { give_back(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { give_back(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { give_back(memory); }
void operator delete(void* memory, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  give_back(memory);
}

namespace tercet::test {
namespace {

// Gives whether the allowance ran out.
bool run_with_allowance(const Stop& stop, const std::vector<Tensor>& expected, Index allowed) {
  Arrays results;
  ErrorKind kind = ErrorKind::memory;
  allowance = allowed;
  try {
    Arrays pending = stop.run();
    eval(pending);
    results = std::move(pending);
  } catch (const Error& error) {
    kind = error.kind();
  } catch (const std::bad_alloc&) {  // From the C++ headers, which have no room for a message.
    results.clear();
  }
  const bool has_run_out = allowance.exchange(INT64_MAX) < 0;
  EXPECT_EQ(kind, ErrorKind::memory) << tercet_last_error();
  if (!results.empty() || !has_run_out) {
    EXPECT_TRUE(all_identical(results, expected));
  }
  return has_run_out;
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
  return live_blocks;
}

TEST(HostExhaustion, IsAnErrorThatLeaksNothing) {
  const ThreadCountScope threads(2);
  const Index before = blocks_after([](const Stop& stop) { eval(stop.run()); });
  const Index after = blocks_after([](const Stop& stop) {
    const std::vector<Tensor> expected = download(stop.run());
    Index allowed = 0;
    while (run_with_allowance(stop, expected, allowed)) ++allowed;
    EXPECT_GT(allowed, 0);
  });
  EXPECT_EQ(after, before);
  EXPECT_EQ(memory_info("cpu").in_use, 0);
}

}  // namespace
}  // namespace tercet::test
