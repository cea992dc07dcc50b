// How to put vectors together from scattered elements. A step loads neighbouring elements of the
// source, and moves those that are wanted to their lanes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "backend/cpu/aligned_vector.hpp"

namespace tercet::impl::cpu {

// What one lane is to get: `count` elements, one step each, from this place on.
struct Wanted {
  std::int64_t place;
  int count;
};

struct LaneSteps {
  int size() const { return static_cast<int>(loads.size()); }

  // Appends the steps of a vector, and uses up its lanes. A lane's elements are `pitch` apart,
  // which is positive. No load starts after `last_load`.
  void add_vector(std::span<Wanted> lanes, std::int64_t pitch, std::int64_t last_load);

  int lane_bytes;                        // 1, 4 or 8.
  int reach;                             // The elements of a load.
  std::vector<std::int64_t> loads = {};  // For each step. One is repeated while it serves.
  // For each step a vector of indices into its load. Lanes that it leaves alone have negative ones.
  AlignedVector<std::uint8_t> tables = {};
};

}  // namespace tercet::impl::cpu
