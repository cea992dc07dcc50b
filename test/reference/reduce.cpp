#include "reference/reduce.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstring>

namespace tercet::test::reference {
namespace {

using Value = std::complex<Number>;

// Which elements each result of a reduction is made of: those at start + offset.
struct Runs {
  Runs(const Shape& whole, const Shape& axes) {
    Index stride = 1;
    for (Index axis = std::ssize(whole) - 1; axis >= 0; stride *= whole[axis--]) {
      const bool is_reduced = std::ranges::count(axes, axis) > 0;
      std::vector<Index>& list = is_reduced ? offsets : starts;
      std::vector<Index> longer;
      for (Index step = 0; step < whole[axis]; ++step) {
        for (const Index at : list) longer.push_back(step * stride + at);
      }
      list = longer;
      if (!is_reduced) shape.insert(shape.begin(), whole[axis]);
    }
  }

  Shape shape;
  std::vector<Index> starts{0}, offsets{0};
};

Value value_at(const Tensor& x, Index at) { return {x[at], x.imaginary(at)}; }

// A sum or product of the elements of a tensor that has the dtype of the result.
class Accumulator {
 public:
  explicit Accumulator(Operation operation)
      : adds_(operation == Operation::add), integer_(adds_ ? 0 : 1), value_(adds_ ? 0 : 1) {}

  void take(const Tensor& x, Index at) {
    std::uint64_t bits = 0;
    if (is_integer(x.dtype())) std::memcpy(&bits, x.element(at).data(), x.element(at).size());
    integer_ = adds_ ? integer_ + bits : integer_ * bits;
    if (is_integer(x.dtype())) return;
    const Value next = value_at(x, at);
    if (is_empty_ || adds_) {
      value_ = is_empty_ ? next : value_ + next;
    } else {
      value_ = is_complex(x.dtype()) ? value_ * next : value_.real() * next.real();
    }
    is_empty_ = false;
  }

  void write(Tensor& result, Index at) const {
    if (!is_integer(result.dtype())) return result.set(at, value_.real(), value_.imag());
    const std::size_t width = result.element(at).size();
    std::memcpy(&result.bytes()[at * width], &integer_, width);
  }

 private:
  bool adds_;
  bool is_empty_ = true;
  std::uint64_t integer_;
  Value value_;
};

Value mean_from(const Tensor& x, const Runs& runs, Index start) {
  Value sum = 0;
  for (const Index offset : runs.offsets) sum += value_at(x, start + offset);
  return sum / static_cast<Number>(runs.offsets.size());
}

// The position in its run of each first extreme.
std::vector<Index> winners(const Tensor& x, const Runs& runs, Extreme extreme, bool orders_zeros) {
  const auto is_less = [&](Number a, Number b) {
    return a < b || (orders_zeros && a == b && std::signbit(a) && !std::signbit(b));
  };
  std::vector<Index> positions;
  for (const Index start : runs.starts) {
    Index winner = 0;
    for (Index position = 1; position < std::ssize(runs.offsets); ++position) {
      const Number best = x[start + runs.offsets[winner]], next = x[start + runs.offsets[position]];
      if (std::isnan(best)) break;
      const bool wins = extreme == Extreme::least ? is_less(next, best) : is_less(best, next);
      if (wins || std::isnan(next)) winner = position;
    }
    positions.push_back(winner);
  }
  return positions;
}

}  // namespace

Tensor fold(const Tensor& x, const Shape& axes, Operation operation, DType dtype) {
  const Runs runs(x.shape(), axes);
  const Tensor terms = x.as(dtype);
  Tensor result(runs.shape, dtype);
  for (Index run = 0; run < std::ssize(runs.starts); ++run) {
    Accumulator total(operation);
    for (const Index offset : runs.offsets) total.take(terms, runs.starts[run] + offset);
    total.write(result, run);
  }
  return result;
}

Tensor scan(const Tensor& x, Index axis, Operation operation, DType dtype, bool include_initial) {
  const Tensor terms = x.as(dtype);
  const Index lead = include_initial ? 1 : 0;
  Shape shape = x.shape();
  shape[axis] += lead;
  const Runs from(x.shape(), {axis}), to(shape, {axis});
  Tensor result(shape, dtype);
  for (std::size_t run = 0; run < to.starts.size(); ++run) {
    Accumulator total(operation);
    for (Index step = 0; step < shape[axis]; ++step) {
      if (step >= lead) total.take(terms, from.starts[run] + from.offsets[step - lead]);
      total.write(result, to.starts[run] + to.offsets[step]);
    }
  }
  return result;
}

Tensor mean(const Tensor& x, const Shape& axes, DType dtype) {
  const Runs runs(x.shape(), axes);
  Tensor result(runs.shape, dtype);
  for (Index run = 0; run < std::ssize(runs.starts); ++run) {
    const Value value = mean_from(x, runs, runs.starts[run]);
    result.set(run, value.real(), value.imag());
  }
  return result;
}

Tensor variance(const Tensor& x, const Shape& axes, double correction) {
  const Runs runs(x.shape(), axes);
  Tensor result(runs.shape, float64);
  for (Index run = 0; run < std::ssize(runs.starts); ++run) {
    const Index start = runs.starts[run];
    const Value center = mean_from(x, runs, start);
    Number squares = 0;
    for (const Index offset : runs.offsets) {
      const Value deviation = value_at(x, start + offset) - center;
      squares += deviation.real() * deviation.real() + deviation.imag() * deviation.imag();
    }
    result.set(run, squares / (static_cast<Number>(runs.offsets.size()) - correction));
  }
  return result;
}

Tensor extremes(const Tensor& x, const Shape& axes, Extreme extreme) {
  const Runs runs(x.shape(), axes);
  std::vector<Index> sources = winners(x, runs, extreme, /*orders_zeros=*/true);
  for (std::size_t run = 0; run < sources.size(); ++run) {
    sources[run] = runs.starts[run] + runs.offsets[sources[run]];
  }
  return x.gather(runs.shape, sources);
}

Tensor extreme_positions(const Tensor& x, const Shape& axes, Extreme extreme) {
  const Runs runs(x.shape(), axes);
  const std::vector<Index> positions = winners(x, runs, extreme, /*orders_zeros=*/false);
  return {runs.shape, int64, std::vector<Number>(positions.begin(), positions.end())};
}

std::vector<Tensor> nonzero(const Tensor& x) {
  std::vector<Tensor> lists;
  const Index size = x.size();
  Index stride = size;
  for (const Index extent : x.shape()) {
    stride /= std::max<Index>(extent, 1);
    std::vector<Number> coordinates;
    for (Index at = 0; at < size; ++at) {
      if (value_at(x, at) != Value{0}) coordinates.push_back(at / stride % extent);
    }
    lists.emplace_back(Shape{std::ssize(coordinates)}, int64, coordinates);
  }
  return lists;
}

}  // namespace tercet::test::reference
