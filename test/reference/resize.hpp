// Resizing as one sparse matrix for each axis, from PyTorch's definitions.
#pragma once

#include <vector>

#include "support/tensor.hpp"
#include "tercet/resize.hpp"

namespace tercet::test::reference {

struct AxisMatrix {
  struct Entry {
    Index to, from;
    double weight;
  };

  AxisMatrix transposed() const;

  // With 1 for each weight.
  AxisMatrix pattern() const;

  // The greatest sum of magnitudes in a row.
  double gain() const;

  Index to_length, from_length;
  std::vector<Entry> entries;  // None weighs 0.
};

AxisMatrix interpolation_matrix(Index input, Index output, const ResizeOptions& options);
AxisMatrix averaging_matrix(Index input, Index output);

// The result is float64.
Tensor apply_matrices(const Tensor& x, const AxisMatrix& down, const AxisMatrix& across);

}  // namespace tercet::test::reference
