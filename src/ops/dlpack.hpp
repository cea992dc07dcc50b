// Between arrays and DLPack's tensors.
#pragma once

#include <cstdint>
#include <optional>

#include "core/array.hpp"
#include "ops/dlpack_abi.hpp"

namespace tercet::impl {

struct DlpackRequest {
  std::optional<std::int64_t> stream;
  bool wants_copy;
  bool wants_read_only;

  // If so, the array has to be unshared first.
  bool exposes() const { return !wants_copy && !wants_read_only; }
};

dlpack::Versioned* to_dlpack(const Array& x, const DlpackRequest& request);
dlpack::Legacy* to_dlpack_legacy(const Array& x, const DlpackRequest& request);

// Both take the tensor over, even if they throw.
Array from_dlpack(dlpack::Versioned& managed);
Array from_dlpack(dlpack::Legacy& managed);

dlpack::Place place_of(const Device& device);
Device& device_at(dlpack::Place place);

}  // namespace tercet::impl
