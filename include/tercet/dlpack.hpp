// Exchanging arrays with other libraries through DLPack, without a copy. tercet/interop.hpp says
// how external memory behaves. To look inside a tensor, include <dlpack/dlpack.h> too.
#pragma once

#include <cstdint>
#include <optional>

#include "tercet/array.hpp"
#include "tercet/c/dlpack.h"

namespace tercet {

struct DlpackOptions {
  /// The consumer's CUDA stream, which is made to wait for the values: 1 or none for the legacy
  /// default stream, 2 for the per-thread one, or a cudaStream_t. On OpenCL, none makes the call
  /// wait. -1 orders nothing, on any device.
  std::optional<std::int64_t> stream = std::nullopt;

  /// If true, the tensor is a row-major copy that the consumer alone has.
  bool copy = false;

  /// If true, the tensor is marked read-only, and memory that is not external stays so: the tensor
  /// keeps its values, as another array would.
  bool read_only = false;
};

namespace detail {

template <class Tensor>
Tensor* make_tensor(tercet_status (*function)(tercet_array**, const tercet_dlpack_options*,
                                              Tensor**),
                    Array& x, const DlpackOptions& options) {
  tercet_dlpack_options raw = defaults(tercet_dlpack_options_init);
  raw.stream = or_none(options.stream);
  raw.copy = options.copy;
  raw.read_only = options.read_only;
  Tensor* tensor = nullptr;
  check(function(address_of(x), &raw, &tensor));
  return tensor;
}

}  // namespace detail

/// A tensor that shares memory with x until its deleter is called. Unless an option says otherwise,
/// the memory becomes external. If other arrays share it and must keep their values, x first moves
/// to a row-major copy.
[[nodiscard]] inline DLManagedTensorVersioned* to_dlpack(Array& x,
                                                         const DlpackOptions& options = {}) {
  return detail::make_tensor(tercet_to_dlpack, x, options);
}

[[nodiscard]] inline DLManagedTensorVersioned* to_dlpack(Array&& x,
                                                         const DlpackOptions& options = {}) {
  return to_dlpack(x, options);
}

/// A legacy tensor cannot be marked read-only, so asking for one that would be is an error.
[[nodiscard]] inline DLManagedTensor* to_dlpack_legacy(Array& x,
                                                       const DlpackOptions& options = {}) {
  return detail::make_tensor(tercet_to_dlpack_legacy, x, options);
}

[[nodiscard]] inline DLManagedTensor* to_dlpack_legacy(Array&& x,
                                                       const DlpackOptions& options = {}) {
  return to_dlpack_legacy(x, options);
}

/// Takes the tensor over, even if it throws. The memory is external, unless the tensor is marked as
/// a copy and not as read-only.
inline Array from_dlpack(DLManagedTensorVersioned* tensor) {
  return detail::make_array(tercet_from_dlpack, tensor);
}

inline Array from_dlpack(DLManagedTensor* tensor) {
  return detail::make_array(tercet_from_dlpack_legacy, tensor);
}

/// What to hand to a producer before taking its tensor on the same thread: the current stream of a
/// CUDA device in DLPack's numbering, and none for any other device.
inline std::optional<std::int64_t> dlpack_stream(Device device) {
  std::int64_t stream = 0;
  detail::check(tercet_dlpack_stream(device.handle(), &stream));
  return stream == TERCET_NONE ? std::nullopt : std::optional(stream);
}

/// The two fields of a DLDevice.
struct DlpackDevice {
  std::int32_t type;
  std::int32_t id;
};

inline DlpackDevice device_to_dlpack(Device device) {
  DlpackDevice result{};
  detail::check(tercet_device_to_dlpack(device.handle(), &result.type, &result.id));
  return result;
}

/// Pinned memory belongs to the CPU, and managed memory to a CUDA device.
inline Device device_from_dlpack(std::int32_t type, std::int32_t id) {
  const tercet_device* handle = nullptr;
  detail::check(tercet_device_from_dlpack(type, id, &handle));
  return Device(handle);
}

}  // namespace tercet
