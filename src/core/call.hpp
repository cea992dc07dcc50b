#pragma once

#include <memory>
#include <vector>

#include "core/array.hpp"

namespace tercet::impl {

// One op's use of a device, on the calling thread's current stream. It turns arrays into the views
// that kernels take; the arrays must live until the kernels have been called.
class Call final : public Launch {
 public:
  explicit Call(Device& device) : device_(device), stream_(current_stream(device)) {}

  const Kernels& kernels() const { return device_.kernels(); }
  Queue& queue() const override { return stream_->queue(); }

  // Both compute an array that is pending. A kernel may read only what the array shows, and only
  // while this call lasts. An array that is written is not skewed.
  View read(const Array& array) {
    if (array.needs_staging() && !array.is_empty()) return read_staged(array);
    array.evaluate();
    return view(array, array.storage_->for_reading(stream_));
  }
  View write(const Array& array) const {
    array.evaluate();
    return view(array, array.storage_->for_writing(stream_));
  }

  View scratch(const Dims& shape, DType dtype) override {
    return write(scratch_.emplace_back(shape, dtype, device_));
  }

 private:
  // A copy of all from its first element to its last, with the same strides.
  View read_staged(const Array& array);

  static View view(const Array& array, void* memory) {
    const Layout& layout = array.layout();
    return {memory, layout.offset, array.dtype(), layout.shape, layout.strides};
  }

  Device& device_;
  std::shared_ptr<Stream> stream_;
  std::vector<Array> scratch_;
};

}  // namespace tercet::impl
