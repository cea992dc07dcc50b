#include "backend/common/rearrange.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "backend/common/tile_planner.hpp"

namespace tercet::impl {
namespace {

// Wide elements need no packs, so a stage only helps where it makes short runs long or aligned.
bool is_direct_faster(const Tiling& tiling, Inner inner, int bytes) {
  constexpr int kManyWindows = 512;
  if (bytes < 4) return false;
  if (inner == Inner::windows) return window_count(tiling) >= kManyWindows;
  const std::int64_t window_bytes = row_pitches(tiling, inner).window * bytes;
  return window_bytes == kUnitBytes || window_bytes % kSectorBytes == 0;
}

}  // namespace

RearrangePlan plan_transposition(const View& source, const View& target, int group_size) {
  constexpr int kSmallTileBytes = 16 << 10, kLargeTileBytes = 24 << 10, kWholeRow = 128;
  static_assert(kMostTileAxes == kMaxRank);
  std::array<SourceAxis, kMostTileAxes> axes{};
  const int rank = source.shape.rank(), bytes = size_of(source.dtype);
  for (int at = 0; at < rank; ++at) {
    const int axis = at < 2 ? at - 2 : -1 - at;
    axes[at] = plain_axis(source.shape[axis], source.strides[axis], target.strides[axis]);
  }
  // A tile is about square, but writes whole rows if they are short. Rows that start anywhere are
  // written in longer runs, since each end is part of a sector.
  const bool is_aligned = (target.offset | target.strides[-2]) * bytes % kSectorBytes == 0;
  const int side = is_aligned ? std::max(128 / bytes, 64) : std::max(64 / bytes, 32);
  TilePlanner planner(source, target, std::span(axes).first(rank),
                      is_aligned && bytes >= 4 ? kSmallTileBytes : kLargeTileBytes);
  planner.grow(1, target.shape[-1] <= kWholeRow ? kWholeRow : 16);
  planner.grow(0, side);
  for (const int axis : {1, 0, 2}) planner.grow(axis);
  return planner.plan(group_size);
}

std::optional<RearrangePlan> plan_window_copy(const View& images, const View& target,
                                              const Tiling& tiling, Inner inner, int group_size) {
  // Large tiles have long runs and share more arithmetic. Unwrap of wide planes needs neither.
  constexpr std::int64_t kLargeTileBytes = 128 << 10, kSmallTileBytes = 32 << 10;
  constexpr std::int64_t kPixelBytes = 64, kShortestRunBytes = 256;
  const int bytes = size_of(images.dtype);
  const bool has_pixels = images.shape.rank() == 4;
  if (!has_pixels && is_direct_faster(tiling, inner, bytes)) return std::nullopt;

  const auto window_axis = [](WindowAxis axis, std::int64_t source_stride, Pitches pitches) {
    return SourceAxis{axis.length, axis.count,  source_stride, pitches.window, pitches.tap,
                      axis.size,   axis.stride, axis.dilation, axis.before};
  };
  const std::int64_t channels = has_pixels ? images.shape[3] : 1;
  const std::int64_t plane_pitch = std::int64_t{window_count(tiling)} * tap_count(tiling);
  const SourceAxis columns = window_axis(tiling.columns, channels, column_pitches(tiling, inner));
  const SourceAxis rows =
      window_axis(tiling.rows, channels * columns.length, row_pitches(tiling, inner));
  const SourceAxis batch =
      plain_axis(images.shape[0], channels * plane_size(tiling), channels * plane_pitch);
  const std::array axes =
      has_pixels ? std::array{plain_axis(channels, 1, plane_pitch), columns, rows, batch}
                 : std::array{columns, rows, batch, SourceAxis{}};
  const int across = has_pixels ? 1 : 0;

  // Fewer channels leave room for more windows, and so for longer runs.
  for (std::int64_t pixel_bytes = kPixelBytes; pixel_bytes >= kUnitBytes; pixel_bytes /= 2) {
    TilePlanner planner(
        images, target, std::span(axes).first(kBoxRank + across),
        inner == Inner::taps && !has_pixels && bytes >= 4 ? kSmallTileBytes : kLargeTileBytes);
    if (!planner.fits()) break;
    if (has_pixels) planner.grow(0, pixel_bytes / bytes);
    for (const int axis : {across, across + 1, has_pixels ? 0 : 2}) planner.grow(axis);
    const RearrangePlan plan = planner.plan(group_size);
    const bool is_sparse =
        plan.box_units * kUnitBytes > 3 * plan.along.end * plan.across.end * bytes;
    const bool has_short_runs = plan.along.end * bytes < kShortestRunBytes;
    if (plan.tile_count == 1 || !(is_sparse || has_short_runs)) return plan;
    if (!has_pixels) break;
  }
  return std::nullopt;
}

}  // namespace tercet::impl
