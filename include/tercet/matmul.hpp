// Sums of products. The operands have any numeric dtypes, and the result the one that they promote
// to. Integers wrap. float16 and bfloat16 are summed in float32 and rounded once.
#pragma once

#include <cstdint>
#include <utility>

#include "tercet/array.hpp"
#include "tercet/c/matmul.h"
#include "tercet/size.hpp"

namespace tercet {

/// [..., M, K] and [..., K, N] to [..., M, N]; the leading axes broadcast. A 1-D x1 is one row and
/// a 1-D x2 one column, and the result has no axis for it.
inline Array matmul(const Array& x1, const Array& x2) {
  return detail::make_array(tercet_matmul, x1.handle(), x2.handle());
}

struct VecdotOptions {
  std::int64_t axis = -1;  ///< Must be negative if the ranks of the operands differ.
};

/// Sums conj(x1) * x2 along an axis that is equally long in both. The other axes broadcast.
inline Array vecdot(const Array& x1, const Array& x2, const VecdotOptions& options = {}) {
  tercet_vecdot_options raw = detail::defaults(tercet_vecdot_options_init);
  raw.axis = options.axis;
  return detail::make_array(tercet_vecdot, x1.handle(), x2.handle(), &raw);
}

/// A count, which pairs that many last axes of x1 with the first of x2, or {axes of x1, axes of
/// x2}.
class AxisPairs {
 public:
  AxisPairs(std::int64_t count) : count_(count) {}
  AxisPairs(Shape x1_axes, Shape x2_axes) : x1_(std::move(x1_axes)), x2_(std::move(x2_axes)) {}

  /// Valid as long as this object.
  tercet_tensordot_options raw() const {
    tercet_tensordot_options options = detail::defaults(tercet_tensordot_options_init);
    options.count = count_;
    options.x1_axes = x1_.raw();
    options.x2_axes = x2_.raw();
    return options;
  }

 private:
  std::int64_t count_ = 0;
  Axes x1_, x2_;
};

struct TensordotOptions {
  AxisPairs axes = 2;
};

/// Sums x1 * x2 over pairs of equally long axes. The result has the other axes of x1, and then
/// those of x2.
inline Array tensordot(const Array& x1, const Array& x2, const TensordotOptions& options = {}) {
  const tercet_tensordot_options raw = options.axes.raw();
  return detail::make_array(tercet_tensordot, x1.handle(), x2.handle(), &raw);
}

}  // namespace tercet
