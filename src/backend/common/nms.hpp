// The rounds and the memory of a GPU's non-maximum suppression; see backend/portable/nms_plan.h.
#pragma once

#include "backend/nms.hpp"
#include "backend/portable/nms_plan.h"

namespace tercet::impl {

// Calls body(round, is_dropped, overlaps) for each round.
template <class Body>
void for_each_nms_round(Launch& launch, const NmsViews& views, const Body& body) {
  const auto count = static_cast<int>(views.order.size());
  const View is_dropped = launch.scratch({count}, DType::int32);
  const View overlaps =
      launch.scratch({words_for(least(count, kNmsRound)), kNmsRound}, DType::uint32);
  launch.queue().fill_zero(is_dropped);
  for (int first = 0; first < count; first += kNmsRound) {
    body(NmsRound{.first = first,
                  .count = least(kNmsRound, count - first),
                  .most_kept = static_cast<int>(views.kept.size()),
                  .has_classes = views.classes.has_value()},
         is_dropped, overlaps);
  }
}

// A bound on a round's tasks, for the host, which does not know how many boxes have been kept.
inline std::int64_t most_nms_tasks(NmsRound round, int group) {
  return nms_task_count(round, least(round.first, round.most_kept - 1), group);
}

}  // namespace tercet::impl
