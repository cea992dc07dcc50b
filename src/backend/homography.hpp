#pragma once

#include <cstdint>

#include "backend/launch.hpp"
#include "backend/portable/homography.h"

namespace tercet::impl {

// The stages of RANSAC. Points are [N, 2] float32. `pairs` is [4, M] float32, with a row for each
// coordinate of a PointPair. A list of Model is int32, with a last axis for the members.
struct HomographyKernels : Interface {
  virtual ~HomographyKernels() = default;

  // Sets a bool for each pair: whether it is an inlier or, without a model, whether it is finite.
  virtual void flag_pairs(Launch& launch, const View& a, const View& b, const Model& model,
                          const View& flags) const = 0;

  // Takes the pairs that the int64 vector names, or as many of them as there is room for.
  virtual void gather(Launch& launch, const View& a, const View& b, const View& rows,
                      std::uint64_t seed, const View& pairs) const = 0;

  virtual void propose(Launch& launch, const View& pairs, const Proposal& proposal,
                       const View& models) const = 0;

  // Adds to each model's score and support, which proposing and refining set to 0.
  virtual void score(Launch& launch, const View& pairs, const View& models) const = 0;

  virtual void pick(Launch& launch, const View& models, const View& leaders) const = 0;

  // Improves each model by one step, from the pairs within `reach` times the threshold.
  virtual void refine(Launch& launch, const View& pairs, float reach, const View& models) const = 0;
};

}  // namespace tercet::impl
