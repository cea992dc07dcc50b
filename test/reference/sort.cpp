#include "reference/sort.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tercet::test::reference {
namespace {

bool is_less(Number a, Number b) { return std::isnan(b) ? !std::isnan(a) : a < b; }
bool is_equivalent(Number a, Number b) { return !is_less(a, b) && !is_less(b, a); }

}  // namespace

Sorted sort(const Tensor& x, Index axis, bool descending, std::optional<Index> kept) {
  Shape shape = x.shape();
  if (axis < 0) axis += std::ssize(shape);
  const Index length = shape[axis];
  const Index outer = product({shape.begin(), shape.begin() + axis});
  const Index inner = product({shape.begin() + axis + 1, shape.end()});
  shape[axis] = kept.value_or(length);

  const std::vector<Number> numbers = x.numbers();
  Tensor indices(shape, int64);
  std::vector<Index> sources(indices.size()), order(length);
  for (Index row = 0; row < outer * inner; ++row) {
    const auto source = [&](Index at) { return (row / inner * length + at) * inner + row % inner; };
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](Index a, Index b) {
      const Number first = numbers[source(a)], second = numbers[source(b)];
      if (is_equivalent(first, second)) return a < b;
      return is_less(first, second) != descending;
    });
    for (Index at = 0; at < shape[axis]; ++at) {
      const Index target = (row / inner * shape[axis] + at) * inner + row % inner;
      indices.set(target, order[at]);
      sources[target] = source(order[at]);
    }
  }
  return {x.gather(shape, sources), indices};
}

Tensor count_before(const Tensor& x, const Tensor& values, bool counts_equals) {
  const std::vector<Number> numbers = x.numbers();
  Tensor counts(values.shape(), int64);
  for (Index at = 0; at < values.size(); ++at) {
    const Number value = values[at];
    counts.set(at, std::ranges::count_if(numbers, [&](Number element) {
                 return counts_equals ? !is_less(value, element) : is_less(element, value);
               }));
  }
  return counts;
}

Unique unique(const Tensor& x) {
  const std::vector<Number> real = x.numbers();
  std::vector<Number> imaginary(real.size());
  for (Index at = 0; is_complex(x.dtype()) && at < x.size(); ++at) imaginary[at] = x.imaginary(at);

  // The first element that equals each one; for a NaN, that one itself.
  std::vector<Index> firsts, leaders(real.size());
  for (Index at = 0; at < std::ssize(real); ++at) {
    const auto found = std::ranges::find_if(firsts, [&](Index first) {
      return real[first] == real[at] && imaginary[first] == imaginary[at];
    });
    leaders[at] = found != firsts.end() ? *found : firsts.emplace_back(at);
  }
  std::ranges::sort(firsts, [&](Index a, Index b) {
    if (!is_equivalent(real[a], real[b])) return is_less(real[a], real[b]);
    return is_equivalent(imaginary[a], imaginary[b]) ? a < b : is_less(imaginary[a], imaginary[b]);
  });

  const Shape shape{std::ssize(firsts)};
  Unique result{x.gather(shape, firsts), Tensor(shape, int64, {firsts.begin(), firsts.end()}),
                Tensor(x.shape(), int64), Tensor(shape, int64)};
  for (Index at = 0; at < std::ssize(real); ++at) {
    const Index place = std::ranges::find(firsts, leaders[at]) - firsts.begin();
    result.inverse_indices.set(at, place);
    result.counts.set(place, result.counts[place] + 1);
  }
  return result;
}

}  // namespace tercet::test::reference
