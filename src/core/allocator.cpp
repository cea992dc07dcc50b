#include "core/allocator.hpp"

#include "core/device.hpp"
#include "core/fail.hpp"

namespace tercet::impl {
namespace {

class Allocation {
 public:
  Allocation(const Allocator& allocator, std::int64_t bytes, const std::shared_ptr<Stream>& stream,
             MemoryPool& pool)
      : allocator_(allocator),
        pool_(pool),
        bytes_(bytes),
        home_(stream),
        home_native_(stream->native()),
        lasting_native_(stream->device().default_stream()->native()),
        memory_(allocator.allocate(allocator.context, bytes, home_native_)) {
    if (memory_ == nullptr) fail(Fault::memory, "the caller's allocator has no memory");
    pool_.count_elsewhere(bytes_);
  }
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;

  // If its stream is gone, the work has been waited for and any stream will do.
  ~Allocation() {
    const std::shared_ptr<Stream> home = home_.lock();
    pool_.count_elsewhere(-bytes_);
    allocator_.deallocate(allocator_.context, memory_, bytes_,
                          home ? home_native_ : lasting_native_);
  }

  void* memory() const { return memory_; }

 private:
  Allocator allocator_;
  MemoryPool& pool_;
  std::int64_t bytes_;
  std::weak_ptr<Stream> home_;
  void* home_native_;
  void* lasting_native_;
  void* memory_;
};

void check_allocated(InteropDriver& driver, void* memory, std::int64_t bytes) {
  const std::int64_t alignment = driver.alignment();
  if (alignment != 0) {
    if (reinterpret_cast<std::uintptr_t>(memory) % alignment == 0) return;
    fail(Fault::value, "the caller's allocator gave an address that is not aligned to {} bytes",
         alignment);
  }
  const ForeignMemory found = driver.inspect(memory);
  if (found.is_read_only || found.bytes.value_or(bytes) < bytes) {
    fail(Fault::value, "the caller's allocator gave a buffer that is too small or read-only");
  }
}

}  // namespace

Block Allocator::take(std::int64_t bytes, const std::shared_ptr<Stream>& stream,
                      MemoryPool& pool) const {
  const auto allocation = std::make_shared<Allocation>(*this, bytes, stream, pool);
  check_allocated(stream->device().driver(), allocation->memory(), bytes);
  Block block{.memory = allocation->memory(), .bytes = bytes, .owner = allocation, .home = stream};
  block.history.before_write(stream);  // Its last user may still be at work there.
  return block;
}

}  // namespace tercet::impl
