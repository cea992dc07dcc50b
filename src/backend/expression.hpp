#pragma once

#include <algorithm>
#include <span>

#include "backend/bytecode.hpp"
#include "backend/launch.hpp"

namespace tercet::impl {

// These bounds keep a kernel's arguments within the 1024 bytes that every OpenCL device allows.
inline constexpr int kMaxConstants = 16;
inline constexpr int kMaxOutputs = 16;

constexpr int max_inputs(int rank) {
  const int spare_words = 1024 / 8 - 3 - 2 * kMaxConstants - kMaxOutputs - 2 * rank;
  return std::min(16, spare_words / (rank + 2));
}

struct Evaluation {
  const Bytecode& code;
  Dims shape;  // Axes are merged where all inputs allow it, and there is at least one.
  std::span<const View> inputs;  // Of that shape, with any strides.
  std::span<const ElementBytes> constants;
  std::span<const View> outputs;  // Each starts its buffer.
};

struct ExpressionKernels : Interface {
  virtual ~ExpressionKernels() = default;

  virtual void evaluate(Launch& launch, const Evaluation& work) const = 0;

  // The simplest expression, which needs no compiler. The target starts its buffer.
  virtual void fill(Launch& launch, const View& target, ElementBytes value) const = 0;
};

}  // namespace tercet::impl
