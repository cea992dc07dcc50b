#include "reference/roi_align.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace tercet::test::reference {
namespace {

struct Share {
  Index pixel;
  double weight;
};

// Two for each of a bin's samples along one axis, unless that is outside the image.
std::vector<Share> shares_of(double first, double last, Index bin, Index bins, Index length,
                             const RoiAlignOptions& options) {
  const double start = first * options.spatial_scale - (options.aligned ? 0.5 : 0);
  const double extent = (last - first) * options.spatial_scale;
  const double size = (options.aligned ? extent : std::max(extent, 1.0)) / bins;
  const auto count =
      options.sampling_ratio > 0 ? options.sampling_ratio : static_cast<Index>(std::ceil(size));
  std::vector<Share> shares;
  for (Index sample = 0; sample < count; ++sample) {
    const double position = start + size * (bin + (sample + 0.5) / count);
    if (position < -1 || position > length) continue;
    const double inside = std::clamp(position, 0.0, length - 1.0);
    const auto below = static_cast<Index>(inside);
    shares.push_back({below, (below + 1 - inside) / count});
    if (inside > below) shares.push_back({below + 1, (inside - below) / count});
  }
  return shares;
}

// Calls visit(output, input, weight) for each term of the op, which is linear.
template <class Visit>
void for_each_term(const Tensor& rois, const Shape& input, Size2 size,
                   const RoiAlignOptions& options, const Visit& visit) {
  const std::vector<double> boxes = rois.doubles();
  const Index channels = input[1], bins = size.height * size.width;
  for (Index at = 0; at < rois.extent(0) * bins; ++at) {
    const Index roi = at / bins, bin = at % bins;
    const std::span box = std::span(boxes).subspan(5 * roi, 5);
    if (!std::ranges::all_of(box, [](double value) { return std::isfinite(value); })) continue;
    if (box[0] < 0 || box[0] >= input[0]) continue;
    const auto columns = shares_of(box[1], box[3], bin % size.width, size.width, input[3], options);
    for (const Share row :
         shares_of(box[2], box[4], bin / size.width, size.height, input[2], options)) {
      for (const Share column : columns) {
        for (Index channel = 0; channel < channels; ++channel) {
          const Index plane = static_cast<Index>(box[0]) * channels + channel;
          visit((roi * channels + channel) * bins + bin,
                (plane * input[2] + row.pixel) * input[3] + column.pixel,
                row.weight * column.weight);
        }
      }
    }
  }
}

}  // namespace

Tensor roi_align(const Tensor& x, const Tensor& rois, const RoiAlignOptions& options) {
  const Size2 size = options.output_size;
  const Shape shape{rois.extent(0), x.extent(1), size.height, size.width};
  const std::vector<double> pixels = x.doubles();
  std::vector<double> sums(product(shape));
  for_each_term(rois, x.shape(), size, options, [&](Index output, Index input, double weight) {
    sums[output] += weight * pixels[input];
  });
  return Tensor::from_doubles(shape, sums);
}

Tensor roi_align_backward(const Tensor& grad, const Tensor& rois, const Shape& input_shape,
                          const RoiAlignOptions& options) {
  const std::vector<double> incoming = grad.doubles();
  std::vector<double> sums(product(input_shape));
  for_each_term(
      rois, input_shape, {grad.extent(2), grad.extent(3)}, options,
      [&](Index output, Index input, double weight) { sums[input] += weight * incoming[output]; });
  return Tensor::from_doubles(input_shape, sums);
}

Tensor roi_pool_backward(const Tensor& grad, const Tensor& rois, const Tensor& argmax,
                         const Shape& input_shape) {
  const Index channels = input_shape[1], bins = grad.extent(2) * grad.extent(3);
  const std::vector<double> incoming = grad.doubles(), winners = argmax.doubles();
  std::vector<double> sums(product(input_shape));
  for (Index at = 0; at < std::ssize(winners); ++at) {
    if (winners[at] < 0) continue;
    const auto image = static_cast<Index>(rois[5 * (at / bins / channels)]);
    const Index plane = image * channels + at / bins % channels;
    sums[plane * input_shape[2] * input_shape[3] + static_cast<Index>(winners[at])] += incoming[at];
  }
  return Tensor::from_doubles(input_shape, sums);
}

}  // namespace tercet::test::reference
