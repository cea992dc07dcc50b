// The order of work between Tercet and a library that it has lent an array to.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "ops/interop.hpp"

namespace tercet::impl {

// The current stream in DLPack's numbering, if the device is one that has such numbers.
std::optional<std::int64_t> dlpack_stream(Device& device);

// Makes the consumer's stream wait for the array. In the end it keeps the memory from being used
// again before that stream is done, since consumers let go of a tensor with work still queued.
class Handover {
 public:
  Handover(Array array, std::optional<std::int64_t> consumer, Use use);
  Handover(const Handover&) = delete;
  Handover& operator=(const Handover&) = delete;
  ~Handover();

  const Array& array() const { return array_; }
  const NativeHandle& handle() const { return handle_; }

 private:
  void order_cuda_stream(std::int64_t consumer, Use use);

  Array array_;
  NativeHandle handle_{};
  std::weak_ptr<Stream> consumer_;  // Empty if Tercet cannot know that it will last.
};

}  // namespace tercet::impl
