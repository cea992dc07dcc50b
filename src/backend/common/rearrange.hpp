// Plans for the tiles in which a GPU transposes, unfolds and unwraps.
#pragma once

#include <optional>

#include "backend/launch.hpp"
#include "backend/portable/rearrange_plan.h"
#include "backend/unwrap.hpp"

namespace tercet::impl {

// More bytes in a pack would cost more in bank conflicts than they save.
constexpr int pack_words(int bytes) { return bytes == 1 ? 8 : 16 / bytes; }

// For the views of CopyKernels::transpose.
RearrangePlan plan_transposition(const View& source, const View& target, int group_size);

// For the views of UnwrapKernels. There is no plan where a stage would not pay.
std::optional<RearrangePlan> plan_window_copy(const View& images, const View& target,
                                              const Tiling& tiling, Inner inner, int group_size);

}  // namespace tercet::impl
