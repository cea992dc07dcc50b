// Sliding windows and max pooling, straight from their definitions.
#pragma once

#include <optional>

#include "support/tensor.hpp"

namespace tercet::test::reference {

struct Window {
  Size2 size = 1;
  Size2 stride = 1;
  Padding padding = 0;
  Size2 dilation = 1;
  bool ceil_mode = false;
};

// Zero along an axis where the window does not fit.
Size2 count_windows(Size2 image, const Window& window);

Tensor unwrap(const Tensor& x, const Window& window);
Tensor unfold(const Tensor& x, const Window& window);

struct Maxima {
  Tensor values;
  Tensor indices;  // int64
};

// Nothing if some window holds only padding.
std::optional<Maxima> max_pool(const Tensor& x, const Window& window);

// Whether a later element takes the place of the maximum so far.
bool beats(Number candidate, Number best);

}  // namespace tercet::test::reference
