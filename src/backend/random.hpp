#pragma once

#include <cstdint>

#include "backend/launch.hpp"
#include "backend/portable/random_plan.h"

namespace tercet::impl {

struct Interval {
  double half_low, half_length;  // The whole length could overflow.
  double first, last;            // Of the numbers in it that the output's dtype has.
};

// Each fills a new array as backend/portable/random.h says, and may count on its alignment.
struct RandomKernels : Interface {
  virtual ~RandomKernels() = default;

  virtual void uniform(Launch& launch, const View& result, std::uint64_t seed,
                       const Interval& interval) const = 0;
  virtual void normal(Launch& launch, const View& result, std::uint64_t seed, double mean,
                      double stddev) const = 0;
  virtual void integers(Launch& launch, const View& result, std::uint64_t seed,
                        IntegerRange range) const = 0;
};

}  // namespace tercet::impl
