#pragma once

#include <memory>
#include <vector>

#include "backend/launch.hpp"

namespace tercet::impl {

class Device;

class Stream {
 public:
  Stream(Device& device, std::unique_ptr<Queue> queue)
      : device_(device), queue_(std::move(queue)) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  Device& device() const { return device_; }

  // Throws in a forked child, where the parent's queues are dead.
  Queue& queue() const;

 private:
  Device& device_;
  std::unique_ptr<Queue> queue_;
};

// Where the calling thread's work on the device goes.
std::shared_ptr<Stream> current_stream(Device& device);
void set_current_stream(std::shared_ptr<Stream> stream);

// The streams that have used a piece of memory since it was last written. Each call makes the
// stream wait for those whose use would race with its own.
class StreamHistory {
 public:
  void before_read(const std::shared_ptr<Stream>& stream);
  void before_write(const std::shared_ptr<Stream>& stream);

  bool is_used_only_by(const Stream& stream) const;

 private:
  std::shared_ptr<Stream> writer_;
  std::vector<std::shared_ptr<Stream>> other_readers_;
};

}  // namespace tercet::impl
