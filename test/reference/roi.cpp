#include "reference/roi.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace tercet::test::reference {
namespace {

struct Range {
  Index begin, end;
};

// The definition asks for float32 here: it decides which pixels the edge of a bin takes in.
Range bin_range(double start, double end, Index bin, Index bins, Index length) {
  const float step = static_cast<float>(std::max(end - start + 1, 1.0)) / static_cast<float>(bins);
  const auto clip = [&](float offset) {
    return static_cast<Index>(std::clamp(start + offset, 0.0, static_cast<double>(length)));
  };
  return {clip(std::floor(static_cast<float>(bin) * step)),
          clip(std::ceil(static_cast<float>(bin + 1) * step))};
}

// In the plane's own numbering; -1 if the bin is empty.
Index find_maximum(std::span<const Number> plane, Index width, Range rows, Range columns) {
  Index winner = -1;
  for (Index row = rows.begin; row < rows.end; ++row) {
    for (Index at = row * width + columns.begin; at < row * width + columns.end; ++at) {
      if (winner < 0 || beats(plane[at], plane[winner])) winner = at;
    }
  }
  return winner;
}

}  // namespace

Maxima roi_pool(const Tensor& x, const Tensor& rois, Size2 output_size, double spatial_scale) {
  const Index channels = x.extent(1);
  const Index height = x.extent(2);
  const Index width = x.extent(3);
  const Index bins = output_size.height * output_size.width;
  const Shape shape{rois.extent(0), channels, output_size.height, output_size.width};
  const std::vector<Number> values = x.numbers();
  const std::vector<double> boxes = rois.doubles();
  const auto corner = [&](double given) -> double {
    if (rois.dtype() == float64) return std::round(given * spatial_scale);
    return std::round(static_cast<float>(given) * static_cast<float>(spatial_scale));
  };

  std::vector<Index> sources(product(shape), -1);
  Tensor indices = Tensor::filled(shape, int64, -1);
  for (Index roi = 0; roi < rois.extent(0); ++roi) {
    const std::span box = std::span(boxes).subspan(5 * roi, 5);
    if (!std::ranges::all_of(box, [](double value) { return std::isfinite(value); })) continue;
    if (box[0] < 0 || box[0] >= static_cast<double>(x.extent(0))) continue;
    for (Index bin = 0; bin < bins; ++bin) {
      const Range rows = bin_range(corner(box[2]), corner(box[4]), bin / output_size.width,
                                   output_size.height, height);
      const Range columns = bin_range(corner(box[1]), corner(box[3]), bin % output_size.width,
                                      output_size.width, width);
      for (Index channel = 0; channel < channels; ++channel) {
        const Index plane = (static_cast<Index>(box[0]) * channels + channel) * height * width;
        const Index winner = find_maximum(std::span(values).subspan(plane), width, rows, columns);
        if (winner < 0) continue;
        const Index output = (roi * channels + channel) * bins + bin;
        sources[output] = plane + winner;
        indices.set(output, winner);
      }
    }
  }
  return {x.gather(shape, sources), indices};
}

}  // namespace tercet::test::reference
