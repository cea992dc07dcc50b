#include "reference/pool.hpp"

#include <algorithm>

namespace tercet::test::reference {
namespace {

Index area(Size2 size) { return size.height * size.width; }

Shape with_plane(Shape shape, Size2 plane) {
  shape[shape.size() - 2] = plane.height;
  shape.back() = plane.width;
  return shape;
}

// Calls body(output, bin, the position of its plane in the input).
template <class Body>
void for_each_bin(const Shape& input_shape, const Bins& bins, const Body& body) {
  for (Index output = 0, count = product(bins.pooled(input_shape)); output < count; ++output) {
    body(output, bins.bins[output % area(bins.grid)], output / area(bins.grid) * area(bins.plane));
  }
}

}  // namespace

bool Bins::has_empty_bin() const {
  return std::ranges::any_of(bins, [](const Bin& bin) { return bin.pixels.empty(); });
}

Shape Bins::pooled(Shape input_shape) const { return with_plane(std::move(input_shape), grid); }

Bins sliding_bins(Size2 plane, const Window& window, bool counts_padding) {
  const auto& [size, stride, padding, dilation, ceil_mode] = window;
  Bins result{plane, count_windows(plane, window)};
  for (Index place = 0; place < area(result.grid); ++place) {
    Bins::Bin& bin = result.bins.emplace_back();
    for (Index tap = 0; tap < area(size); ++tap) {
      const Index y = place / result.grid.width * stride.height - padding.top +
                      tap / size.width * dilation.height;
      const Index x = place % result.grid.width * stride.width - padding.left +
                      tap % size.width * dilation.width;
      const bool is_real = y >= 0 && y < plane.height && x >= 0 && x < plane.width;
      const bool is_overhang =
          y >= plane.height + padding.bottom || x >= plane.width + padding.right;
      if (is_real) bin.pixels.push_back(y * plane.width + x);
      if (counts_padding ? !is_overhang : is_real) ++bin.divisor;
    }
  }
  return result;
}

Bins adaptive_bins(Size2 plane, Size2 grid) {
  Bins result{plane, grid};
  for (Index place = 0; place < area(grid); ++place) {
    Bins::Bin& bin = result.bins.emplace_back();
    const Index row = place / grid.width, column = place % grid.width;
    for (Index y = row * plane.height / grid.height; y * grid.height < (row + 1) * plane.height;
         ++y) {
      for (Index x = column * plane.width / grid.width; x * grid.width < (column + 1) * plane.width;
           ++x) {
        bin.pixels.push_back(y * plane.width + x);
      }
    }
  }
  return result;
}

Maxima maxima(const Tensor& x, const Bins& bins) {
  const std::vector<Number> values = x.numbers();
  Tensor indices(bins.pooled(x.shape()), int64);
  std::vector<Index> sources;
  for_each_bin(x.shape(), bins, [&](Index output, const Bins::Bin& bin, Index start) {
    Index winner = bin.pixels.front();
    for (const Index pixel : bin.pixels) {
      if (beats(values[start + pixel], values[start + winner])) winner = pixel;
    }
    indices.set(output, winner);
    sources.push_back(start + winner);
  });
  return {x.gather(indices.shape(), sources), indices};
}

Tensor means(const Tensor& x, const Bins& bins) {
  const std::vector<double> values = x.doubles();
  std::vector<double> result;
  for_each_bin(x.shape(), bins, [&](Index, const Bins::Bin& bin, Index start) {
    double sum = 0;
    for (const Index pixel : bin.pixels) sum += values[start + pixel];
    result.push_back(sum / bin.divisor);
  });
  return Tensor::from_doubles(bins.pooled(x.shape()), result);
}

Tensor means_backward(const Tensor& grad, const Shape& input_shape, const Bins& bins) {
  const std::vector<double> grads = grad.doubles();
  std::vector<double> result(product(input_shape));
  for_each_bin(input_shape, bins, [&](Index output, const Bins::Bin& bin, Index start) {
    for (const Index pixel : bin.pixels) result[start + pixel] += grads[output] / bin.divisor;
  });
  return Tensor::from_doubles(input_shape, result);
}

Tensor maxima_backward(const Tensor& grad, const Tensor& indices, const Shape& input_shape,
                       const Bins& bins) {
  const std::vector<double> grads = grad.doubles();
  std::vector<double> result(product(input_shape));
  for_each_bin(input_shape, bins, [&](Index output, const Bins::Bin& bin, Index start) {
    const auto index = static_cast<Index>(indices[output]);
    if (std::ranges::binary_search(bin.pixels, index)) result[start + index] += grads[output];
  });
  return Tensor::from_doubles(input_shape, result);
}

Tensor max_unpool(const Tensor& values, const Tensor& indices, Size2 plane) {
  const Shape shape = with_plane(values.shape(), plane);
  const Index count = values.extent(-2) * values.extent(-1);
  std::vector<Index> sources(product(shape), -1);
  for (Index at = 0; at < values.size(); ++at) {
    const auto index = static_cast<Index>(indices[at]);
    if (index >= 0 && index < area(plane)) sources[at / count * area(plane) + index] = at;
  }
  return values.gather(shape, sources);
}

}  // namespace tercet::test::reference
