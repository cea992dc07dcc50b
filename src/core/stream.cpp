#include "core/stream.hpp"

#include <algorithm>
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

}  // namespace

Stream::~Stream() {
  // Waiting for a queue that came through a fork would never end.
  if (device_.is_lost_to_fork()) std::ignore = queue_.release();
}

Queue& Stream::queue() const {
  device_.check_usable();
  return *queue_;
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
  if (writer_) stream->queue().wait_for(writer_->queue());

  // A released stream gets no more work, so this one can stand in for it. That keeps the list short
  // when a long-lived array meets many short-lived streams.
  for (auto reader = other_readers_.begin(); reader != other_readers_.end();) {
    if (reader->use_count() == 1) {
      stream->queue().wait_for((*reader)->queue());
      reader = other_readers_.erase(reader);
    } else {
      ++reader;
    }
  }
  other_readers_.push_back(stream);
}

void StreamHistory::before_write(const std::shared_ptr<Stream>& stream) {
  if (is_used_only_by(*stream) && writer_) return;
  if (writer_ && writer_ != stream) stream->queue().wait_for(writer_->queue());
  for (const std::shared_ptr<Stream>& reader : other_readers_) {
    if (reader != stream) stream->queue().wait_for(reader->queue());
  }
  other_readers_.clear();
  writer_ = stream;
}

bool StreamHistory::is_used_only_by(const Stream& stream) const {
  return other_readers_.empty() && (!writer_ || writer_.get() == &stream);
}

}  // namespace tercet::impl
