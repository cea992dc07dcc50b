#include "reference/match.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace tercet::test::reference {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// From one row of `from` to each row of `to`, with infinity for NaN.
std::vector<double> distances(const std::vector<double>& from, Index row,
                              const std::vector<double>& to, Index length) {
  std::vector<double> result(to.size() / length);
  for (Index other = 0; other < std::ssize(result); ++other) {
    double sum = 0;
    for (Index at = 0; at < length; ++at) {
      const double difference = from[row * length + at] - to[other * length + at];
      sum += difference * difference;
    }
    result[other] = std::isnan(sum) ? kInfinity : std::sqrt(sum);
  }
  return result;
}

Index first_least(const std::vector<double>& values) {
  return std::ranges::min_element(values) - values.begin();
}

}  // namespace

Matches match(const Tensor& a, const Tensor& b, std::optional<double> ratio, bool cross_check) {
  const std::vector<double> queries = a.doubles(), candidates = b.doubles();
  const Index length = a.extent(1);
  std::vector<Number> pairs;
  std::vector<double> kept;
  for (Index query = 0; query < a.extent(0) && !candidates.empty(); ++query) {
    std::vector<double> row = distances(queries, query, candidates, length);
    const Index nearest = first_least(row);
    const double best = row[nearest];
    row[nearest] = kInfinity;
    const double limit = ratio ? *ratio * std::ranges::min(row) : kInfinity;
    if (best >= limit) continue;
    if (cross_check && first_least(distances(candidates, nearest, queries, length)) != query) {
      continue;
    }
    pairs.push_back(query);
    pairs.push_back(nearest);
    kept.push_back(best);
  }
  const Index count = std::ssize(kept);
  return {Tensor({count, 2}, int64, pairs), Tensor::from_doubles({count}, kept)};
}

}  // namespace tercet::test::reference
