// Terms claim their pixels, an item for each; see backend/portable/roi_claim_plan.h.
#include "backend/opencl/kernel.h"
#include "backend/portable/roi_claim.h"

// Every step takes the same arguments.
#define PARAMETERS                                                                             \
  IN(float, grad), IN(float, boxes), IN(int, argmax), OUT(int, result), OUT(ClaimTerm, terms), \
      ClaimRule rule, RoiClaimPlan plan

// Scratch has no offset.
#define UNPACK(arrays)                                 \
  SEEK(grad), SEEK(boxes), SEEK(argmax), SEEK(result); \
  const ClaimArrays arrays = {grad, boxes, argmax, result, terms}

KERNEL bid_for_sites(PARAMETERS) {
  UNPACK(arrays);
  FOR_EACH_ITEM(site, plan.sites) bid_for_site(arrays, rule, plan, (int)site);
}

KERNEL join_winners(PARAMETERS) {
  UNPACK(arrays);
  FOR_EACH_ITEM(term, plan.terms) join_winner(arrays, (int)term);
}

KERNEL write_winners(PARAMETERS) {
  UNPACK(arrays);
  FOR_EACH_ITEM(term, plan.terms) write_winner(arrays, (int)term);
}
