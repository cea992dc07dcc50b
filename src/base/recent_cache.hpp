#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>

namespace tercet::impl {

// Keeps the values that were used last. Any thread may use it.
template <class Value>
class RecentCache {
 public:
  // No lock is held while `make` runs, so threads that race may each make a value.
  template <class Make>
  std::shared_ptr<const Value> find_or_make(const std::string& key, const Make& make) {
    std::shared_ptr<const Value> evicted;  // Destroyed outside the lock.
    std::unique_lock lock(mutex_);
    auto entry = entries_.find(key);
    if (entry == entries_.end()) {
      lock.unlock();
      std::shared_ptr<const Value> made(new Value(make()));
      lock.lock();
      if (entries_.size() >= kCapacity) evicted = take_oldest();
      entry = entries_.try_emplace(key, Entry{std::move(made), 0}).first;
    }
    entry->second.last_use = ++uses_;
    return entry->second.value;
  }

  // For an owner that must hold it across a fork.
  std::mutex& mutex() { return mutex_; }

 private:
  static constexpr std::size_t kCapacity = 1024;

  struct Entry {
    std::shared_ptr<const Value> value;
    std::uint64_t last_use;
  };

  std::shared_ptr<const Value> take_oldest() {
    const auto oldest = std::ranges::min_element(
        entries_, {}, [](const auto& entry) { return entry.second.last_use; });
    return std::move(entries_.extract(oldest).mapped().value);
  }

  std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;
  std::uint64_t uses_ = 0;
};

}  // namespace tercet::impl
