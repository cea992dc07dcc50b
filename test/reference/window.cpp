#include "reference/window.hpp"

#include <cmath>
#include <vector>

namespace tercet::test::reference {
namespace {

Index count_along(Index length, Index size, Index stride, Index dilation, Index before, Index after,
                  bool ceil_mode) {
  const Index room = length + before + after - (dilation * (size - 1) + 1);
  if (room < 0) return 0;
  if (!ceil_mode) return room / stride + 1;
  const Index last = (room + stride - 1) / stride;
  return last * stride >= length + before ? last : last + 1;
}

// For each plane, window and tap: the position in x, or -1 outside the image.
struct Taps {
  Taps(const Tensor& x, const Window& window)
      : leading(x.shape().begin(), x.shape().end() - 2),
        grid(count_windows({x.extent(-2), x.extent(-1)}, window)),
        windows(grid.height * grid.width),
        area(window.size.height * window.size.width) {
    const Index height = x.extent(-2);
    const Index width = x.extent(-1);
    for (Index plane = 0; plane < product(leading); ++plane) {
      for (Index place = 0; place < windows; ++place) {
        const Index top = place / grid.width * window.stride.height - window.padding.top;
        const Index left = place % grid.width * window.stride.width - window.padding.left;
        for (Index down = 0; down < window.size.height; ++down) {
          for (Index across = 0; across < window.size.width; ++across) {
            const Index row = top + down * window.dilation.height;
            const Index column = left + across * window.dilation.width;
            const bool is_real = row >= 0 && row < height && column >= 0 && column < width;
            sources.push_back(is_real ? (plane * height + row) * width + column : -1);
          }
        }
      }
    }
  }

  Shape shape_with(Index rows, Index columns) const {
    Shape shape = leading;
    shape.push_back(rows);
    shape.push_back(columns);
    return shape;
  }

  Shape leading;
  Size2 grid;
  Index windows;
  Index area;
  std::vector<Index> sources;
};

}  // namespace

Size2 count_windows(Size2 image, const Window& window) {
  const auto& [size, stride, padding, dilation, ceil_mode] = window;
  return {count_along(image.height, size.height, stride.height, dilation.height, padding.top,
                      padding.bottom, ceil_mode),
          count_along(image.width, size.width, stride.width, dilation.width, padding.left,
                      padding.right, ceil_mode)};
}

Tensor unwrap(const Tensor& x, const Window& window) {
  const Taps taps(x, window);
  return x.gather(taps.shape_with(taps.windows, taps.area), taps.sources);
}

Tensor unfold(const Tensor& x, const Window& window) {
  const Taps taps(x, window);
  std::vector<Index> sources;
  for (Index plane = 0; plane < product(taps.leading); ++plane) {
    for (Index tap = 0; tap < taps.area; ++tap) {
      for (Index place = 0; place < taps.windows; ++place) {
        sources.push_back(taps.sources[(plane * taps.windows + place) * taps.area + tap]);
      }
    }
  }
  Shape shape = taps.leading;
  shape.back() *= taps.area;
  shape.push_back(taps.windows);
  return x.gather(shape, sources);
}

bool beats(Number candidate, Number best) {
  return !std::isnan(best) && (std::isnan(candidate) || candidate > best);
}

std::optional<Maxima> max_pool(const Tensor& x, const Window& window) {
  const Taps taps(x, window);
  const std::vector<Number> values = x.numbers();
  const Shape shape = taps.shape_with(taps.grid.height, taps.grid.width);
  std::vector<Index> winners(product(shape), -1);
  Tensor indices(shape, int64);
  for (Index output = 0; output < std::ssize(winners); ++output) {
    Index& winner = winners[output];
    for (const Index source : std::span(taps.sources).subspan(output * taps.area, taps.area)) {
      if (source >= 0 && (winner < 0 || beats(values[source], values[winner]))) winner = source;
    }
    if (winner < 0) return std::nullopt;
    indices.set(output, winner % (x.extent(-2) * x.extent(-1)));
  }
  return Maxima{x.gather(shape, winners), indices};
}

}  // namespace tercet::test::reference
