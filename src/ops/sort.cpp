#include "ops/sort.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "backend/sort.hpp"
#include "base/arithmetic.hpp"
#include "core/call.hpp"
#include "core/fail.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/promotion.hpp"
#include "ops/scalar.hpp"

namespace tercet::impl {
namespace {

// Keys, and indices that are not negative, order as they are.
constexpr Ordering kAsKeys{};

// Selecting pays where it leaves all but one element in this many behind.
constexpr std::int64_t kLeastSelectivity = 32;

void check_sortable(std::string_view name, const Array& x) {
  check_kinds(name, x.dtype(), kNotComplex);
}

Ordering ordering_of(DType dtype, Direction direction) {
  Ordering ordering{};
  if (is(dtype, kReal)) {
    ordering.infinity = Scalar(std::numeric_limits<double>::infinity()).as(dtype)[0];
  }
  if (is(dtype, kSigned)) ordering.flip = std::uint64_t{1} << (8 * size_of(dtype) - 1);
  if (direction == Direction::descending) ordering.flip = ~ordering.flip;
  return ordering;
}

// An array as the rows that run along one of its axes, and the way back.
class Rows {
 public:
  Rows(const Array& x, std::int64_t axis) : x_(x), axis_(checked_axis(axis, x.rank())) {
    check_sortable("x", x);
    check_sortable_length(length());
  }

  std::int64_t length() const { return x_.shape()[axis_]; }

  // Dense, and [rows, length].
  Array gather() const {
    const Array swapped = swap_with_last(x_);
    return reshape(contiguous(swapped), {swapped.shape().replace_last(1, {}).product(), length()});
  }

  // For rows of any length.
  Array put_back(const Array& rows) const {
    const Dims shape = swap_with_last(x_).shape().replace_last(1, {rows.shape()[1]});
    return swap_with_last(reshape(rows, shape));
  }

 private:
  Array swap_with_last(const Array& array) const {
    Layout layout = array.layout();
    std::swap(layout.shape[axis_], layout.shape[-1]);
    std::swap(layout.strides[axis_], layout.strides[-1]);
    return array.with_layout(layout);
  }

