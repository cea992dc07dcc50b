// The plan and the memory of a GPU's backward pass; see backend/portable/roi_backward_plan.h.
#pragma once

#include <algorithm>
#include <cstdint>

#include "backend/common/roi.hpp"
#include "backend/portable/roi_backward_plan.h"
#include "base/arithmetic.hpp"

namespace tercet::impl {

struct RoiGather {
  RoiGatherPlan plan;
  View marks;  // int32, zeroed: RoiTotals, and then a RoiTile for each tile.
  View extents, owners, partials;

  // How much work there may be at most. Only the device knows how many slots are in use.
  std::int64_t gather_tasks() const {
    return (plan.slots + plan.tiles) * plan.by_channel_groups.divisor;
  }
  std::int64_t slice_tasks() const { return std::int64_t{plan.slots} * plan.shape.channels; }
};

inline RoiGatherPlan plan_roi_gather(const RoiGradients& arrays, int group) {
  const RoiShape shape = roi_shape(arrays);
  const RoiTiling of_image =
      tiling_of(shape.height, shape.width, group / kGatherWidth, kGatherWidth);
  const RoiTiling of_box =
      tiling_of(shape.bin_rows, shape.bin_columns, even_run(shape.bin_rows, kPieceSide),
                even_run(shape.bin_columns, kPieceSide));
  const std::int64_t tiles = of_image.by_patches.divisor;
  const std::int64_t all_pieces = of_box.by_patches.divisor * arrays.boxes.shape[0];
  const std::int64_t groups = divide_up(shape.channels, kGatherChannels);

  // Enough to fill a large device, if they take no more memory than the gradient does.
  const std::int64_t slots = std::min(std::clamp<std::int64_t>(4096 / groups, 64, 1024),
                                      arrays.grad.size() / shape.channels / group);
  return {.shape = shape,
          .by_channel_groups = divider_of(groups),
          .of_image = of_image,
          .of_box = of_box,
          .tiles = tiles * shape.batch,
          .touch_unit = divide_up(all_pieces * tiles, 1 << 30),
          .pieces = static_cast<int>(all_pieces),
          .slots = slots > 2 ? static_cast<int>(slots) : 0,
          .format = result_format(arrays)};
}

inline RoiGather prepare_roi_gather(Launch& launch, const RoiGradients& arrays, int group) {
  constexpr std::int64_t kTotalWords = sizeof(RoiTotals) / 4, kTileWords = sizeof(RoiTile) / 4;
  const RoiGatherPlan plan = plan_roi_gather(arrays, group);
  const std::int64_t slots = std::max(plan.slots, 1);
  const std::int64_t partials = plan.slots > 0 ? slots * plan.shape.channels * group : 1;
  const RoiGather gather{
      .plan = plan,
      .marks = launch.scratch({kTotalWords + plan.tiles * kTileWords}, DType::int32),
      .extents = launch.scratch({plan.pieces, sizeof(RoiPatch) / 8}, DType::int64),
      .owners = launch.scratch({slots}, DType::int64),
      .partials = launch.scratch({partials}, arrays.grad.dtype)};
  launch.queue().fill_zero(gather.marks);
  return gather;
}

}  // namespace tercet::impl
