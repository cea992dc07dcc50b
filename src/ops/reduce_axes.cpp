#include "ops/reduce_axes.hpp"

#include "backend/reduce.hpp"
#include "base/arithmetic.hpp"
#include "core/call.hpp"
#include "ops/copy.hpp"
#include "ops/fold.hpp"
#include "ops/shape.hpp"

namespace tercet::impl {
namespace {

// Neighbouring axes that are folded as one. The first is reduced; others may have an extent of 1.
struct Span {
  int begin = 0, end = 0;
  std::int64_t length = 1;
};

Span longest_span(const Dims& shape, const AxisSet& axes) {
  Span longest, span;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const bool joins = axes[axis] || (shape[axis] == 1 && span.end > span.begin);
    span = joins ? Span{span.begin, axis + 1, span.length * shape[axis]} : Span{axis + 1, axis + 1};
    if (span.length > longest.length) longest = span;
  }
  return longest;
}

Dims with_span_as(Dims shape, Span span, std::int64_t length) {
  for (int axis = span.begin; axis < span.end; ++axis)
    shape[axis] = axis == span.begin ? length : 1;
  return shape;
}

// Each pass folds the chunks of the longest span, and leaves their totals to the next.
Array fold_spans(Array x, const AxisSet& axes, Fold fold, DType dtype,
                 std::optional<Array> centers) {
  Call call(x.device());
  const ReduceKernels& kernels = call.kernels().reduce;
  for (;; fold = fold.of_totals(), centers.reset()) {
    const Span span = longest_span(x.shape(), axes);
    const View runs = call.read(as_runs(x, span.begin, span.end));
    const std::int64_t chunk = kernels.chunk_for(call, runs, fold);
    const Dims shape = with_span_as(x.shape(), span, divide_up(span.length, chunk));
    const bool is_last = reduced_count(shape, axes) == 1;
    Array totals(shape, is_last ? dtype : fold.total_dtype(x.dtype()), x.device());
    std::optional<View> run_centers;
    if (centers) {
      const Layout for_each_run = centers->layout().broadcast(with_span_as(shape, span, 1));
      centers = contiguous(centers->with_layout(for_each_run));
      run_centers = call.read(*centers);
    }
    kernels.fold_chunks(call, runs, run_centers, call.write(as_runs(totals, span.begin, span.end)),
                        is_last ? fold : fold.to_totals(), chunk);
    if (is_last) return totals;
    x = totals;
  }
}

}  // namespace

std::int64_t reduced_count(const Dims& shape, const AxisSet& axes) {
  std::int64_t count = 1;
  for (int axis = 0; axis < shape.rank(); ++axis) count *= axes[axis] ? shape[axis] : 1;
  return count;
}

Array fold_axes(const Array& x, const AxisSet& axes, const Fold& fold, DType dtype,
                std::optional<Array> centers) {
  // The totals of shorter spans could take more memory than x, so a copy joins the spans instead.
  constexpr std::int64_t kShortestFirstSpan = 16;
  const std::int64_t longest = longest_span(x.shape(), axes).length;
  if (longest >= kShortestFirstSpan || longest == reduced_count(x.shape(), axes)) {
    return fold_spans(x, axes, fold, dtype, centers);
  }

  Dims order, kept = x.shape();
  AxisSet leading{};
  for (const bool is_reduced : {true, false}) {
    for (int axis = 0; axis < x.rank(); ++axis) {
      if (axes[axis] != is_reduced) continue;
      leading[order.rank()] = is_reduced;
      order.push_back(axis);
      if (is_reduced) kept[axis] = 1;
    }
  }
  const auto joined = [&](const Array& array) { return contiguous(permute_dims(array, order)); };
  if (centers) centers = joined(*centers);
  return reshape(fold_spans(joined(x), leading, fold, dtype, centers), kept);
}

}  // namespace tercet::impl
