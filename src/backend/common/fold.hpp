// Turns a fold into the rule and the plan that kernels take.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "backend/common/encoding.hpp"
#include "backend/fold.hpp"
#include "backend/launch.hpp"
#include "backend/portable/fold_plan.h"
#include "base/arithmetic.hpp"

namespace tercet::impl {

constexpr std::uint64_t low_bits(std::int64_t count) {
  return count < 64 ? (std::uint64_t{1} << count) - 1 : ~std::uint64_t{0};
}

constexpr std::uint64_t infinity_bits(DType dtype) {
  switch (dtype) {
    case DType::float16: return 0x7C00;
    case DType::bfloat16: return 0x7F80;
    case DType::float32: return 0x7F800000;
    case DType::float64: return 0x7FF0000000000000;
    default: return ~std::uint64_t{0};
  }
}

inline FoldRule fold_rule(const Fold& fold, DType element, DType result) {
  const std::uint64_t all = low_bits(8 * size_of(element)), top = all ^ (all >> 1);
  const std::uint64_t sign = is(element, kSigned) || is(element, kFloating) ? top : 0;
  std::uint64_t magnitude = is(element, kFloating) ? all ^ sign : all;
  if (element == DType::complex64) magnitude ^= sign >> 32;
  const bool is_double = part_of(fold.state) == DType::float64;
  return {.sign = sign,
          .magnitude = magnitude,
          .infinity = infinity_bits(element),
          .negation = is(element, kReal) ? magnitude : 0,
          .flip = fold.is_minimum ? all ^ sign : sign,
          .position_mask = low_bits(fold.position_bits),
          .count = fold.count,
          .divisor =
              is_double ? double_bits(fold.divisor) : float_bits(static_cast<float>(fold.divisor)),
          .term = fold.term,
          .finish = fold.finish,
          .is_product = fold.is_product,
          .is_scaled = fold.is_scaled,
          .encoding = encoding_of(element),
          .result_encoding = encoding_of(result),
          .result_size = static_cast<std::int32_t>(size_of(result))};
}

// Without teams.
inline FoldPlan plan_fold(const Dims& shape, std::int64_t chunk, std::int64_t columns) {
  const std::int64_t chunks = divide_up(shape[1], chunk), strips = divide_up(shape[2], columns);
  return {.length = shape[1],
          .inner = shape[2],
          .chunk = chunk,
          .tiles = shape[0] * chunks * strips,
          .strips = divider_of(strips),
          .chunks = divider_of(chunks),
          .columns = divider_of(columns),
          .team_size = divider_of(1),
          .teams = 1,
          .team_rows = 1};
}

// The rest is for GPUs, whose groups have `group` threads.

inline FoldPlan with_teams(FoldPlan plan, std::int64_t rows, int lanes, int group) {
  plan.team_size = divider_of(rows * plan.columns.divisor / lanes);
  plan.teams = static_cast<int>(group / plan.team_size.divisor);
  plan.team_rows = static_cast<int>(rows);
  return plan;
}

// The neighbours that a thread of a reduction loads at once, and keeps a state for.
constexpr int fold_lanes(std::int64_t element_size) {
  return static_cast<int>(std::min<std::int64_t>(4, 16 / element_size));
}

// The shapes that a reduction's teams can have. Their rows come in multiples that fill whole packs.
// The rows alone fix the order of a sum, so it can be made the same for every inner extent.
struct TeamLimits {
  TeamLimits(const View& x, const Fold& fold, int group) : lanes(fold_lanes(size_of(x.dtype))) {
    if (fold.ignores_layout) {
      columns = std::min<std::int64_t>(x.shape[2], 2 * lanes);
      row_multiple = lanes;
      most_rows = group / 2;
    } else {
      columns = x.shape[2] <= group ? x.shape[2] : kStripThreads * lanes;
      row_multiple = lanes / std::gcd(columns, lanes);
      most_rows = group * lanes / columns / row_multiple * row_multiple;
    }
  }

  int lanes;
  std::int64_t columns = 0, row_multiple = 0, most_rows = 0;
};

inline constexpr std::int64_t kMostFoldSteps = 32;

inline std::int64_t reduction_chunk(const View& x, const Fold& fold, int group) {
  return kMostFoldSteps * TeamLimits(x, fold, group).most_rows;
}

// Short tiles get small teams, so that each thread still has several loads to wait for. Teams
// shrink further, which leaves less to halve, while there are groups enough to fill a device.
inline FoldPlan plan_reduction(const View& x, const Fold& fold, std::int64_t chunk, int group) {
  constexpr std::int64_t kFewestSteps = 2 * kFoldLoads, kEnoughGroups = 1024;
  const TeamLimits limits(x, fold, group);
  const std::int64_t steps =
      std::clamp(x.size() / (kEnoughGroups * group * limits.lanes), kFewestSteps, kMostFoldSteps);
  const std::int64_t rows =
      round_up(divide_up(std::min(chunk, x.shape[1]), steps), limits.row_multiple);
  return with_teams(plan_fold(x.shape, chunk, limits.columns), std::min(rows, limits.most_rows),
                    limits.lanes, group);
}

inline bool has_short_runs(const FoldPlan& plan, const Fold& fold) {
  return plan.length <= std::min<std::int64_t>(kShortRun, plan.chunk) &&
         plan.inner <= kStripThreads && !fold.ignores_layout;
}

// The rows that a thread of a scan takes. Local memory has to hold their states.
constexpr int scan_rows_per_thread(std::int64_t state_size) { return state_size <= 8 ? 8 : 4; }

inline FoldPlan plan_scan(const View& x, DType state, int group) {
  const std::int64_t columns = std::min<std::int64_t>(x.shape[2], kStripThreads);
  const int per_thread = scan_rows_per_thread(size_of(state));
  const std::int64_t rows = std::min(group / columns, divide_up(x.shape[1], per_thread));
  return with_teams(plan_fold(x.shape, rows * per_thread, columns), rows, 1, group);
}

}  // namespace tercet::impl
