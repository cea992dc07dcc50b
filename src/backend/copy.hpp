#pragma once

#include "backend/launch.hpp"

namespace tercet::impl {

struct CopyKernels : Interface {
  virtual ~CopyKernels() = default;

  // The views have one shape and dtype and any strides. Their axes are merged where they can be,
  // the target's last is its densest, and there are at least two.
  virtual void copy(Launch& launch, const View& source, const View& target) const = 0;

  // The same, where the source has stride 1 on the second axis from the end, and only the target
  // has it on the last.
  virtual void transpose(Launch& launch, const View& source, const View& target) const = 0;

  // Converts the elements as backend/portable/convert.h says.
  virtual void convert(Launch& launch, const View& source, const View& target) const = 0;
};

}  // namespace tercet::impl
