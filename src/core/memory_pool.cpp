#include "core/memory_pool.hpp"

#include <algorithm>
#include <bit>
#include <iterator>
#include <new>
#include <utility>

#include "base/arithmetic.hpp"

namespace tercet::impl {
namespace {

// Eight sizes to each doubling, so that similar requests share blocks and waste at most an eighth.
std::int64_t size_class(std::int64_t bytes) {
  constexpr std::int64_t kSmallest = 256;
  const auto step =
      static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(bytes)) / 8);
  return round_up(bytes, std::max(step, kSmallest));
}

}  // namespace

Block MemoryPool::take(std::int64_t bytes, const Stream& stream) {
  // Rounding a block that is too large to be kept would only waste memory.
  if (bytes <= cache_limit_) bytes = size_class(bytes);
  if (std::optional<Block> cached = take_cached(bytes, stream)) return std::move(*cached);

  Block block{.memory = allocate(bytes), .bytes = bytes};
  const std::scoped_lock lock(mutex_);
  count_in_use(bytes);
  return block;
}

std::optional<Block> MemoryPool::take_cached(std::int64_t bytes, const Stream& stream) {
  const std::scoped_lock lock(mutex_);
  const auto [first, last] = by_size_.equal_range(bytes);
  if (first == last) return std::nullopt;

  // The newest block is the likeliest to be in a cache still.
  auto choice = std::prev(last);
  while (choice != first && !choice->second->history.is_used_only_by(stream)) --choice;

  Block block = std::move(*choice->second);
  by_age_.erase(choice->second);
  by_size_.erase(choice);
  usage_.cached -= bytes;
  count_in_use(bytes);
  return block;
}

void* MemoryPool::allocate(std::int64_t bytes) {
  try {
    return driver_.allocate(bytes);
  } catch (const Error& error) {
    if (error.fault() != Fault::memory) throw;
  }
  empty_cache();
  return driver_.allocate(bytes);
}

void MemoryPool::give_back(Block block) noexcept {
  void* const memory = block.memory;
  std::unique_lock lock(mutex_);
  usage_.in_use -= block.bytes;
  const bool is_kept = block.bytes <= cache_limit_ && keep(std::move(block));
  const bool is_overfull = usage_.cached > cache_limit_;
  lock.unlock();

  if (!is_kept) driver_.release(memory);
  if (is_overfull) shrink_cache(cache_limit_);
}

// Called under the lock. Fails, leaving the cache as it was, if the host has no memory for the
// entries.
bool MemoryPool::keep(Block&& block) noexcept try {
  Blocks node;
  const std::int64_t bytes = node.emplace_back(std::move(block)).bytes;
  by_size_.emplace(bytes, node.begin());
  by_age_.splice(by_age_.end(), node);
  usage_.cached += bytes;
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

void MemoryPool::empty_cache() noexcept { shrink_cache(0); }

void MemoryPool::shrink_cache(std::int64_t limit) noexcept {
  Blocks evicted;
  {
    const std::scoped_lock lock(mutex_);
    while (usage_.cached > limit) {
      // Equal sizes stand in the order of their arrival, so the oldest block is its size's first.
      by_size_.erase(by_size_.lower_bound(by_age_.front().bytes));
      usage_.cached -= by_age_.front().bytes;
      evicted.splice(evicted.end(), by_age_, by_age_.begin());
    }
  }
  // Outside the lock, since a driver may wait for the device.
  for (const Block& block : evicted) driver_.release(block.memory);
}

MemoryUsage MemoryPool::usage() const {
  const std::scoped_lock lock(mutex_);
  return usage_;
}

void MemoryPool::count_elsewhere(std::int64_t bytes) {
  const std::scoped_lock lock(mutex_);
  count_in_use(bytes);
}

void MemoryPool::count_in_use(std::int64_t bytes) {
  usage_.in_use += bytes;
  usage_.peak = std::max(usage_.peak, usage_.in_use);
}

}  // namespace tercet::impl
