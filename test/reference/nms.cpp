#include "reference/nms.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace tercet::test::reference {
namespace {

double intersection_over_union(const double* a, const double* b) {
  const double width = std::min(a[2], b[2]) - std::max(a[0], b[0]);
  const double height = std::min(a[3], b[3]) - std::max(a[1], b[1]);
  if (width <= 0 || height <= 0) return 0;
  const double areas = (a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]);
  return width * height / (areas - width * height);
}

}  // namespace

Tensor nms(const Tensor& boxes, const Tensor& scores, double iou_threshold, const Tensor& classes) {
  const std::vector<double> corners = boxes.doubles();
  const std::vector<Number> ranks = scores.numbers(), labels = classes.numbers();
  std::vector<Index> order(ranks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(
      order, [&](Index a, Index b) { return ranks[a] != ranks[b] ? ranks[a] > ranks[b] : a < b; });

  std::vector<Index> kept;
  for (const Index box : order) {
    const auto suppresses = [&](Index rival) {
      return labels[rival] == labels[box] &&
             intersection_over_union(&corners[4 * rival], &corners[4 * box]) > iou_threshold;
    };
    if (std::ranges::none_of(kept, suppresses)) kept.push_back(box);
  }
  return {{std::ssize(kept)}, int64, {kept.begin(), kept.end()}};
}

}  // namespace tercet::test::reference
