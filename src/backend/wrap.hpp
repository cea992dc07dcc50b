#pragma once

#include "backend/launch.hpp"
#include "backend/portable/window.h"

namespace tercet::impl {

// Each adds the taps of all windows into images of [planes, H, W], of any numeric dtype.
struct WrapKernels : Interface {
  virtual ~WrapKernels() = default;

  // Reads [planes, windows, taps].
  virtual void wrap(Launch& launch, const View& patches, const View& images,
                    const Tiling& tiling) const = 0;

  // Reads [planes, taps, windows].
  virtual void fold(Launch& launch, const View& columns, const View& images,
                    const Tiling& tiling) const = 0;
};

// Calls body.operator()<T>() with a type whose sums have the dtype's bits. Integers wrap, so their
// sign does not matter.
template <Kinds kinds, class Body>
void visit_summand(DType dtype, Body&& body) {
  if (!is(dtype, kInteger)) return visit_dtype<kinds>(dtype, body);
  visit_word(dtype, [&]<class Word>() {
    if constexpr (std::is_integral_v<Word>) body.template operator()<Word>();
  });
}

}  // namespace tercet::impl
