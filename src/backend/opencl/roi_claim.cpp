#include "backend/common/roi_claim.hpp"

#include "backend/opencl/roi_backward.hpp"
#include "backend/opencl/run.hpp"

namespace tercet::impl::opencl {

extern const char* const kRoiClaimSource;

void claim_roi_gradients(Launch& launch, const RoiGradients& arrays, const RoiOptions& options,
                         bool is_pooled) {
  const RoiClaims claims = prepare_roi_claims(launch, arrays, options, is_pooled);
  const auto step = [&](const char* kernel, int items) {
    run(launch, Program{kRoiClaimSource}, kernel, Items{items}, arrays.grad, arrays.boxes,
        is_pooled ? arrays.argmax : arrays.grad, arrays.result, claims.terms,
        roi_rule<float>(options), claims.plan);
  };
  step("bid_for_sites", claims.plan.sites);
  step("join_winners", claims.plan.terms);
  step("write_winners", claims.plan.terms);
}

}  // namespace tercet::impl::opencl
