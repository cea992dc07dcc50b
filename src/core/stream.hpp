#pragma once

#include <memory>
#include <shared_mutex>
#include <vector>

#include "backend/interop.hpp"

namespace tercet::impl {

class Device;

class Stream : public std::enable_shared_from_this<Stream> {
 public:
  Stream(Device& device, std::unique_ptr<Queue> queue)
      : device_(device), queue_(std::move(queue)) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  Device& device() const { return device_; }

  // Throws in a forked child, where the parent's queues are dead.
  Queue& queue() const;
  void* native() const;

  // Unlike the two above, these are safe while another thread calls move_to.
  void wait_for(const Stream& other) const;
  void synchronize() const;
  std::unique_ptr<Marker> mark() const;

  // Leaves its queue for another, which first waits for it.
  void move_to(std::unique_ptr<Queue> successor) noexcept;

 private:
  Device& device_;
  mutable std::shared_mutex moving_;
  std::unique_ptr<Queue> queue_;
};

// A stream on a host program's own queue. Memory remembers a stream for longer than the program
// need keep its queue, so the stream moves to one of Tercet's when the last copy of this pointer
// goes.
std::shared_ptr<Stream> borrow_stream(Device& device, void* native);

// Where the calling thread's work on the device goes.
std::shared_ptr<Stream> current_stream(Device& device);
void set_current_stream(std::shared_ptr<Stream> stream);

// The streams that have used a piece of memory since it was last written. Each call makes the
// stream wait for those whose use would race with its own. It does not prolong a borrowing.
class StreamHistory {
 public:
  void before_read(const std::shared_ptr<Stream>& stream);
  void before_write(const std::shared_ptr<Stream>& stream);

  bool is_used_only_by(const Stream& stream) const;

  // Once these have finished the work that they hold now, the memory is idle.
  template <class Visit>
  void for_each_stream(const Visit& visit) const {
    if (writer_) visit(writer_);
    for (const std::shared_ptr<Stream>& reader : other_readers_) visit(reader);
  }

 private:
  std::shared_ptr<Stream> writer_;
  std::vector<std::shared_ptr<Stream>> other_readers_;
};

}  // namespace tercet::impl