  Array x_;
  int axis_;
};

Array empty_rows(const Array& rows, std::int64_t length, DType dtype) {
  return {{rows.shape()[0], length}, dtype, rows.device()};
}

// Either output may be null.
void sort_into(const Array& rows, Ordering ordering, const Array* values, const Array* indices) {
  if (rows.is_empty()) return;
  Call call(rows.device());
  SortViews views{call.read(rows), {}, {}};
  if (values != nullptr) views.values = call.write(*values);
  if (indices != nullptr) views.indices = call.write(*indices);
  call.kernels().sort.sort(call, views, ordering);
}

Array sort_rows(const Array& rows, Ordering ordering) {
  Array values = empty_rows(rows, rows.shape()[1], rows.dtype());
  sort_into(rows, ordering, &values, nullptr);
  return values;
}

// Chunks of about sqrt(length / k) leave as many chunks as candidates.
Chunking chunking_for(std::int64_t length, std::int64_t k, Ordering ordering) {
  const std::int64_t shift = std::clamp<std::int64_t>(std::bit_width<std::uint64_t>(length / k) / 2,
                                                      kLeastChunkShift, kGreatestChunkShift);
  return {.ordering = ordering,
          .chunks = divider_of(divide_up(length, std::int64_t{1} << shift)),
          .chosen = divider_of(k),
          .length = length,
          .shift = shift};
}

// The first k elements lie in the k chunks whose own first elements come first. So one pass over a
// row leaves two far shorter selections, whatever its values: among chunks, then within the chosen.
// NOLINTNEXTLINE(misc-no-recursion): each level is at least four times shorter than the last.
std::pair<Array, Array> select_first(const Array& rows, std::int64_t k, Ordering ordering) {
  const std::int64_t length = rows.shape()[1];
  const Array values = empty_rows(rows, k, rows.dtype());
  if (values.is_empty() || length < k * kLeastSelectivity) {
    const Array indices = empty_rows(rows, k, DType::int64);
    if (k > 0) sort_into(rows, ordering, &values, &indices);
    return {values, indices};
  }

  const Chunking chunking = chunking_for(length, k, ordering);
  Call call(rows.device());
  const SortKernels& kernels = call.kernels().sort;
  const Array least_keys = empty_rows(rows, chunking.chunks.divisor, rows.dtype());
  kernels.find_least_keys(call, call.read(rows), call.write(least_keys), chunking);

  // In the row's own order, so that ties still go to the lower index.
  const Array chosen = sort_rows(select_first(least_keys, k, kAsKeys).second, kAsKeys);
  const Array candidates = empty_rows(rows, k << chunking.shift, rows.dtype());
  kernels.gather_candidates(call, call.read(rows), call.read(chosen), call.write(candidates),
                            chunking);

  const Array indices = select_first(candidates, k, kAsKeys).second;
  kernels.trace_winners(call, call.read(rows), call.read(chosen), call.write(values),
                        call.write(indices), chunking);
  return {values, indices};
}

void check_sorter(const Array& sorter, const Array& sorted) {
  check_kinds("sorter", sorter.dtype(), kInteger);
  check_shape("sorter", sorter, sorted.shape(), fmt::format("[{}], as x1 is", sorted.size()));
  check_same_device("sorter", sorter, "x1", sorted);
}

}  // namespace

void check_sortable_length(std::int64_t length) {
  if (length > kMaxSortedLength) {
    fail(Fault::value, "x has {} elements to sort in one run, past the limit of {}", length,
         kMaxSortedLength);
  }
}

Array sort(const Array& x, std::int64_t axis, Direction direction) {
  const Rows rows(x, axis);
  return rows.put_back(sort_rows(rows.gather(), ordering_of(x.dtype(), direction)));
}

Array argsort(const Array& x, std::int64_t axis, Direction direction) {
  const Rows rows(x, axis);
  const Array gathered = rows.gather();
  const Array indices = empty_rows(gathered, rows.length(), DType::int64);
  sort_into(gathered, ordering_of(x.dtype(), direction), nullptr, &indices);
  return rows.put_back(indices);
}

std::pair<Array, Array> top_k(const Array& x, std::int64_t k, std::int64_t axis,
                              Direction direction) {
  const Rows rows(x, axis);
  if (k < 0 || k > rows.length()) {
    fail(Fault::value, "k must be from 0 to {}, the length of axis {}, not {}", rows.length(), axis,
         k);
  }
  const auto [values, indices] = select_first(rows.gather(), k, ordering_of(x.dtype(), direction));
  return {rows.put_back(values), rows.put_back(indices)};
}

Array searchsorted(const Array& sorted, const Array& values, Side side,
                   const std::optional<Array>& sorter) {
  check_shape("x1", sorted, {-1}, "one-dimensional");
  check_sortable("x1", sorted);
  check_sortable("x2", values);
  check_same_device("x2", values, "x1", sorted);
  if (sorter) check_sorter(*sorter, sorted);
  if (sorted.is_empty() || values.is_empty()) {
    return zeros(values.shape(), DType::int64, values.device());
  }

  const DType dtype = promote(sorted.dtype(), values.dtype());
  const Array elements = dense(sorted, dtype), sought = dense(values, dtype);
  const Array positions =
      sorter ? dense(*sorter, DType::int64) : Array({0}, DType::int64, values.device());
  Array ranks(values.shape(), DType::int64, values.device());
  Call call(values.device());
  call.kernels().sort.search(call, call.read(elements),
                             sorter ? std::optional(call.read(positions)) : std::nullopt,
                             call.read(sought), call.write(ranks),
                             {.ordering = ordering_of(dtype, Direction::ascending),
                              .length = sorted.size(),
                              .passes_equals = side == Side::right});
  return ranks;
}

}  // namespace tercet::impl
