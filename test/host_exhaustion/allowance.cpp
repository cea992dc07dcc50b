#include "host_exhaustion/allowance.hpp"

#include <gtest/gtest.h>
#include <malloc.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <new>
#include <tercet/base.hpp>

namespace tercet::test {
namespace {

std::atomic<std::int64_t> allowance = INT64_MAX;
std::atomic<Shortage> current_shortage = Shortage::lasting;
std::atomic<std::int64_t> block_count = 0;
std::atomic<bool> spoils_blocks = false;
std::atomic<bool> raises_false_alarms = false;

bool refuses_new() {
  if (current_shortage == Shortage::in_c) return false;
  const std::int64_t left = allowance--;
  return current_shortage == Shortage::lasting ? left <= 0 : left == 0;
}

bool refuses_malloc() {
  if (raises_false_alarms) errno = ENOMEM;
  if (current_shortage != Shortage::in_c || allowance-- != 0) return false;
  errno = ENOMEM;
  return true;
}

void* take(std::size_t bytes, std::size_t alignment) {
  void* memory = nullptr;
  if (refuses_new() || posix_memalign(&memory, alignment, bytes) != 0) throw std::bad_alloc();
  ++block_count;
  return memory;
}

[[gnu::noinline]] void give_back(void* memory) {
  if (memory == nullptr) return;
  --block_count;
  if (spoils_blocks) {
    std::memset(memory, 0xFF, malloc_usable_size(memory));
  } else {
    std::free(memory);
  }
}

}  // namespace

Attempt attempt(std::int64_t allowed, Shortage shortage, const std::function<void()>& body) {
  bool has_failed = true;
  ErrorKind kind = ErrorKind::memory;
  current_shortage = shortage;
  allowance = allowed;
  try {
    body();
    has_failed = false;
  } catch (const Error& error) {
    kind = error.kind();
  } catch (const std::bad_alloc&) {  // From the C++ headers, which have no room for a message.
    kind = ErrorKind::memory;
  }
  const bool has_run_out = allowance.exchange(INT64_MAX) < 0;
  EXPECT_EQ(kind, ErrorKind::memory) << tercet_last_error();
  EXPECT_TRUE(has_run_out || !has_failed) << tercet_last_error();
  return {.has_run_out = has_run_out, .has_failed = has_failed};
}

void refuse_each_request(std::initializer_list<Shortage> shortages,
                         const std::function<void()>& body,
                         const std::function<void(bool has_failed)>& check) {
  for (const Shortage shortage : shortages) {
    for (std::int64_t allowed = 0;; ++allowed) {
      SCOPED_TRACE(allowed);
      const Attempt outcome = attempt(allowed, shortage, body);
      check(outcome.has_failed);
      if (outcome.has_run_out) continue;
      EXPECT_GT(allowed, 0);
      break;
    }
  }
}

std::int64_t count_requests(Shortage shortage, const std::function<void()>& body) {
  current_shortage = shortage;
  allowance = INT64_MAX;
  body();
  return INT64_MAX - allowance;
}

void with_false_alarms(const std::function<void()>& body) {
  raises_false_alarms = true;
  EXPECT_NO_THROW(body());
  raises_false_alarms = false;
}

std::int64_t live_blocks() { return block_count; }

void spoil_freed_blocks() { spoils_blocks = true; }

}  // namespace tercet::test

using tercet::test::give_back;
using tercet::test::refuses_malloc;
using tercet::test::take;

// NOLINTBEGIN(bugprone-reserved-identifier, readability-*): the names are the C library's.
extern "C" {
void* __libc_malloc(std::size_t bytes);
void* __libc_calloc(std::size_t count, std::size_t bytes);
void* __libc_realloc(void* memory, std::size_t bytes);

#pragma GCC visibility push(default)  // Or Clang would hide them from the libraries.
void* malloc(std::size_t bytes) { return refuses_malloc() ? nullptr : __libc_malloc(bytes); }
void* calloc(std::size_t count, std::size_t bytes) {
  return refuses_malloc() ? nullptr : __libc_calloc(count, bytes);
}
void* realloc(void* memory, std::size_t bytes) {
  return refuses_malloc() ? nullptr : __libc_realloc(memory, bytes);
}
#pragma GCC visibility pop
}
// NOLINTEND(bugprone-reserved-identifier, readability-*)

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
