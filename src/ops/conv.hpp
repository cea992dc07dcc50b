#pragma once

#include <cstdint>
#include <optional>

#include "core/array.hpp"
#include "ops/window.hpp"

namespace tercet::impl {

struct ConvOptions {
  std::optional<Array> bias;
  Size2 stride;
  Padding padding;
  Size2 dilation;
  std::int64_t groups;
};

Array conv2d(const Array& x, const Array& weight, const ConvOptions& options);

}  // namespace tercet::impl
