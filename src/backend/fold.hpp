// What a reduction or a scan computes. backend/portable/fold.h has the arithmetic.
#pragma once

#include <cstdint>

#include "backend/portable/fold.h"
#include "base/dtype.hpp"

namespace tercet::impl {

struct Fold {
  // uint64 for integers and ranks, uint32 or uint64 for keys, float32 or float64 for reals, and the
  // complex dtypes for pairs.
  DType state;
  int term = kTermValue;
  bool is_product = false;
  bool is_scaled = false;  // A product whose pairs are a mantissa and an exponent.
  bool is_minimum = false;

  // For a sum of real elements: how a run is grouped must not depend on the inner extent.
  bool ignores_layout = false;

  int finish = kFinishAsIs;
  std::int64_t count = 0;  // Of the terms in a result.
  double divisor = 1;
  int position_bits = 0;  // Of a rank.

  bool has_positions() const { return term == kTermRank || term == kTermMatch; }
  bool is_maximum() const { return term == kTermKey || has_positions(); }

  // A long run is folded in chunks. The totals of the chunks have this dtype,
  DType total_dtype(DType element) const { return term == kTermKey ? element : state; }

  // come from this fold,
  Fold to_totals() const {
    Fold fold = *this;
    fold.finish = kFinishAsIs;
    return fold;
  }

  // and are folded by this one.
  Fold of_totals() const {
    Fold fold = *this;
    fold.term = is_maximum() ? kTermKey : kTermValue;
    fold.is_minimum = is_minimum && !has_positions();
    return fold;
  }
};

// The state of a sum that has this dtype.
constexpr DType state_for(DType dtype) {
  if (is(dtype, kComplex)) return dtype;
  return is(dtype, kReal) ? real_for(dtype) : DType::uint64;
}

// A real product is scaled, or one group of its terms could overflow while another is 0.
constexpr Fold sum_or_product(DType dtype, bool is_product) {
  if (!is_product || !is(dtype, kReal))
    return {.state = state_for(dtype), .is_product = is_product};
  return {.state = complex_for(dtype),
          .term = kTermFactor,
          .is_product = true,
          .is_scaled = true,
          .finish = kFinishProduct};
}

}  // namespace tercet::impl
