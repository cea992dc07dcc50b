#include "core/device.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdlib>
#include <new>
#include <string_view>
#include <utility>

#include "core/fail.hpp"
#include "core/holds.hpp"
#include "core/native_scope.hpp"

namespace tercet::impl {
namespace {

constexpr std::int64_t kMebibyte = 1 << 20;

// How many forks lie between this process and the one that first asked.
int fork_count() {
  static std::atomic<int> count = 0;
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++count; });
  return count.load(std::memory_order_relaxed);
}

std::int64_t cache_limit(const Hardware& hardware) {
  const char* setting = std::getenv("TERCET_MEMORY_CACHE_MB");
  if (setting == nullptr || *setting == '\0') {
    return std::min(hardware.total_memory / 4, 4096 * kMebibyte);
  }
  const std::string_view text = setting;
  std::uint32_t mebibytes = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), mebibytes);
  if (error != std::errc() || end != text.data() + text.size()) {
    fail(Fault::value, "TERCET_MEMORY_CACHE_MB is '{}', but must be a whole number", text);
  }
  return mebibytes * kMebibyte;
}

// An owner may hold another array, which has an owner, and so on for as often as memory went to and
// fro. Letting go of them in a loop keeps the stack short.
void let_go(std::shared_ptr<void> owner) noexcept {
  thread_local std::vector<std::shared_ptr<void>>* waiting = nullptr;
  if (waiting != nullptr) {
    try {
      waiting->push_back(std::move(owner));
    } catch (const std::bad_alloc&) {
      owner.reset();
    }
    return;
  }
  std::vector<std::shared_ptr<void>> later;
  waiting = &later;
  for (owner.reset(); !later.empty(); owner.reset()) {
    owner = std::move(later.back());
    later.pop_back();
  }
  waiting = nullptr;
}

}  // namespace

Device::Device(const char* backend, int index, std::unique_ptr<Driver> driver)
    : backend_(backend),
      index_(index),
      is_host_(std::string_view(backend) == "cpu"),
      id_(is_host_ ? backend : fmt::format("{}:{}", backend, index)),
      forks_at_birth_(fork_count()),
      driver_(std::move(driver)),
      hardware_(driver_->hardware()),
      kernels_(driver_->kernels()),
      pool_(*driver_, cache_limit(hardware_)) {
  if (is_host_) prepare_host_for_forks();
}

// The host goes on working in a forked child, so no other thread may hold its locks at that moment.
void Device::prepare_host_for_forks() {
  default_stream();  // First: if it fails, this device is destroyed.
  static Device* const host = this;
  const auto lock = [] { std::lock(host->pool_.mutex(), host->streams_mutex_); };
  const auto unlock = [] {
    host->pool_.mutex().unlock();
    host->streams_mutex_.unlock();
  };
  pthread_atfork(lock, unlock, unlock);
}

bool Device::is_lost_to_fork() const { return !is_host_ && fork_count() != forks_at_birth_; }

void Device::check_usable() const {
  if (is_lost_to_fork()) {
    fail(Fault::runtime,
         "{} cannot be used after a fork, because the parent process had loaded its backend; start "
         "workers by spawning them, or fork first",
         id_);
  }
}

bool Device::supports(DType dtype) const {
  return hardware_.has_float64 || (dtype != DType::float64 && dtype != DType::complex128);
}

void Device::check_supports(DType dtype) const {
  if (!supports(dtype))
    fail(Fault::type, "{} ({}) does not support {}", id_, hardware_.name, dtype);
}

const std::shared_ptr<Stream>& Device::default_stream() {
  check_usable();
  std::call_once(default_stream_made_, [this] { default_stream_ = make_stream(); });
  return default_stream_;
}

void Device::borrow_default_stream(void* native) {
  std::call_once(default_stream_made_,
                 [&] { default_stream_ = make_stream(driver().borrow_queue(native)); });
}

std::shared_ptr<Stream> Device::make_stream() {
  check_usable();
  return make_stream(driver_->make_queue());
}

std::shared_ptr<Stream> Device::make_stream(std::unique_ptr<Queue> queue) {
  auto stream = std::make_shared<Stream>(*this, std::move(queue));
  const std::scoped_lock lock(streams_mutex_);
  std::erase_if(streams_, [](const std::weak_ptr<Stream>& known) { return known.expired(); });
  streams_.push_back(stream);
  return stream;
}

void Device::synchronize() {
  check_usable();
  std::unique_lock lock(streams_mutex_);
  const std::vector<std::weak_ptr<Stream>> streams = streams_;
  lock.unlock();
  for (const std::weak_ptr<Stream>& known : streams) {
    if (const std::shared_ptr<Stream> stream = known.lock()) stream->synchronize();
  }
}

void Device::check_fits(std::int64_t bytes) const {
  // The host would grant this, and then kill the process for touching it.
  if (bytes > hardware_.total_memory) {
    fail(Fault::memory, "{} bytes are needed, but {} has only {}", bytes, id_,
         hardware_.total_memory);
  }
}

Block Device::allocate(std::int64_t bytes) {
  check_fits(bytes);
  const std::shared_ptr<Stream> stream = current_stream(*this);
  check_usable();
  try {
    return take(bytes, stream);
  } catch (const Error& error) {
    fail(error.fault(), "cannot allocate {} bytes on {}, where arrays hold {}: {}", bytes, id_,
         memory_usage().in_use, error.what());
  }
}

Block Device::take(std::int64_t bytes, const std::shared_ptr<Stream>& stream) {
  const Allocator* allocator = scoped_allocator(*this);
  if (allocator == nullptr) allocator = allocator_.load(std::memory_order_acquire);
  if (allocator == nullptr) return pool_.take(bytes, *stream);
  try {
    return allocator->take(bytes, stream, pool_);
  } catch (const Error& error) {
    if (error.fault() != Fault::memory || !has_holds()) throw;
  }
  synchronize();
  drop_finished_holds();
  return allocator->take(bytes, stream, pool_);
}

void Device::release(Block block) noexcept {
  if (is_lost_to_fork()) {
    // The memory is the parent's to give back, so the owner is forgotten.
    std::construct_at(&block.owner);
    return;
  }
  if (!block.owner) return pool_.give_back(std::move(block));
  const std::shared_ptr<Stream> home = block.home.lock();
  if (!home || !block.history.is_used_only_by(*home)) {
    block.history.for_each_stream([&](const auto& user) { hold_until_done(user, block.owner); });
  }
  let_go(std::move(block.owner));
}

void Device::set_allocator(const std::optional<Allocator>& allocator) {
  {
    const std::scoped_lock lock(streams_mutex_);
    allocator_ = allocator ? &allocators_.emplace_front(*allocator) : nullptr;
  }
  empty_cache();
}

void Device::empty_cache() {
  check_usable();
  pool_.empty_cache();
}

}  // namespace tercet::impl
