// The taps of a resize along one axis, worked out once for all rows and planes.
#pragma once

#include <cstdint>
#include <vector>

#include "backend/cpu/aligned_vector.hpp"
#include "backend/portable/resize.h"

namespace tercet::impl::cpu {

template <class Real>
struct ResizeTable {
  // The weights lie in blocks of `lanes` positions, as [block, tap, lane]. The last block is filled
  // up with positions that start where the last does, and weigh nothing.
  ResizeTable(const ResizeAxis& axis, int lanes);

  const Real* weights_of(int first_in_block) const {
    return weights.data() + std::int64_t{first_in_block} * taps;
  }

  int taps;
  std::vector<int> firsts;
  AlignedVector<Real> weights;
};

extern template struct ResizeTable<float>;
extern template struct ResizeTable<double>;

}  // namespace tercet::impl::cpu
