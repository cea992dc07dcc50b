#include "reference/resize.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace tercet::test::reference {
namespace {

double filter(double distance, const ResizeOptions& options) {
  const double x = std::abs(distance), a = options.antialias ? -0.5 : -0.75;
  if (options.mode == Interpolation::bilinear) return std::max(1 - x, 0.0);
  if (x < 1) return (a + 2) * x * x * x - (a + 3) * x * x + 1;
  return x < 2 ? a * x * x * x - 5 * a * x * x + 8 * a * x - 4 * a : 0;
}

// A length in output pixels, as one in input pixels.
double scaled(double length, const AxisMatrix& matrix, bool align_corners) {
  const Index less = align_corners ? 1 : 0;
  if (matrix.to_length == less) return 0;
  return length * double(matrix.from_length - less) / double(matrix.to_length - less);
}

void add_interpolated(AxisMatrix& matrix, Index to, const ResizeOptions& options) {
  const double position = options.align_corners ? scaled(double(to), matrix, true)
                                                : scaled(double(to) + 0.5, matrix, false) - 0.5;
  const auto below = static_cast<Index>(std::floor(position));
  std::map<Index, double> weights;
  for (Index from = below - 1; from <= below + 2; ++from) {
    weights[std::clamp<Index>(from, 0, matrix.from_length - 1)] +=
        filter(double(from) - position, options);
  }
  for (const auto& [from, weight] : weights) matrix.entries.push_back({to, from, weight});
}

void add_antialiased(AxisMatrix& matrix, Index to, const ResizeOptions& options) {
  const double centre = scaled(double(to) + 0.5, matrix, options.align_corners);
  const double width = std::max(scaled(1, matrix, options.align_corners), 1.0);
  const Index end = std::min(Index(centre + 2 * width) + 1, matrix.from_length);
  const std::size_t first = matrix.entries.size();
  Number total = 0;
  for (Index from = std::max<Index>(Index(centre - 2 * width), 0); from < end; ++from) {
    matrix.entries.push_back({to, from, filter((double(from) + 0.5 - centre) / width, options)});
    total += matrix.entries.back().weight;
  }
  for (auto& entry : std::span(matrix.entries).subspan(first)) entry.weight /= double(total);
}

// [outer, from_length, inner] to [outer, to_length, inner].
std::vector<Number> multiply(const std::vector<Number>& x, const AxisMatrix& matrix, Index inner) {
  const Index outer = std::ssize(x) / inner / matrix.from_length;
  std::vector<Number> result(outer * matrix.to_length * inner);
  for (Index block = 0; block < outer; ++block) {
    for (const auto& [to, from, weight] : matrix.entries) {
      for (Index at = 0; at < inner; ++at) {
        result[(block * matrix.to_length + to) * inner + at] +=
            weight * x[(block * matrix.from_length + from) * inner + at];
      }
    }
  }
  return result;
}

}  // namespace

AxisMatrix AxisMatrix::transposed() const {
  AxisMatrix result{from_length, to_length, entries};
  for (Entry& entry : result.entries) std::swap(entry.to, entry.from);
  return result;
}

AxisMatrix AxisMatrix::pattern() const {
  AxisMatrix result = *this;
  for (Entry& entry : result.entries) entry.weight = 1;
  return result;
}

double AxisMatrix::gain() const {
  std::vector<double> sums(to_length);
  for (const Entry& entry : entries) sums[entry.to] += std::abs(entry.weight);
  return std::ranges::max(sums);
}

AxisMatrix interpolation_matrix(Index input, Index output, const ResizeOptions& options) {
  AxisMatrix matrix{output, input, {}};
  for (Index to = 0; to < output; ++to) {
    if (options.mode == Interpolation::nearest) {
      matrix.entries.push_back({to, (2 * to + 1) * input / (2 * output), 1});
    } else if (options.antialias) {
      add_antialiased(matrix, to, options);
    } else {
      add_interpolated(matrix, to, options);
    }
  }
  // What is left of a 0 after rounding must not carry an infinity.
  std::erase_if(matrix.entries, [](const auto& entry) { return std::abs(entry.weight) < 1e-15; });
  return matrix;
}

AxisMatrix averaging_matrix(Index input, Index output) {
  AxisMatrix matrix{output, input, {}};
  for (Index to = 0; to < output; ++to) {
    const Index begin = to * input / output, end = ((to + 1) * input + output - 1) / output;
    for (Index from = begin; from < end; ++from) {
      matrix.entries.push_back({to, from, 1 / double(end - begin)});
    }
  }
  return matrix;
}

Tensor apply_matrices(const Tensor& x, const AxisMatrix& down, const AxisMatrix& across) {
  Shape shape = x.shape();
  shape.end()[-2] = down.to_length;
  shape.back() = across.to_length;
  return {shape, float64, multiply(multiply(x.numbers(), across, 1), down, across.to_length)};
}

}  // namespace tercet::test::reference
