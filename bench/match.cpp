#include "match.hpp"

#include <algorithm>
#include <limits>

namespace tercet::bench {
namespace {

constexpr int kLength = 128;

// Products of 16-bit differences, summed in 32 bits, are one vector instruction.
std::int32_t squared_distance(const std::int16_t* a, const std::int16_t* b) {
  std::int32_t sum = 0;
  for (int element = 0; element < kLength; ++element) {
    const auto difference = static_cast<std::int16_t>(a[element] - b[element]);
    sum += difference * difference;
  }
  return sum;
}

std::int64_t match_one(const std::int16_t* query, std::span<const std::int16_t> candidates) {
  std::int64_t nearest = -1;
  std::int64_t best = std::numeric_limits<std::int32_t>::max();
  std::int64_t second = best;
  for (std::int64_t at = 0; at < std::ssize(candidates) / kLength; ++at) {
    const std::int64_t distance = squared_distance(query, &candidates[at * kLength]);
    second = std::min(second, std::max(distance, best));
    if (distance < best) {
      best = distance;
      nearest = at;
    }
  }
  return 25 * best < 16 * second ? nearest : -1;
}

}  // namespace

std::vector<std::int64_t> match_descriptors(std::span<const std::uint8_t> queries,
                                            std::span<const std::uint8_t> candidates) {
  const std::vector<std::int16_t> wide_queries(queries.begin(), queries.end());
  const std::vector<std::int16_t> wide_candidates(candidates.begin(), candidates.end());
  std::vector<std::int64_t> matches(queries.size() / kLength);
#pragma omp parallel for
  for (std::size_t query = 0; query < matches.size(); ++query) {
    matches[query] = match_one(&wide_queries[query * kLength], wide_candidates);
  }
  return matches;
}

}  // namespace tercet::bench
