#include "core/stream.hpp"

#include <algorithm>
#include <exception>
#include <mutex>
#include <tuple>
#include <utility>

#include "core/device.hpp"

namespace tercet::impl {
namespace {

// Has no destructor, so it can still be read by ops that run after a thread's choices are gone,
// such as those in static destructors.
thread_local bool thread_has_choices = false;

struct Choices {
  Choices() { thread_has_choices = true; }
  Choices(const Choices&) = delete;
  Choices& operator=(const Choices&) = delete;
  ~Choices() { thread_has_choices = false; }

  std::vector<std::shared_ptr<Stream>> streams;  // At most one for each device.
};

std::vector<std::shared_ptr<Stream>>& chosen_streams() {
  thread_local Choices choices;
  return choices.streams;
}

class StreamLease {
 public:
  StreamLease(std::shared_ptr<Stream> stream, std::unique_ptr<Queue> successor)
      : stream_(std::move(stream)), successor_(std::move(successor)) {}
  StreamLease(const StreamLease&) = delete;
  StreamLease& operator=(const StreamLease&) = delete;
  ~StreamLease() { stream_->move_to(std::move(successor_)); }

 private:
  std::shared_ptr<Stream> stream_;
  std::unique_ptr<Queue> successor_;  // Made beforehand, since a destructor could not fail.
};

}  // namespace

Stream::~Stream() {
  // Waiting for a queue that came through a fork would never end.
  if (device_.is_lost_to_fork()) std::ignore = queue_.release();
}

Queue& Stream::queue() const {
  device_.check_usable();
  return *queue_;
}

void* Stream::native() const { return device_.driver().native_queue(queue()); }

void Stream::wait_for(const Stream& other) const {
  const std::shared_lock lock(other.moving_);
  queue().wait_for(other.queue());
}

void Stream::synchronize() const {
  const std::shared_lock lock(moving_);
  queue().synchronize();
}

std::unique_ptr<Marker> Stream::mark() const {
  const std::shared_lock lock(moving_);
  return device_.driver().mark(queue());
}

void Stream::move_to(std::unique_ptr<Queue> successor) noexcept {
  if (device_.is_lost_to_fork()) {
    std::ignore = successor.release();
    return;
  }
  const std::scoped_lock lock(moving_);
  queue_.swap(successor);
  try {
    queue_->wait_for(*successor);
  } catch (const std::exception&) {
    return;  // The device has failed, and the next op on it will say so.
  }
}

std::shared_ptr<Stream> borrow_stream(Device& device, void* native) {
  device.check_usable();
  InteropDriver& driver = device.driver();
  const std::shared_ptr<Stream> stream = device.make_stream(driver.borrow_queue(native));
  return {std::make_shared<StreamLease>(stream, driver.make_queue()), stream.get()};
}

std::shared_ptr<Stream> current_stream(Device& device) {
  if (thread_has_choices) {
    for (const std::shared_ptr<Stream>& stream : chosen_streams()) {
      if (&stream->device() == &device) return stream;
    }
  }
  return device.default_stream();
}

void set_current_stream(std::shared_ptr<Stream> stream) {
  std::vector<std::shared_ptr<Stream>>& streams = chosen_streams();
  if (!thread_has_choices) return;
  std::erase_if(streams, [&](const auto& old) { return &old->device() == &stream->device(); });
  streams.push_back(std::move(stream));
}

void StreamHistory::before_read(const std::shared_ptr<Stream>& stream) {
  if (stream == writer_ || std::ranges::count(other_readers_, stream) != 0) return;
  if (writer_) stream->wait_for(*writer_);

  // A released stream gets no more work, so this one can stand in for it. That keeps the list short
  // when a long-lived array meets many short-lived streams.
  for (auto reader = other_readers_.begin(); reader != other_readers_.end();) {
    if (reader->use_count() == 1) {
      stream->wait_for(**reader);
      reader = other_readers_.erase(reader);
    } else {
      ++reader;
    }
  }
  other_readers_.push_back(stream->shared_from_this());
}

void StreamHistory::before_write(const std::shared_ptr<Stream>& stream) {
  if (is_used_only_by(*stream) && writer_) return;
  if (writer_ && writer_ != stream) stream->wait_for(*writer_);
  for (const std::shared_ptr<Stream>& reader : other_readers_) {
    if (reader != stream) stream->wait_for(*reader);
  }
  other_readers_.clear();
  writer_ = stream->shared_from_this();
}

bool StreamHistory::is_used_only_by(const Stream& stream) const {
  return other_readers_.empty() && (!writer_ || writer_.get() == &stream);
}

}  // namespace tercet::impl
