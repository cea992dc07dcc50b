// Terms claim their pixels, a thread for each; see backend/portable/roi_claim_plan.h.
#include "backend/common/roi_claim.hpp"
#include "backend/cuda/overlap.cuh"
#include "backend/cuda/roi_backward.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/portable/roi_claim.h"

namespace tercet::impl::cuda {
namespace {

// There are so few terms that one grid always covers them.
__global__ void __launch_bounds__(kThreads)
    bid_for_sites(ClaimArrays arrays, ClaimRule rule, RoiClaimPlan plan) {
  const auto site = static_cast<int>(thread_number());
  if (site < plan.sites) bid_for_site(arrays, rule, plan, site);
}

__global__ void __launch_bounds__(kThreads) join_winners(ClaimArrays arrays, int terms) {
  wait_for_earlier_kernels();
  if (thread_number() < terms) join_winner(arrays, static_cast<int>(thread_number()));
}

__global__ void __launch_bounds__(kThreads) write_winners(ClaimArrays arrays, int terms) {
  wait_for_earlier_kernels();
  if (thread_number() < terms) write_winner(arrays, static_cast<int>(thread_number()));
}

}  // namespace

void claim_roi_gradients(Launch& launch, const RoiGradients& views, const RoiOptions& options,
                         bool is_pooled) {
  const auto [plan, terms] = prepare_roi_claims(launch, views, options, is_pooled);
  const ClaimArrays arrays{views.grad.data<float>(), views.boxes.data<float>(),
                           is_pooled ? views.argmax.data<int>() : nullptr, views.result.data<int>(),
                           terms.data<ClaimTerm>()};
  run(launch, grid_for(plan.sites), bid_for_sites, arrays, roi_rule<float>(options), plan);
  run_overlapped(launch, grid_for(plan.terms), join_winners, arrays, plan.terms);
  run_overlapped(launch, grid_for(plan.terms), write_winners, arrays, plan.terms);
}

}  // namespace tercet::impl::cuda
