// Images that show [N, C, H, W] and are stored as [N, H, W, C].
#pragma once

#include "tercet/tercet.hpp"

namespace tercet::test {

inline Array channels_last(const Array& x) {
  return permute_dims(ascontiguousarray(permute_dims(x, {0, 2, 3, 1})), {0, 3, 1, 2});
}

// An axis of one element may have any stride.
inline bool is_channels_last(const Array& x) {
  Index stride = 1;
  for (const int axis : {1, 3, 2, 0}) {
    if (x.shape()[axis] > 1 && x.strides()[axis] != stride) return false;
    stride *= x.shape()[axis];
  }
  return true;
}

}  // namespace tercet::test
