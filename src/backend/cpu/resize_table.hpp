// The taps of a resize along one axis, worked out once for all rows and planes.
#pragma once

#include <cstdint>
#include <vector>

#include "backend/portable/resize.h"

namespace tercet::impl::cpu {

// Tables cover a panel of the target at a time, so that a long, thin image needs no long ones.
inline constexpr int kMostTableWeights = 1 << 17;

// Calls body(range) for ranges of `size` that cover 0..count-1.
template <class Body>
void for_each_panel(int count, std::int64_t size, const Body& body) {
  for (std::int64_t begin = 0; begin < count; begin += size) {
    body(Range{static_cast<int>(begin),
               static_cast<int>(count - begin < size ? count : begin + size)});
  }
}

// Positions count from the start of the panel.
template <class Real>
struct ResizeTable {
  ResizeTable(const ResizeAxis& axis, Range panel);

  int size() const { return static_cast<int>(firsts.size()); }
  const Real* weights_of(std::int64_t position) const { return &weights[position * taps]; }

  int taps;
  std::vector<int> firsts;
  std::vector<Real> weights;
};

// A panel of the chunks into which long bands are cut, numbered through all positions.
template <class Real>
struct ChunkTable {
  struct Chunk {
    int first, taps;
    Real divisor;
  };

  ChunkTable(const ResizeAxis& axis, int chunk_taps, Range panel);

  const Real* weights_of(std::int64_t chunk) const { return &weights[chunk * pitch]; }

  std::vector<Chunk> chunks;
  int pitch;  // 0 for a mean, whose weights are all 1.
  std::vector<Real> weights;
};

extern template struct ResizeTable<float>;
extern template struct ResizeTable<double>;
extern template struct ChunkTable<float>;
extern template struct ChunkTable<double>;

}  // namespace tercet::impl::cpu
