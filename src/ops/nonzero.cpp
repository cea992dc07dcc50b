#include "ops/nonzero.hpp"

#include "backend/reduce.hpp"
#include "backend/scan.hpp"
#include "base/arithmetic.hpp"
#include "core/call.hpp"
#include "core/fail.hpp"
#include "ops/copy.hpp"
#include "ops/fold.hpp"
#include "ops/scan.hpp"
#include "ops/shape.hpp"

namespace tercet::impl {
namespace {

// How many of the mask's elements are true, up to the end of each chunk.
Array running_counts(const Array& mask) {
  constexpr Fold kSum{.state = DType::uint64};
  Call call(mask.device());
  const View run = call.read(mask);
  const std::int64_t chunk = call.kernels().scan.chunk_for(call, run, kSum);
  const Array counts({1, divide_up(mask.size(), chunk), 1}, DType::int64, mask.device());
  call.kernels().reduce.fold_chunks(call, run, std::nullopt, call.write(counts), kSum, chunk);
  return counts.size() == 1 ? counts : cumulative_sum(counts, 1);
}

// The coordinates that the nonzero elements have if x is given this shape.
std::vector<Array> coordinates_in(const Array& x, const Dims& shape) {
  std::vector<Array> lists;
  const auto allocate = [&](std::int64_t count) {
    for (int axis = 0; axis < shape.rank(); ++axis) {
      lists.emplace_back(Dims{count}, DType::int64, x.device());
    }
  };
  if (x.is_empty()) {
    allocate(0);
    return lists;
  }
  const Array mask = as_runs(dense(x, DType::bool_), 0, x.rank());
  const Array counts = running_counts(mask);
  allocate(to_item<std::int64_t>(slice(counts, 1, -1, {})));
  if (lists.front().is_empty()) return lists;

  const Dims strides = Layout::row_major(shape).strides;
  Call call(x.device());
  for (int axis = 0; axis < shape.rank(); ++axis) {
    call.kernels().scan.list_true(call, call.read(mask), call.read(counts),
                                  {divider_of(strides[axis]), divider_of(shape[axis])},
                                  call.write(lists[axis]));
  }
  return lists;
}

}  // namespace

Array flat_nonzero(const Array& x) { return coordinates_in(x, {x.size()}).front(); }

std::vector<Array> nonzero(const Array& x) {
  if (x.rank() == 0) fail(Fault::value, "x must have at least one dimension, but is 0-d");
  return coordinates_in(x, x.shape());
}

}  // namespace tercet::impl
