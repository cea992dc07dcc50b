#include "loans.hpp"

#include <pthread.h>

#include <algorithm>
#include <mutex>
#include <vector>

namespace tercet::python::loans {
namespace {

struct Loan {
  void* memory;
  nb::handle owner;  // With a reference of its own.
  bool is_claimed = false;
  bool is_closed = false;
};

// It holds only what the calls in progress use, so a search is short.
struct Ledger {
  std::mutex mutex;  // Nobody waits for the GIL while holding it.
  std::vector<Loan> loans;
};

// Never destroyed, since arrays may outlive the module.
Ledger& ledger() {
  static auto* const one = new Ledger;
  constexpr auto kUnlock = [] { one->mutex.unlock(); };
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { one->mutex.lock(); }, kUnlock, kUnlock);
  return *one;
}

nb::handle remove_closed() {
  auto& [mutex, loans] = ledger();
  const std::scoped_lock lock(mutex);
  const auto closed = std::ranges::find(loans, true, &Loan::is_closed);
  if (closed == loans.end()) return {};
  const nb::handle owner = closed->owner;
  loans.erase(closed);
  return owner;
}

}  // namespace

void open(void* memory, nb::handle owner) {
  auto& [mutex, loans] = ledger();
  const std::scoped_lock lock(mutex);
  loans.push_back({memory, owner});
  owner.inc_ref();
}

void close(void* memory) noexcept {
  auto& [mutex, loans] = ledger();
  const std::scoped_lock lock(mutex);
  const auto loan = std::ranges::find(loans, memory, &Loan::memory);
  if (loan != loans.end()) loan->is_closed = true;
}

// An owner may run any code as it goes, so that happens outside the lock.
void collect() noexcept {
  while (const nb::handle owner = remove_closed()) owner.dec_ref();
}

nb::object claim(void* memory) {
  auto& [mutex, loans] = ledger();
  const std::scoped_lock lock(mutex);
  const auto loan = std::ranges::find(loans, memory, &Loan::memory);
  if (loan == loans.end() || loan->is_claimed) return {};
  loan->is_claimed = true;
  return nb::borrow(loan->owner);
}

}  // namespace tercet::python::loans
