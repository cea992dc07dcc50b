#include "core/native_scope.hpp"

#include <memory>
#include <utility>

#include "core/fail.hpp"

namespace tercet::impl {
namespace {

struct Scope {
  Allocator allocator;
  std::shared_ptr<Stream> stream;
  std::shared_ptr<Stream> previous;
  std::unique_ptr<Queue> successor;  // Made beforehand, so that ending cannot fail for want of it.
  Scope* outer;
};

// A plain pointer can still be read by ops that run while a thread ends.
thread_local Scope* innermost = nullptr;

}  // namespace

void begin_native_scope(Device& device, void* native_stream, const Allocator& allocator) {
  InteropDriver& driver = device.driver();
  auto scope = std::make_unique<Scope>();
  scope->allocator = allocator;
  scope->previous = current_stream(device);
  scope->successor = driver.borrow_queue(device.default_stream()->native());
  scope->stream = device.make_stream(driver.borrow_queue(native_stream));
  scope->outer = innermost;

  // This pointer is counted apart, so that memory sees its home go when the scope ends.
  set_current_stream(
      {std::make_shared<std::shared_ptr<Stream>>(scope->stream), scope->stream.get()});
  innermost = scope.release();
}

void end_native_scope() {
  if (innermost == nullptr) fail(Fault::value, "this thread is in no native scope");
  const std::unique_ptr<Scope> scope(std::exchange(innermost, innermost->outer));
  set_current_stream(std::move(scope->previous));

  // As a rule nothing remembers the stream. Then no other is made to wait for it, which would cost
  // an event, and would draw that stream into a graph that is being captured.
  const std::weak_ptr<Stream> left = std::exchange(scope->stream, nullptr);
  if (const std::shared_ptr<Stream> remembered = left.lock()) {
    remembered->move_to(std::move(scope->successor));
  }
}

const Allocator* scoped_allocator(const Device& device) {
  for (const Scope* scope = innermost; scope != nullptr; scope = scope->outer) {
    if (&scope->stream->device() == &device) return &scope->allocator;
  }
  return nullptr;
}

}  // namespace tercet::impl
