#include "ops/scan.hpp"

#include "backend/common/scan.hpp"
#include "core/call.hpp"
#include "core/fail.hpp"
#include "ops/copy.hpp"
#include "ops/create.hpp"
#include "ops/fold.hpp"

namespace tercet::impl {
namespace {

Array scan(const Array& given, std::optional<std::int64_t> given_axis, std::optional<DType> wanted,
           bool include_initial, bool is_product) {
  if (!given_axis && given.rank() > 1) {
    fail(Fault::value, "axis must be given for a {} array, which has several", given.shape());
  }
  const Array x = given.rank() == 0 ? reshape(given, {1}) : given;
  const int axis = checked_axis(given_axis.value_or(0), x.rank());
  const DType dtype = accumulated_dtype(x.dtype(), wanted);
  const auto lengthened = [&](Dims shape, int along) {
    shape[along] += include_initial ? 1 : 0;
    return shape;
  };
  if (x.is_empty()) {
    return full(lengthened(x.shape(), axis), is_product ? 1 : 0, dtype, x.device());
  }

  const MemoryOrder order(x);
  const int along = order.position_of(axis);
  const Array terms = terms_for(order.array(), dtype, is_product);
  const Array result(lengthened(terms.shape(), along), computed_dtype(terms, dtype), x.device());
  Call call(x.device());
  scan_runs(
      call, call.kernels().reduce, call.kernels().scan, call.read(as_runs(terms, along, along + 1)),
      call.write(as_runs(result, along, along + 1)), sum_or_product(result.dtype(), is_product));
  return order.restore(astype(result, dtype));
}

}  // namespace

Array cumulative_sum(const Array& x, std::optional<std::int64_t> axis, std::optional<DType> dtype,
                     bool include_initial) {
  return scan(x, axis, dtype, include_initial, /*is_product=*/false);
}

Array cumulative_prod(const Array& x, std::optional<std::int64_t> axis, std::optional<DType> dtype,
                      bool include_initial) {
  return scan(x, axis, dtype, include_initial, /*is_product=*/true);
}

}  // namespace tercet::impl
