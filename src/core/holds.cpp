#include "core/holds.hpp"

#include <pthread.h>

#include <atomic>
#include <exception>
#include <list>
#include <map>
#include <mutex>
#include <utility>

namespace tercet::impl {
namespace {

struct Hold {
  std::unique_ptr<Marker> marker;
  std::shared_ptr<Stream> stream;  // So that synchronizing the device still waits for it.
  std::shared_ptr<void> held;
};

struct Holds {
  std::mutex mutex;
  std::map<const Stream*, std::list<Hold>> by_stream;  // The oldest first.
};

std::atomic<bool> is_holding = false;

// The markers of a parent process are never reached, so a forked child starts afresh.
Holds& all_holds() {
  static auto* holds = new Holds;
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] {
    std::construct_at(holds);
    is_holding = false;
  });
  return *holds;
}

// If the device has failed, its work is over as well.
void wait_quietly(const Stream& stream) noexcept try {
  stream.synchronize();
} catch (const std::exception&) {
  return;
}

}  // namespace

void hold_until_done(const std::shared_ptr<Stream>& stream,
                     const std::shared_ptr<void>& held) noexcept try {
  std::unique_ptr<Marker> marker = stream->mark();
  if (!marker) return;
  std::list<Hold> node;
  node.push_back({std::move(marker), stream, held});
  Holds& holds = all_holds();
  const std::scoped_lock lock(holds.mutex);
  std::list<Hold>& waiting = holds.by_stream[stream.get()];
  waiting.splice(waiting.end(), node);
  is_holding = true;
} catch (const std::exception&) {
  wait_quietly(*stream);
}

bool has_holds() noexcept { return is_holding.load(std::memory_order_acquire); }

void drop_finished_holds() noexcept {
  if (!has_holds()) return;
  std::list<Hold> finished;  // Lets go outside the lock.
  Holds& holds = all_holds();
  const std::scoped_lock lock(holds.mutex);
  for (auto& [stream, waiting] : holds.by_stream) {
    while (!waiting.empty() && waiting.front().marker->is_reached()) {
      finished.splice(finished.end(), waiting, waiting.begin());
    }
  }
  std::erase_if(holds.by_stream, [](const auto& entry) { return entry.second.empty(); });
  is_holding = !holds.by_stream.empty();
}

}  // namespace tercet::impl
