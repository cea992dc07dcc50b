// How a GPU shares out the backward pass of an ROI op where few pixels get a term, in float32.
//
// The result is zeroed, and then three steps each take every term:
// 1. It bids for its pixel with its exponent and its number, by an atomic maximum in the result.
// 2. If it has lost, it adds itself to the winner's sum. That is in fixed point at the winner's
//    scale, so order does not matter, and neither does which of equal exponents wins.
// 3. If it has won, it writes the pixel.
#pragma once

#include "backend/portable/divider.h"
#include "backend/portable/roi.h"

TERCET_NAMESPACE_BEGIN

enum {
  kClaimNumberBits = 23,               // A term's number takes the place of a float's fraction.
  kClaimBits = 62 - kClaimNumberBits,  // Of a term in a sum. The rest is room for their number.
};

// A site is a bin in pooling, and one of ratio x ratio samples of a bin in ROI align.
TERCET_STRUCT(RoiClaimPlan) {
  RoiShape shape;
  Divider by_sites_across, by_sites_down, by_channels, by_ratio, by_width;
  int sites, terms;
  int is_pooled;
};

TERCET_NAMESPACE_END
