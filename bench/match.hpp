// Exact brute-force matching of SIFT descriptors on the host.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace tercet::bench {

// For each descriptor of `queries`, the nearest in `candidates`, or -1 unless it is nearer than 0.8
// of the distance to the next.
std::vector<std::int64_t> match_descriptors(std::span<const std::uint8_t> queries,
                                            std::span<const std::uint8_t> candidates);

}  // namespace tercet::bench
