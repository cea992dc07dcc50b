// The plan and the memory of a GPU's claiming pass; see backend/portable/roi_claim_plan.h.
#pragma once

#include <cstdint>
#include <limits>

#include "backend/common/roi.hpp"
#include "backend/portable/roi_align.h"
#include "backend/portable/roi_claim_plan.h"

namespace tercet::impl {

struct RoiClaims {
  RoiClaimPlan plan;
  View terms;
};

// A term costs about as much here as ten pixels do in the other passes.
inline bool has_few_terms(const RoiGradients& arrays, const RoiOptions& options, bool is_pooled) {
  const auto ratio = static_cast<double>(options.sampling_ratio);
  const double terms =
      static_cast<double>(arrays.grad.size()) * (is_pooled ? 1 : 4 * ratio * ratio);
  return arrays.result.dtype == DType::float32 &&
         (is_pooled || (options.sampling_ratio > 0 && options.sampling_ratio <= kFewSamples)) &&
         arrays.result.size() <= std::numeric_limits<int>::max() &&
         terms <= 1 << kClaimNumberBits && 10 * terms <= static_cast<double>(arrays.result.size());
}

// Zeroes the result too.
inline RoiClaims prepare_roi_claims(Launch& launch, const RoiGradients& arrays,
                                    const RoiOptions& options, bool is_pooled) {
  const RoiShape shape = roi_shape(arrays);
  const std::int64_t ratio = is_pooled ? 1 : options.sampling_ratio;
  const auto sites = static_cast<int>(arrays.grad.size() * ratio * ratio);
  const RoiClaimPlan plan{.shape = shape,
                          .by_sites_across = divider_of(shape.bin_columns * ratio),
                          .by_sites_down = divider_of(shape.bin_rows * ratio),
                          .by_channels = divider_of(shape.channels),
                          .by_ratio = divider_of(ratio),
                          .by_width = divider_of(shape.width),
                          .sites = sites,
                          .terms = is_pooled ? sites : 4 * sites,
                          .is_pooled = is_pooled};
  launch.queue().fill_zero(arrays.result);
  return {plan, launch.scratch({plan.terms, 4}, DType::int32)};
}

}  // namespace tercet::impl
