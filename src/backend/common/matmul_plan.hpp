// Plans for the products that a GPU computes with our own kernels. They depend on shapes and
// strides alone, and so does the order of every sum.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>

#include "backend/common/matmul.hpp"
#include "backend/portable/matmul_plan.h"
#include "base/arithmetic.hpp"

namespace tercet::impl {

// Groups that keep the largest device busy. With fewer, sums are cut into slices.
inline constexpr std::int64_t kBusyDotGroups = 2048;
inline constexpr std::int64_t kBusyTileGroups = 256;

// Whether tiles would be mostly empty, or hold too few terms to repay their staging.
inline bool prefers_dots(const MatrixProduct& product) {
  const std::int64_t side = std::min(product.rows, product.columns);
  return side == 1 || product.rows * product.columns <= 16 || (side <= 16 && product.depth <= 16);
}

// Aims at `wanted` slices, whose length is a multiple of `shortest`.
inline DepthSlices cut_depth(std::int64_t depth, std::int64_t wanted, std::int64_t shortest,
                             std::int64_t longest) {
  const std::int64_t even = divide_up(depth, std::max<std::int64_t>(wanted, 1));
  const std::int64_t length = std::min(round_up(even, shortest), longest);
  return {depth, length, divide_up(depth, length)};
}

// The largest power of two that is neither above `value` nor above `limit`, or else 1.
inline int power_of_two_within(std::int64_t value, int limit) {
  return static_cast<int>(std::bit_floor<unsigned>(std::clamp<std::int64_t>(value, 1, limit)));
}

// Neighbouring threads take neighbouring terms, or else neighbouring outputs. The plan has one
// slice.
inline DotPlan plan_teams(const MatrixProduct& dots, std::int64_t depth, bool is_along_depth,
                          int group_size) {
  DotPlan plan{};
  plan.outputs = batch_of(dots);
  plan.slices = {depth, depth, 1};
  plan.adds = dots.adds;
  if (is_along_depth) {
    // Eight members fill a sector of memory. More must have the terms to pay for adding them up.
    plan.members =
        std::max(power_of_two_within(depth / 4, 8), power_of_two_within(depth / 16, group_size));
  } else {
    const int fewest_teams = power_of_two_within(2 * plan.outputs.count - 1, 32);
    const bool is_busy = plan.outputs.count >= kBusyDotGroups * group_size;
    plan.members = is_busy ? 1 : power_of_two_within(depth / 8, group_size / fewest_teams);
  }
  plan.teams = group_size / plan.members;
  plan.member_bits = std::countr_zero<unsigned>(plan.members);
  plan.team_shift = is_along_depth ? std::countr_zero<unsigned>(plan.members) : 0;
  plan.member_shift = is_along_depth ? 0 : std::countr_zero<unsigned>(plan.teams);
  plan.group_count = divide_up(plan.outputs.count, plan.teams);
  plan.by_groups = divider_of(plan.group_count);
  return plan;
}

inline DotPlan plan_dots(const MatrixProduct& product, int group_size) {
  // The upper bound keeps rounding errors small.
  constexpr std::int64_t kFewestTerms = 32, kMostTerms = 4096;
  const MatrixProduct dots = as_dot_products(product);
  const ProductOffsets steps = depth_strides(dots);
  const bool is_along_depth =
      dots.batch().rank() == 0 ||
      longer_stride(steps) <=
          std::max<std::int64_t>(longer_stride(batch_axis(dots, -1).strides), 8);
  DotPlan plan = plan_teams(dots, dots.depth, is_along_depth, group_size);
  plan.slices = cut_depth(dots.depth, kBusyDotGroups / plan.group_count,
                          kFewestTerms * plan.members, kMostTerms * plan.members);
  plan.group_count *= plan.slices.count;
  plan.a_step = steps.a;
  plan.b_step = steps.b;
  plan.conjugates = dots.conjugates;
  return plan;
}

// Room for partial sums, if there are any.
inline View partial_sums(Launch& launch, const MatrixProduct& product, const DepthSlices& slices) {
  if (slices.count == 1) return {};
  return launch.scratch({slices.count, product.batch().product(), product.rows, product.columns},
                        product_sum_dtype(product.dtype()));
}

inline DotPlan plan_adding_slices(const MatrixProduct& product, const DepthSlices& slices,
                                  int group_size) {
  return plan_teams(as_dot_products(product), slices.count, false, group_size);
}

// Whether every fourth element along the stride `near` starts an aligned, dense run of four.
inline bool has_packed_quads(const View& corners, std::int64_t near, std::int64_t far) {
  const auto is_aligned = [](std::int64_t distance) { return distance % 4 == 0; };
  return near == 1 && is_aligned(far) && is_aligned(corners.offset) &&
         std::ranges::all_of(corners.strides, is_aligned);
}

inline Factor factor_of(const View& corners, std::int64_t lines, std::int64_t line_stride,
                        std::int64_t depth_stride) {
  const bool is_along_depth = std::abs(depth_stride) < std::abs(line_stride);
  return {lines, line_stride, depth_stride, is_along_depth,
          is_along_depth ? has_packed_quads(corners, depth_stride, line_stride)
                         : has_packed_quads(corners, line_stride, depth_stride)};
}

inline std::int64_t count_tiles(const MatrixProduct& product, int tile_rows, int tile_columns) {
  return product.batch().product() * divide_up(product.rows, tile_rows) *
         divide_up(product.columns, tile_columns);
}

inline ProductTilePlan plan_product_tiles(const MatrixProduct& product, int tile_rows,
                                          int tile_columns) {
  // The upper bound lets kernels count terms in 32 bits.
  constexpr std::int64_t kFewestTerms = 256, kMostTerms = 1 << 30;
  const Matrices &a = product.a, &b = product.b, &c = product.c;
  const std::int64_t tiles = count_tiles(product, tile_rows, tile_columns);
  const DepthSlices slices =
      cut_depth(product.depth, kBusyTileGroups / tiles, kFewestTerms, kMostTerms);
  return {.batch = batch_of(product),
          .slices = slices,
          .a = factor_of(a.corners, product.rows, a.row_stride, a.column_stride),
          .b = factor_of(b.corners, product.columns, b.column_stride, b.row_stride),
          .c_row_stride = c.row_stride,
          .c_column_stride = c.column_stride,
          .by_across = divider_of(divide_up(product.columns, tile_columns)),
          .by_down = divider_of(divide_up(product.rows, tile_rows)),
          .by_matrices = divider_of(product.batch().product()),
          .group_count = tiles * slices.count,
          .is_c_packed = has_packed_quads(c.corners, c.column_stride, c.row_stride),
          .adds = product.adds};
}

inline ConvolutionPlan plan_convolution(const ConvLayer& layer, bool has_bias) {
  const Tiling& tiling = layer.tiling;
  const std::int64_t filters = layer.groups * layer.group_filters;
  const std::int64_t strips = divide_up(tiling.rows.count, kStripWindows);
  return {.tiling = tiling,
          .by_columns = divider_of(tiling.columns.count),
          .by_strips = divider_of(strips),
          .by_filters = divider_of(filters),
          .by_group_filters = divider_of(layer.group_filters),
          .channels = layer.groups * layer.group_channels,
          .group_channels = layer.group_channels,
          .thread_count = layer.images * filters * strips * tiling.columns.count,
          .has_bias = has_bias};
}

}  // namespace tercet::impl
