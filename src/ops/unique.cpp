#include "ops/unique.hpp"

#include "ops/copy.hpp"
#include "ops/create.hpp"
#include "ops/elementwise.hpp"
#include "ops/gather.hpp"
#include "ops/nonzero.hpp"
#include "ops/scan.hpp"
#include "ops/shape.hpp"
#include "ops/sort.hpp"

namespace tercet::impl {
namespace {

Array flattened(const Array& x) {
  check_sortable_length(x.size());
  return reshape(x, {x.size()});
}

// The sorted elements, and where each came from. Complex numbers sort by their real parts, after
// their imaginary ones have set the order of ties.
std::pair<Array, Array> sorted_with_order(const Array& x) {
  const Array flat = flattened(x);
  if (!is(x.dtype(), kComplex)) return top_k(flat, flat.size(), 0, Direction::ascending);
  const auto order_by = [](Function part, const Array& numbers) {
    return argsort(apply(part, {numbers}), 0, Direction::ascending);
  };
  const Array minor = order_by(Function::imag, flat);
  const Array order = gather(minor, order_by(Function::real, gather(flat, minor, 0)), 0);
  return {gather(flat, order, 0), order};
}

Array sorted(const Array& x) {
  if (is(x.dtype(), kComplex)) return sorted_with_order(x).first;
  return sort(flattened(x), 0, Direction::ascending);
}

Array all_but_first(const Array& vector) { return slice(vector, 0, 1, {}); }
Array all_but_last(const Array& vector) { return slice(vector, 0, {}, -1); }

// The runs of equal elements in a sorted vector.
class Runs {
 public:
  explicit Runs(const Array& elements)
      : is_bound_(mark_bounds(elements)), bounds_(flat_nonzero(is_bound_)) {}

  // From any vector that is in the elements' order.
  Array pick_firsts(const Array& vector) const { return gather(vector, all_but_last(bounds_), 0); }

  Array lengths() const {
    return apply(Function::subtract, {all_but_first(bounds_), all_but_last(bounds_)});
  }

  // The number of each element's run, at the place where the element was before it was sorted.
  Array numbers(const Array& order, const Dims& shape) const {
    const Array ends_before = cumulative_sum(all_but_first(is_bound_), 0, DType::int64, true);
    const Array numbers(order.shape(), DType::int64, order.device());
    scatter(numbers, order, 0, all_but_last(ends_before));
    return reshape(numbers, shape);
  }

 private:
  // One flag before each element, and one after the last.
  static Array mark_bounds(const Array& elements) {
    Array flags = full({elements.size() + 1}, true, DType::bool_, elements.device());
    overwrite(slice(flags, 0, 1, -1),
              apply(Function::not_equal, {all_but_first(elements), all_but_last(elements)}));
    return flags;
  }

  Array is_bound_;
  Array bounds_;
};

}  // namespace

Array unique_values(const Array& x) {
  const Array elements = sorted(x);
  return Runs(elements).pick_firsts(elements);
}

std::pair<Array, Array> unique_counts(const Array& x) {
  const Array elements = sorted(x);
  const Runs runs(elements);
  return {runs.pick_firsts(elements), runs.lengths()};
}

std::pair<Array, Array> unique_inverse(const Array& x) {
  const auto [elements, order] = sorted_with_order(x);
  const Runs runs(elements);
  return {runs.pick_firsts(elements), runs.numbers(order, x.shape())};
}

Unique unique_all(const Array& x) {
  const auto [elements, order] = sorted_with_order(x);
  const Runs runs(elements);
  return {.values = runs.pick_firsts(elements),
          .indices = runs.pick_firsts(order),
          .inverse_indices = runs.numbers(order, x.shape()),
          .counts = runs.lengths()};
}

}  // namespace tercet::impl
