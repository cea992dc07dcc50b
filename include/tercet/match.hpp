// Exact nearest-neighbour matching of descriptors.
#pragma once

#include <cstdint>
#include <optional>

#include "tercet/array.hpp"
#include "tercet/c/match.h"

namespace tercet {

struct MatchOptions {
  std::optional<double> ratio = 0.8;  ///< The nearest must be nearer than this times the next.
  bool cross_check = false;           ///< Each of a pair must be the other's nearest.
};

struct Matches {
  Array pairs;     ///< [M, 2] int64: a row of each input, ordered by the first.
  Array distance;  ///< [M] float32, Euclidean.

  std::int64_t size() const { return distance.size(); }
};

/// Pairs each row of descriptors_a, [A, D], with the nearest row of descriptors_b, [B, D], or with
/// the first of several. Both are uint8, or both float32.
inline Matches match(const Array& descriptors_a, const Array& descriptors_b,
                     const MatchOptions& options = {}) {
  tercet_match_options raw = detail::defaults(tercet_match_options_init);
  raw.ratio = options.ratio.value_or(raw.ratio);
  raw.has_ratio = options.ratio.has_value();
  raw.cross_check = options.cross_check;
  return detail::make_arrays<Matches>(tercet_match, descriptors_a.handle(), descriptors_b.handle(),
                                      &raw);
}

}  // namespace tercet
