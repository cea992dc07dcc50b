// One call of each family of ops, for the tests that hold of them all.
#pragma once

#include <functional>
#include <vector>

#include "support/device_test.hpp"

namespace tercet::test {

struct Stop {
  const char* name;
  std::function<Arrays()> run;  // Any thread may call it. Its results may be pending.
};

struct Tour {
  Arrays inputs;
  std::vector<Stop> stops;
};

// For images of this shape, which is [N, C, H, W] with H and W of 3 or more.
Tour plan_tour(Random& random, const Shape& images, Device device, bool is_channels_last = false);

}  // namespace tercet::test
