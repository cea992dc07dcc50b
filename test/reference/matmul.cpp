#include "reference/matmul.hpp"

#include <algorithm>
#include <complex>
#include <cstdint>
#include <map>
#include <vector>

namespace tercet::test::reference {
namespace {

// What one letter of a formula stands for.
struct Letter {
  Index extent = 1;
  Index a_stride = 0, b_stride = 0;
};

struct Pair {
  Index a, b;
};

// Where every combination of these letters' values leads, in row-major order.
std::vector<Pair> combinations(const std::vector<Letter>& letters) {
  std::vector<Pair> pairs{{0, 0}};
  for (const Letter& letter : letters) {
    std::vector<Pair> longer;
    for (const Pair& pair : pairs) {
      for (Index at = 0; at < letter.extent; ++at) {
        longer.push_back({pair.a + at * letter.a_stride, pair.b + at * letter.b_stride});
      }
    }
    pairs = std::move(longer);
  }
  return pairs;
}

template <class T>
std::vector<T> values_of(const Tensor& tensor, DType dtype) {
  const Tensor wide = tensor.as(dtype);
  std::vector<T> values(wide.size());
  std::ranges::copy(wide.bytes(), std::as_writable_bytes(std::span(values)).begin());
  return values;
}

template <class T>
Tensor sum_products(const Tensor& a, const Tensor& b, const std::vector<Letter>& kept,
                    const std::vector<Letter>& summed) {
  const std::vector<T> x = values_of<T>(a, dtype_of<T>), y = values_of<T>(b, dtype_of<T>);
  const std::vector<Pair> terms = combinations(summed);
  std::vector<T> sums;
  for (const Pair& start : combinations(kept)) {
    T sum = 0;
    for (const Pair& term : terms) sum += x[start.a + term.a] * y[start.b + term.b];
    sums.push_back(sum);
  }
  Shape shape;
  for (const Letter& letter : kept) shape.push_back(letter.extent);
  Tensor result(shape, dtype_of<T>);
  std::ranges::copy(std::as_bytes(std::span(sums)), result.bytes().begin());
  return result;
}

}  // namespace

Tensor einsum(const std::string& formula, const Tensor& a, const Tensor& b) {
  const std::size_t comma = formula.find(','), arrow = formula.find("->");
  std::map<char, Letter> letters;
  const auto read = [&](const std::string& names, const Shape& shape, Index Letter::* member) {
    Index stride = 1;
    for (std::size_t axis = names.size(); axis-- > 0; stride *= shape[axis]) {
      Letter& letter = letters[names[axis]];
      if (shape.at(axis) == 1) continue;
      letter.extent = shape[axis];
      letter.*member = stride;
    }
  };
  read(formula.substr(0, comma), a.shape(), &Letter::a_stride);
  read(formula.substr(comma + 1, arrow - comma - 1), b.shape(), &Letter::b_stride);

  std::vector<Letter> kept, summed;
  for (const char name : formula.substr(arrow + 2)) kept.push_back(letters.extract(name).mapped());
  for (const auto& [name, letter] : letters) summed.push_back(letter);
  if (is_integer(a.dtype())) return sum_products<std::uint64_t>(a, b, kept, summed).as(a.dtype());
  if (is_complex(a.dtype())) return sum_products<std::complex<double>>(a, b, kept, summed);
  return sum_products<double>(a, b, kept, summed);
}

Tensor matmul(const Tensor& a, const Tensor& b) {
  const auto batch = [](std::size_t rank) {
    return std::string("ABCDEF").substr(8 - std::max<std::size_t>(rank, 2));
  };
  const std::size_t a_rank = a.shape().size(), b_rank = b.shape().size();
  const std::string row = a_rank > 1 ? "i" : "", column = b_rank > 1 ? "j" : "";
  return einsum(batch(a_rank) + row + "k," + batch(b_rank) + "k" + column + "->" +
                    batch(std::max(a_rank, b_rank)) + row + column,
                a, b);
}

Tensor conjugate(const Tensor& x) {
  Tensor result = x;
  for (Index at = 0; at < x.size(); ++at) result.set(at, x[at], -x.imaginary(at));
  return result;
}

Tensor conv2d(const Tensor& x, const Tensor& weight, const std::optional<Tensor>& bias,
              const Window& window, Index groups) {
  const Index height = x.extent(2), width = x.extent(3);
  const Index filters = weight.extent(0), channels = weight.extent(1);
  const Size2 count = count_windows({height, width}, window);
  const std::vector<double> pixels = x.doubles(), weights = weight.doubles();
  const auto window_sum = [&](Index image, Index filter, Index row, Index column) {
    const Index first = image * x.extent(1) + filter / (filters / groups) * channels;
    Index tap = filter * channels * window.size.height * window.size.width;
    double sum = 0;
    for (Index plane = first; plane < first + channels; ++plane) {
      for (Index i = 0; i < window.size.height; ++i) {
        const Index down = row * window.stride.height + i * window.dilation.height;
        for (Index j = 0; j < window.size.width; ++j) {
          const Index across = column * window.stride.width + j * window.dilation.width;
          const Index y = down - window.padding.top, at = across - window.padding.left;
          const bool is_real = y >= 0 && y < height && at >= 0 && at < width;
          sum += weights[tap++] * (is_real ? pixels[(plane * height + y) * width + at] : 0);
        }
      }
    }
    return sum;
  };

  std::vector<double> sums;
  for (Index plane = 0; plane < x.extent(0) * filters; ++plane) {
    const double offset = bias ? static_cast<double>((*bias)[plane % filters]) : 0;
    for (Index at = 0; at < count.height * count.width; ++at) {
      sums.push_back(offset + window_sum(plane / filters, plane % filters, at / count.width,
                                         at % count.width));
    }
  }
  return Tensor::from_doubles({x.extent(0), filters, count.height, count.width}, sums);
}

}  // namespace tercet::test::reference
