// Means, adaptive maxima and the gradients of pooling, from a list of each window's pixels.
#pragma once

#include <vector>

#include "reference/window.hpp"

namespace tercet::test::reference {

// The windows of one plane, in row-major order.
struct Bins {
  struct Bin {
    std::vector<Index> pixels;  // The real ones, as h * W + w.
    Index divisor = 0;
  };

  Size2 plane, grid;
  std::vector<Bin> bins = {};

  bool has_empty_bin() const;
  Shape pooled(Shape input_shape) const;
};

Bins sliding_bins(Size2 plane, const Window& window, bool counts_padding = true);
Bins adaptive_bins(Size2 plane, Size2 grid);

Maxima maxima(const Tensor& x, const Bins& bins);

// These give float64.
Tensor means(const Tensor& x, const Bins& bins);
Tensor means_backward(const Tensor& grad, const Shape& input_shape, const Bins& bins);
Tensor maxima_backward(const Tensor& grad, const Tensor& indices, const Shape& input_shape,
                       const Bins& bins);

Tensor max_unpool(const Tensor& values, const Tensor& indices, Size2 plane);

}  // namespace tercet::test::reference
