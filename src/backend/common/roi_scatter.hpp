// The plan and the memory of a GPU's scattering pass; see backend/portable/roi_scatter_plan.h.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "backend/common/roi.hpp"
#include "backend/portable/roi_scatter_plan.h"
#include "base/arithmetic.hpp"

namespace tercet::impl {

struct RoiScatter {
  RoiScatterPlan plan;
  View reaches, lines, taps;
};

// Gathering visits every pixel of a box, and pays for that only if many channels share the visit.
inline bool has_sparse_samples(const RoiGradients& arrays, const RoiOptions& options) {
  return options.sampling_ratio > 0 && options.sampling_ratio <= kScatterTaps / 2 &&
         has_few_large_planes(arrays.result.shape, arrays.grad.shape);
}

// How many sums a tile may have, given a group's local memory.
constexpr int roi_scatter_sums(int local_bytes, int real_size) {
  return (local_bytes - 4 * kScatterBatch) / (4 + 2 * real_size);
}

// As many runs as fill a group once, or twice if that leaves fewer items idle.
inline int roi_scatter_ways(int run, int group) {
  const int once = group / run, twice = 2 * group / run;
  return std::max(1, once < 4 && twice > 2 * once ? twice : once);
}

inline RoiScatterPlan plan_roi_scatter(const RoiGradients& arrays, int group, int sums,
                                       int widest) {
  const RoiShape shape = roi_shape(arrays);
  const std::int64_t boxes = arrays.boxes.shape[0];
  const std::int64_t lines = std::int64_t{shape.bin_rows} + shape.bin_columns;
  const int bins = shape.bin_rows * shape.bin_columns;
  const int columns = even_run(shape.width, std::max(widest, sums / shape.height));
  const int rows = even_run(shape.height, sums / columns);
  const bool has_whole_planes = rows == shape.height && columns == shape.width;
  const int most_channels =
      has_whole_planes ? std::clamp((1 << 30) / bins, 1, sums / rows / columns) : 1;
  const int channels = even_run(shape.channels, most_channels);
  const RoiTiling tiling = tiling_of(shape.height, shape.width, rows, columns);
  const std::int64_t groups = divide_up(shape.channels, channels);
  const auto most_terms = static_cast<std::uint64_t>(boxes * bins * kScatterTaps * kScatterTaps);
  return {.shape = shape,
          .tiling = tiling,
          .by_channel_groups = divider_of(groups),
          .by_lines = divider_of(lines),
          .by_run = divider_of(std::int64_t{channels} * bins),
          .by_bins = divider_of(bins),
          .by_bin_columns = divider_of(shape.bin_columns),
          .by_width = divider_of(shape.width),
          .by_tile_columns = divider_of(columns),
          .line_count = boxes * lines,
          .task_count = shape.batch * tiling.by_patches.divisor * groups,
          .box_pitch = std::int64_t{shape.channels} * bins,
          .tile_area = rows * columns,
          .channels = channels,
          .ways = roi_scatter_ways(channels * bins, group),
          .bits = 63 - static_cast<int>(std::bit_width(most_terms)),
          .format = result_format(arrays)};
}

inline RoiScatter prepare_roi_scatter(Launch& launch, const RoiGradients& arrays, bool is_pooled,
                                      int group, int sums) {
  // A few planes are cut finer, to keep the device busy.
  RoiScatterPlan plan = plan_roi_scatter(arrays, group, sums, 64);
  for (int cut = 2; cut <= 4 && plan.task_count < 128; cut *= 2) {
    plan = plan_roi_scatter(arrays, group, sums / cut / cut, 64 / cut);
  }
  const std::int64_t taps = is_pooled ? 1 : plan.line_count * kScatterTaps;
  const RoiScatter scatter{
      .plan = plan,
      .reaches = launch.scratch({plan.shape.batch + 2 * arrays.boxes.shape[0], 2}, DType::int32),
      .lines = launch.scratch({plan.line_count, 2}, DType::int32),
      .taps = launch.scratch({taps, 2}, arrays.grad.dtype)};
  launch.queue().fill_zero(scatter.reaches);
  return scatter;
}

}  // namespace tercet::impl
