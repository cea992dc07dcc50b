// Moving elements to and from places that an array of int64 indices gives.
#pragma once

#include <cstdint>

#include "backend/launch.hpp"

namespace tercet::impl {

// The three views have one shape, of at least two axes, and any strides. An element of `picked`
// goes with the element of `table` that lies `step` times its index further on. A negative index
// counts from the end, and one that is out of range goes with nothing.
struct Lookup {
  View table, indices, picked;
  std::int64_t step, extent;
};

struct IndexKernels : Interface {
  virtual ~IndexKernels() = default;

  // Reads the table. `picked` is dense, and gets 0 for an index that is out of range.
  virtual void gather(Launch& launch, const Lookup& lookup) const = 0;

  // Writes the table, no element of it twice.
  virtual void scatter(Launch& launch, const Lookup& lookup) const = 0;

  // Sets the int32 flag if an index is below `low` or above `high`, and leaves it alone if not.
  virtual void flag_outside(Launch& launch, const View& indices, std::int64_t low,
                            std::int64_t high, const View& flag) const = 0;

  // Copies fewer than 2^31 indices that are in range, but puts out of range each that a later one
  // repeats. `latest` is the table of backend/portable/index.h, in int32 and all 0.
  virtual void drop_repeats(Launch& launch, const View& indices, std::int64_t extent,
                            const View& latest, const View& kept) const = 0;
};

}  // namespace tercet::impl
