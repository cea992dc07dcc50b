#include "core/array.hpp"

#include <utility>

namespace tercet::impl {

Storage::Storage(Device& device, std::int64_t bytes)
    : device_(device), block_(bytes > 0 ? device.allocate(bytes) : Block()) {}

Storage::~Storage() {
  if (block_.bytes > 0) device_.release(std::move(block_));
}

void* Storage::for_reading(const std::shared_ptr<Stream>& stream) {
  if (!device_.is_host()) {
    const std::scoped_lock lock(history_mutex_);
    block_.history.before_read(stream);
  }
  return block_.memory;
}

void* Storage::for_writing(const std::shared_ptr<Stream>& stream) {
  if (!device_.is_host()) {
    const std::scoped_lock lock(history_mutex_);
    block_.history.before_write(stream);
  }
  return block_.memory;
}

Array::Array(const Dims& shape, DType dtype, Device& device)
    : layout_(Layout::row_major(shape)), dtype_(dtype) {
  device.check_supports(dtype);
  storage_ = std::make_shared<Storage>(device, bytes());
}

Array Array::with_layout(const Layout& layout) const {
  Array view = *this;
  view.layout_ = layout;
  return view;
}

}  // namespace tercet::impl
