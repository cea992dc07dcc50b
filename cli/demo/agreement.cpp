#include "demo/agreement.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "point.hpp"
#include "text.hpp"

namespace tercet::cli {
namespace {

constexpr float kTolerance = 0.05F;  // In pixels.

// How many points have a partner of their own in the reference. Order cannot tell which, since
// rounding may swap two features of nearly the same strength.
std::size_t count_partners(const std::vector<Point>& points, std::vector<Point> reference) {
  std::ranges::sort(reference, {}, &Point::x);
  std::vector<bool> is_taken(reference.size());
  std::size_t count = 0;
  for (const Point point : points) {
    const auto first = std::ranges::lower_bound(reference, point.x - kTolerance, {}, &Point::x);
    for (std::size_t other = first - reference.begin();
         other < reference.size() && reference[other].x <= point.x + kTolerance; ++other) {
      if (!is_taken[other] && length(reference[other] - point) <= kTolerance) {
        is_taken[other] = true;
        ++count;
        break;
      }
    }
  }
  return count;
}

}  // namespace

std::string summary(const Array& result) {
  return fmt::format("{} {}", fmt::join(result.shape(), "x"), dtype_name(result.dtype()));
}

std::string summary(const Features& result) { return counted(result.size(), "feature"); }

std::string agreement(const Array& result, const Array& reference) {
  const auto values = result.to_vector<std::uint8_t>();
  const auto expected = reference.to_vector<std::uint8_t>();
  std::size_t differing = 0;
  int largest = 0;
  for (std::size_t position = 0; position < values.size(); ++position) {
    const int difference = std::abs(values[position] - expected[position]);
    if (difference > 0) ++differing;
    largest = std::max(largest, difference);
  }
  if (differing == 0) return "identical";
  return fmt::format("{} of {} values differ, by up to {}", differing, values.size(), largest);
}

std::string agreement(const Features& result, const Features& reference) {
  const std::size_t agreeing = count_partners(points_of(result.xy), points_of(reference.xy));
  return fmt::format("{} of {} agree within {} px", agreeing,
                     std::max(result.size(), reference.size()), kTolerance);
}

}  // namespace tercet::cli
