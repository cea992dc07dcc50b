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

  // Both compute an array that is pending.
  View read(const Array& array) const {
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
  static View view(const Array& array, void* memory) {
    const Layout& layout = array.layout();
    return {memory, layout.offset, array.dtype(), layout.shape, layout.strides};
  }

  Device& device_;
  std::shared_ptr<Stream> stream_;
  std::vector<Array> scratch_;
};

}  // namespace tercet::impl
