// Memory that stands for another library's, on any backend.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "support/tensor.hpp"
#include "tercet/tercet.hpp"

namespace tercet::test {

// Holds a tensor's bytes, `lead` bytes into a buffer that ends where they do.
class ForeignMemory {
 public:
  ForeignMemory(const Tensor& tensor, Device device, Index lead = 0)
      : shape_(tensor.shape()),
        dtype_(tensor.dtype()),
        lead_(lead),
        bytes_(zeros({lead + std::ssize(tensor.bytes())}, uint8, device)),
        memory_(native_handle(bytes_).memory) {
    write(tensor);
  }

  void* memory() const { return memory_; }

  // An array that knows the memory only by its pointer or handle.
  Array adopt(PointerOptions options = {}) const { return adopt(shape_, std::move(options)); }
  Array adopt(const Shape& shape, PointerOptions options) const {
    options.device = bytes_.device();
    if (options.device.backend() == "opencl") {
      options.byte_offset += lead_;
      return from_pointer(memory_, shape, dtype_, std::move(options));
    }
    return from_pointer(static_cast<std::byte*>(memory_) + lead_, shape, dtype_,
                        std::move(options));
  }

  void write(const Tensor& tensor) {
    bytes_.set(Slice{lead_},
               asarray(tensor.bytes(), {std::ssize(tensor.bytes())}, uint8, bytes_.device()));
  }

  Tensor read() const {
    Tensor tensor(shape_, dtype_);
    bytes_[Slice{lead_}].to_host(tensor.bytes());
    return tensor;
  }

 private:
  Shape shape_;
  DType dtype_;
  Index lead_;
  Array bytes_;
  void* memory_;
};

inline Tensor integers(const std::vector<Number>& values) {
  return {{std::ssize(values)}, int32, values};
}

}  // namespace tercet::test
