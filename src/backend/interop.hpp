// What a backend implements so that Tercet can share memory and queues with other libraries.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "backend/backend.hpp"

namespace tercet::impl {

// A point in a queue's work. It stays valid when the queue is gone.
class Marker : Interface {
 public:
  virtual ~Marker() = default;

  // Does not wait. Work that has failed is over too.
  virtual bool is_reached() const noexcept = 0;
};

// What a driver can tell about memory that it did not allocate.
struct ForeignMemory {
  std::optional<std::int64_t> bytes;
  bool is_read_only = false;
};

// Every backend's drivers are of this class. It stands apart from Driver so that kernels need not
// see it. A native queue is whatever the backend's own API calls one.
class InteropDriver : public Driver {
 public:
  // What kernels take the address in View::memory to be a multiple of; 0 if that is a handle.
  virtual std::int64_t alignment() const = 0;

  // Throws a value fault, saying why, for memory that the device cannot use.
  virtual ForeignMemory inspect(void* memory) = 0;

  virtual void* native_queue(Queue& queue) const = 0;

  // Throws a value fault for a queue that is not the device's. Destroying the result does not wait.
  virtual std::unique_ptr<Queue> borrow_queue(void* native) = 0;

  // Later work on the native queue starts after all that `earlier` holds now.
  virtual void order_after(void* native, Queue& earlier) {
    borrow_queue(native)->wait_for(earlier);
  }

  // The end of the work that the queue holds now. It may be null if there is none.
  virtual std::unique_ptr<Marker> mark(Queue& queue) = 0;

  // Waits for the queues of other libraries too, if the backend can.
  virtual void wait_for_all_queues() {}

  // Another driver of this backend, which can borrow the native queue.
  virtual std::unique_ptr<Driver> driver_for(void* /*native*/) const {
    throw Error(Fault::value, "this backend makes no devices from queues");
  }
};

}  // namespace tercet::impl
