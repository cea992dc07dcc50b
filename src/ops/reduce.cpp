#include "ops/reduce.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/arithmetic.hpp"
#include "core/fail.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/create.hpp"
#include "ops/elementwise.hpp"
#include "ops/fold.hpp"
#include "ops/promotion.hpp"
#include "ops/reduce_axes.hpp"
#include "ops/shape.hpp"

namespace tercet::impl {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

// The checked axes of a reduction, and the way from its input to dense memory and back.
class Reduction {
 public:
  Reduction(const Array& x, const ReducedAxes& over) : x_(x) {
    if (over.axes) {
      axes_ = checked_axes(*over.axes, x.rank());
    } else {
      axes_.fill(true);
    }
    for (int axis = 0; axis < x.rank(); ++axis) {
      if (!axes_[axis] || over.keepdims) shape_.push_back(axes_[axis] ? 1 : x.shape()[axis]);
    }
  }

  std::int64_t count() const { return reduced_count(x_.shape(), axes_); }

  Array filled(const Scalar& value, DType dtype) const {
    return full(shape_, value, dtype, x_.device());
  }

  // Whether it takes the planes of [..., C, H, W].
  bool takes_planes() const {
    const int rank = x_.rank();
    return rank >= 3 && axes_[rank - 1] && axes_[rank - 2] &&
           std::count(axes_.begin(), axes_.begin() + rank, true) == 2;
  }

  // For an x that is not empty. body(dense, axes) returns what fold_axes does.
  template <class Body>
  Array run(const Body& body) const {
    const MemoryOrder order(x_);
    AxisSet axes{};
    for (int axis = 0; axis < x_.rank(); ++axis) axes[order.position_of(axis)] = axes_[axis];
    return reshape(order.restore(body(order.array(), axes)), shape_);
  }

 private:
  const Array& x_;
  AxisSet axes_{};
  Dims shape_;
};

Array accumulate(const Array& x, const ReducedAxes& over, std::optional<DType> wanted,
                 bool is_product) {
  const Reduction reduction(x, over);
  const DType dtype = accumulated_dtype(x.dtype(), wanted);
  if (x.is_empty()) return reduction.filled(is_product ? 1 : 0, dtype);
  return reduction.run([&](const Array& dense, const AxisSet& axes) {
    const Array terms = terms_for(dense, dtype, is_product);
    const DType computed = computed_dtype(terms, dtype);
    return astype(fold_axes(terms, axes, sum_or_product(computed, is_product), computed), dtype);
  });
}

Array fold_means(const Array& x, const AxisSet& axes, DType dtype, bool ignores_layout) {
  const Fold fold{.state = state_for(dtype),
                  .ignores_layout = ignores_layout,
                  .finish = kFinishMean,
                  .divisor = static_cast<double>(reduced_count(x.shape(), axes))};
  return fold_axes(x, axes, fold, dtype);
}

// Enough of x that its means can stand for x's, as centers of deviations. The mean of any eighth of
// the data is within sqrt(7) standard deviations of the whole's, so it costs at most three bits.
Array sample_for_centers(const Array& x, const AxisSet& axes) {
  constexpr std::int64_t kFraction = 8, kSmallestSampled = 1 << 16;
  if (x.size() < kSmallestSampled || is(x.dtype(), kComplex)) return x;
  int slowest = 0;
  while (x.shape()[slowest] == 1) ++slowest;
  if (!axes[slowest]) return x;
  return slice(x, slowest, 0, divide_up(x.shape()[slowest], kFraction));
}

// Means, as each run's first element plus the mean offset from it. A plain mean may round or
// overflow, and so miss the value of a constant run. If the offsets overflow, so will the squares.
Array centers_of(const Array& x, const AxisSet& axes, DType dtype) {
  Layout layout = x.layout();
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (axes[axis]) layout = layout.sliced(axis, 0, 1, 1);
  }
  const Array firsts = dense(x.with_layout(layout), dtype);
  const Fold fold{.state = complex_for(dtype),
                  .term = kTermOffset,
                  .finish = kFinishOffset,
                  .divisor = static_cast<double>(reduced_count(x.shape(), axes))};
  const Array offsets = fold_axes(x, axes, fold, dtype, firsts);
  return apply(Function::add, {firsts, offsets});
}

Array spread(const Array& x, const ReducedAxes& over, double correction, int finish) {
  const Reduction reduction(x, over);
  if (!std::isfinite(correction))
    fail(Fault::value, "correction must be finite, not {}", correction);
  const DType floating = floating_for(x.dtype()), dtype = part_of(floating);
  const Fold fold{.state = complex_for(floating),
                  .term = kTermDeviation,
                  .finish = finish,
                  .count = reduction.count(),
                  .divisor = static_cast<double>(reduction.count()) - correction};
  if (x.is_empty() || fold.divisor <= 0) return reduction.filled(kNaN, dtype);
  return reduction.run([&](const Array& dense, const AxisSet& axes) {
    const Array centers = centers_of(sample_for_centers(dense, axes), axes, state_for(floating));
    return fold_axes(dense, axes, fold, dtype, centers);
  });
}

