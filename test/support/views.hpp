// The harness that runs an op on every kind of view, so that no op's tests have to remember to.
#pragma once

#include <string>
#include <vector>

#include "support/device_test.hpp"

namespace tercet::test {

struct NamedView {
  std::string name;
  Array array;
};

// Views of the tensor's shape. All but the broadcast ones show its values.
std::vector<NamedView> views_of(const Tensor& tensor, Device device);

// Expects the bits that plain inputs give, with each input in turn, and then all, made a view. Then
// empties the first axis of the inputs at `batched`, and expects that axis of each output to
// follow.
void expect_same_on_views(Device device, const std::vector<Tensor>& inputs,
                          const std::vector<int>& batched, const Op& op);

}  // namespace tercet::test
