#include "core/array.hpp"

#include <utility>

namespace tercet::impl {

Storage::Storage(Device& device, std::int64_t bytes)
    : device_(device), block_(bytes > 0 ? device.allocate(bytes) : Block()) {}

Storage::Storage(Device& device, std::shared_ptr<const Recipe> recipe)
    : device_(device), is_pending_(true), recipe_(std::move(recipe)) {}

Storage::Storage(Device& device, Block foreign, Exposure exposure, bool is_skewed)
    : device_(device), exposure_(exposure), is_skewed_(is_skewed), block_(std::move(foreign)) {}

Storage::~Storage() {
  if (block_.bytes > 0 || block_.owner) device_.release(std::move(block_));
}

std::shared_ptr<const Recipe> Storage::recipe() {
  if (!is_pending_.load(std::memory_order_acquire)) return nullptr;
  const std::scoped_lock lock(mutex_);
  return recipe_;
}

void Storage::evaluate() {
  if (const std::shared_ptr<const Recipe> pending = recipe()) settle(*pending->compute().storage_);
}

void Storage::add_reader(const std::shared_ptr<Storage>& reader) {
  const std::scoped_lock lock(mutex_);
  if (readers_.size() == readers_.capacity()) {
    std::erase_if(readers_, [](const std::weak_ptr<Storage>& known) { return known.expired(); });
    readers_.reserve(2 * readers_.size() + 4);
  }
  readers_.push_back(reader);
}

void Storage::evaluate_readers() {
  std::unique_lock lock(mutex_);
  const std::vector<std::weak_ptr<Storage>> readers = std::exchange(readers_, {});
  lock.unlock();
  for (const std::weak_ptr<Storage>& known : readers) {
    if (const std::shared_ptr<Storage> reader = known.lock()) reader->evaluate();
  }
}

void Storage::settle(Storage& computed) {
  std::shared_ptr<const Recipe> finished;  // Lets go of its inputs outside the lock.
  const std::scoped_lock lock(mutex_);
  if (!recipe_) return;
  finished = std::exchange(recipe_, nullptr);
  std::swap(block_, computed.block_);
  is_pending_.store(false, std::memory_order_release);
}

void* Storage::for_reading(const std::shared_ptr<Stream>& stream) {
  if (!device_.is_host()) {
    const std::scoped_lock lock(mutex_);
    block_.history.before_read(stream);
  }
  return block_.memory;
}

void* Storage::for_writing(const std::shared_ptr<Stream>& stream) {
  if (!device_.is_host()) {
    const std::scoped_lock lock(mutex_);
    block_.history.before_write(stream);
  }
  return block_.memory;
}

Array::Array(const Dims& shape, DType dtype, Device& device)
    : layout_(Layout::row_major(shape)), dtype_(dtype) {
  device.check_supports(dtype);
  storage_ = std::make_shared<Storage>(device, bytes());
}

Array::Array(const Dims& shape, DType dtype, Device& device, std::shared_ptr<const Recipe> recipe)
    : layout_(Layout::row_major(shape)), dtype_(dtype) {
  device.check_usable();
  device.check_supports(dtype);
  device.check_fits(bytes());
  storage_ = std::make_shared<Storage>(device, std::move(recipe));
}

Array::Array(const Layout& layout, DType dtype, std::shared_ptr<Storage> storage)
    : layout_(layout), dtype_(dtype), storage_(std::move(storage)) {}

Array Array::with_layout(const Layout& layout) const {
  Array view = *this;
  view.layout_ = layout;
  return view;
}

}  // namespace tercet::impl