void check_has_extremes(const Array& x, const Reduction& reduction) {
  check_kinds("x", x.dtype(), kNotComplex);
  if (reduction.count() == 0) {
    fail(Fault::value, "x is {}, but each axis that is reduced needs at least one element",
         x.shape());
  }
}

Array fold_extremes(const Array& x, const AxisSet& axes, bool is_minimum) {
  const Fold fold{.state = size_of(x.dtype()) < 8 ? DType::uint32 : DType::uint64,
                  .term = kTermKey,
                  .is_minimum = is_minimum};
  return fold_axes(x, axes, fold, x.dtype());
}

Array extreme(const Array& x, const ReducedAxes& over, bool is_minimum) {
  const Reduction reduction(x, over);
  check_has_extremes(x, reduction);
  if (x.is_empty()) return reduction.filled(false, x.dtype());
  return reduction.run([&](const Array& dense, const AxisSet& axes) {
    return fold_extremes(dense, axes, is_minimum);
  });
}

// One pass does it if an element and its position fit 64 bits together. If not, the first pass
// finds the extremes and the second their positions.
Array position_of_extreme(const Array& given, std::optional<std::int64_t> axis, bool keepdims,
                          bool is_minimum) {
  const Array x = axis ? given : contiguous(given);
  const Reduction reduction(x, {axis ? std::optional(Dims{*axis}) : std::nullopt, keepdims});
  check_has_extremes(x, reduction);
  if (x.is_empty()) return reduction.filled(0, DType::int64);
  const auto spare_bits = static_cast<int>(64 - 8 * size_of(x.dtype()));
  const bool fits = spare_bits > 0 && reduction.count() <= std::int64_t{1} << spare_bits;
  const Fold fold{.state = DType::uint64,
                  .term = fits ? kTermRank : kTermMatch,
                  .is_minimum = is_minimum,
                  .finish = kFinishPosition,
                  .position_bits = fits ? spare_bits : 64};
  return reduction.run([&](const Array& dense, const AxisSet& axes) {
    if (fits) return fold_axes(dense, axes, fold, DType::int64);
    return fold_axes(dense, axes, fold, DType::int64, fold_extremes(dense, axes, is_minimum));
  });
}

Array tally(const Array& x, const ReducedAxes& over, int finish, DType dtype) {
  const Reduction reduction(x, over);
  if (x.is_empty()) return reduction.filled(finish == kFinishAll, dtype);
  const Fold fold{
      .state = DType::uint64, .term = kTermIsNonzero, .finish = finish, .count = reduction.count()};
  return reduction.run([&](const Array& dense, const AxisSet& axes) {
    const bool is_too_wide = dense.dtype() == DType::complex128;
    return fold_axes(is_too_wide ? astype(dense, DType::bool_) : dense, axes, fold, dtype);
  });
}

}  // namespace

Array sum(const Array& x, const ReducedAxes& over, std::optional<DType> dtype) {
  return accumulate(x, over, dtype, /*is_product=*/false);
}

Array prod(const Array& x, const ReducedAxes& over, std::optional<DType> dtype) {
  return accumulate(x, over, dtype, /*is_product=*/true);
}

Array mean(const Array& x, const ReducedAxes& over) {
  const Reduction reduction(x, over);
  const DType dtype = floating_for(x.dtype());
  if (x.is_empty()) {
    return reduction.filled(is(dtype, kComplex) ? Scalar(Complex<double>{kNaN, kNaN}) : kNaN,
                            dtype);
  }
  // Pooling relies on the mean of a plane having the same bits in every layout. That takes a plane
  // that is one run, of any stride.
  const bool is_pooling = is(x.dtype(), kReal) && reduction.takes_planes();
  const bool is_copied =
      is_pooling && !x.layout().reshaped(x.shape().replace_last(2, {reduction.count()}));
  return Reduction(is_copied ? contiguous(x) : x, over)
      .run([&](const Array& dense, const AxisSet& axes) {
        return fold_means(dense, axes, dtype, is_pooling);
      });
}

Array variance(const Array& x, const ReducedAxes& over, double correction) {
  return spread(x, over, correction, kFinishVariance);
}

Array standard_deviation(const Array& x, const ReducedAxes& over, double correction) {
  return spread(x, over, correction, kFinishStandardDeviation);
}

Array min(const Array& x, const ReducedAxes& over) { return extreme(x, over, /*is_minimum=*/true); }

Array max(const Array& x, const ReducedAxes& over) {
  return extreme(x, over, /*is_minimum=*/false);
}

Array argmin(const Array& x, std::optional<std::int64_t> axis, bool keepdims) {
  return position_of_extreme(x, axis, keepdims, /*is_minimum=*/true);
}

Array argmax(const Array& x, std::optional<std::int64_t> axis, bool keepdims) {
  return position_of_extreme(x, axis, keepdims, /*is_minimum=*/false);
}

Array any(const Array& x, const ReducedAxes& over) {
  return tally(x, over, kFinishAny, DType::bool_);
}

Array all(const Array& x, const ReducedAxes& over) {
  return tally(x, over, kFinishAll, DType::bool_);
}

Array count_nonzero(const Array& x, const ReducedAxes& over) {
  return tally(x, over, kFinishAsIs, DType::int64);
}

}  // namespace tercet::impl
