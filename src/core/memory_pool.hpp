// Keeps freed buffers for reuse: a driver's allocation, or the page faults of fresh host memory,
// cost more than most kernels.
#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "backend/backend.hpp"
#include "core/stream.hpp"

namespace tercet::impl {

struct Block {
  void* memory = nullptr;
  std::int64_t bytes = 0;
  StreamHistory history = {};  // Outlives the array, so that the next owner waits for the last.

  // For memory that is not the pool's. Dropping the owner gives it back, which has to wait for
  // every stream that uses it, unless that is `home` alone.
  std::shared_ptr<void> owner = {};
  std::weak_ptr<Stream> home = {};
};

struct MemoryUsage {
  std::int64_t in_use = 0;
  std::int64_t cached = 0;
  std::int64_t peak = 0;
};

class MemoryPool {
 public:
  // With a limit of 0 nothing is kept and sizes are exact, as memory checkers need.
  MemoryPool(Driver& driver, std::int64_t cache_limit)
      : driver_(driver), cache_limit_(cache_limit) {}

  // Prefers a block that the stream can use without waiting. Empties the cache before it fails.
  Block take(std::int64_t bytes, const Stream& stream);

  void give_back(Block block) noexcept;
  void empty_cache() noexcept;
  MemoryUsage usage() const;

  // Memory that arrays have from another allocator; negative when it goes back.
  void count_elsewhere(std::int64_t bytes);

  // Held across a fork, so that the child finds the pool whole.
  std::mutex& mutex() { return mutex_; }

 private:
  using Blocks = std::list<Block>;

  std::optional<Block> take_cached(std::int64_t bytes, const Stream& stream);
  void* allocate(std::int64_t bytes);
  bool keep(Block&& block) noexcept;
  void shrink_cache(std::int64_t limit) noexcept;
  void count_in_use(std::int64_t bytes);

  Driver& driver_;
  std::int64_t cache_limit_;
  mutable std::mutex mutex_;
  MemoryUsage usage_;
  Blocks by_age_;  // The oldest first.
  std::multimap<std::int64_t, Blocks::iterator> by_size_;
};

}  // namespace tercet::impl
