// Chooses the shape of the tiles of portable/rearrange_plan.h, and lays out their stage.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <span>

#include "backend/common/rearrange.hpp"
#include "base/arithmetic.hpp"

namespace tercet::impl {

inline constexpr std::int64_t kMostTileElements = 1 << 16;  // See Digits.
inline constexpr std::int64_t kEnoughTiles = 512;
inline constexpr std::int64_t kLongRunBytes = 512;

// Windows along one axis of the source, and where they go.
struct SourceAxis {
  std::int64_t length = 1, count = 1;
  std::int64_t source_stride = 0, window_pitch = 0, tap_pitch = 0;
  int size = 1, stride = 1, dilation = 1, before = 0;
  std::int64_t tile = 1;  // Windows.

  std::int64_t extent() const { return (tile - 1) * stride + (size - 1) * dilation + 1; }
  bool has_padding() const {
    return before > 0 || (count - tile) * stride + extent() - before > length;
  }

  // Is a multiple of a power of two only if every tile starts at a multiple of it.
  std::int64_t spacing() const {
    const std::int64_t between_tiles = (count > tile ? tile | count : 0) * stride | before;
    return between_tiles * source_stride;
  }
};

inline SourceAxis plain_axis(std::int64_t length, std::int64_t source_stride,
                             std::int64_t target_stride) {
  return {length, length, source_stride, target_stride};
}

// A tile's elements along one axis of the target.
struct Digit {
  std::int64_t extent, stage_step, target_step;
};

// Numbers the elements of these digits, the first fastest.
inline Digits number_digits(std::span<const Digit> digits, std::span<std::int64_t> target_steps) {
  Digits result{.inverses = {}, .steps = {}, .count = 0, .end = 1};
  Digit below{0, 0, 0};
  for (const Digit& digit : digits) {
    const int at = result.count;
    result.inverses[at] = static_cast<std::uint32_t>(0xFFFFFFFFU / result.end + 1);
    result.steps[at] = static_cast<int>(digit.stage_step - below.extent * below.stage_step);
    target_steps[at] = digit.target_step - below.extent * below.target_step;
    if (at == 0 || result.steps[at] != 0 || target_steps[at] != 0) ++result.count;
    result.end *= static_cast<int>(digit.extent);
    below = digit;
  }
  return result;
}

class TilePlanner {
 public:
  // The first axis is dense in the source, and only the first three have tiles of several windows.
  TilePlanner(const View& source, const View& target, std::span<const SourceAxis> axes,
              std::int64_t tile_bytes)
      : source_offset_(source.offset),
        target_offset_(target.offset),
        bytes_(size_of(source.dtype)),
        unit_(kUnitBytes / bytes_),
        rank_(static_cast<int>(axes.size())),
        most_written_(std::clamp<std::int64_t>(
            target.size() / kEnoughTiles, 4096 / bytes_,
            std::min<std::int64_t>(tile_bytes / bytes_, kMostTileElements))) {
    std::ranges::copy(axes, axes_.begin());
  }

  bool fits() const { return staged() * bytes_ <= kStageBytes; }

  // Gives an axis tiles of even size, as large as there is room for, but of `most` at most.
  void grow(int at, std::int64_t most = kMostTileElements) {
    SourceAxis& axis = axes_[at];
    std::int64_t low = axis.tile;
    std::int64_t high = std::min({axis.count, most, most_written_ / (written() / axis.tile)});
    for (axis.tile = high; low < high; axis.tile = (low + high + 1) / 2) {
      if (fits()) {
        low = axis.tile;
      } else {
        high = axis.tile - 1;
      }
    }
    // Whole sectors keep the tiles of an aligned array aligned.
    const std::int64_t sector = kSectorBytes / bytes_;
    const std::int64_t step = low < axis.count && low >= 2 * sector ? sector : 1;
    axis.tile = round_up(divide_up(axis.count, divide_up(axis.count, low / step * step)), step);
    if (!fits()) axis.tile = low;
  }

  RearrangePlan plan(int group_size) const {
    RearrangePlan plan{};
    const Box box = lay_out();
    plan.source_start = plan.first_load = source_offset_;
    plan.last_load = source_offset_ + 1 - unit_;
    plan.target_start = target_offset_;
    plan.tile_count = 1;
    plan.rank = std::max<int>(rank_, kBoxRank);
    for (int at = 0; at < plan.rank; ++at) {
      const SourceAxis& axis = axes_[at < kBoxRank && is_merged() ? (at + 1) % kBoxRank : at];
      plan.axes[at] = {divider_of(divide_up(axis.count, axis.tile)), axis.tile,
                       axis.count - axis.tile, axis.stride * axis.source_stride, axis.window_pitch};
      plan.source_start -= axis.before * axis.source_stride;
      (axis.source_stride < 0 ? plan.first_load : plan.last_load) +=
          (axis.length - 1) * axis.source_stride;
      plan.has_padding |= static_cast<int>(axis.has_padding());
      plan.tile_count *= plan.axes[at].tiles.divisor;
    }
    std::ranges::copy(box.axes, plan.box);
    plan.by_row_units = divider_of(box.row_units);
    plan.by_rows = divider_of(box.axes[1].extent);
    plan.box_units = static_cast<int>(box.row_units) * box.axes[1].extent * box.axes[2].extent;
    plan_runs(box, group_size, plan);
    return plan;
  }

 private:
  struct Box {
    std::array<BoxAxis, kBoxRank> axes;
    std::int64_t row_units;
  };

  // Whether the first two axes make one dense row, as a few interleaved channels do.
  bool is_merged() const {
    const SourceAxis& first = axes_[0];
    const SourceAxis& second = axes_[1];
    return first.size == 1 && first.stride == 1 && first.before == 0 &&
           first.tile == first.length && first.count == first.length &&
           second.source_stride == first.length &&
           std::max(second.stride, second.before) * first.length < 1 << 30;
  }

  std::int64_t written() const {
    std::int64_t count = 1;
    for (int at = 0; at < kBoxRank; ++at) count *= axes_[at].tile * axes_[at].size;
    return count;
  }

  std::int64_t staged() const {
    std::int64_t least = 1;
    for (int at = 0; at < kBoxRank; ++at) {
      least *= std::min<std::int64_t>(axes_[at].extent(), kStageBytes + 1);
    }
    if (least > kStageBytes) return least;
    const BoxAxis last = lay_out().axes[2];
    return std::int64_t{last.extent} * last.pitch + unit_;
  }

  Box lay_out() const {
    const auto box_axis = [](const SourceAxis& axis, std::int64_t scale) {
      return BoxAxis{axis.source_stride,
                     axis.length * scale,
                     static_cast<int>(axis.stride * scale),
                     static_cast<int>(axis.before * scale),
                     static_cast<int>(axis.extent() * scale),
                     1};
    };
    Box box{{box_axis(axes_[0], 1), box_axis(axes_[1], 1), box_axis(axes_[2], 1)}, 0};
    if (is_merged()) box.axes = {box_axis(axes_[1], axes_[0].length), box.axes[2], box_axis({}, 1)};
    std::int64_t starts = source_offset_ | box.axes[1].source_stride | box.axes[2].source_stride;
    for (int at = 0; at < rank_; ++at) starts |= axes_[at].spacing();
    const std::int64_t most_skipped = unit_ - 1 - ((starts - 1) & ~starts & (unit_ - 1));
    box.row_units = divide_up(box.axes[0].extent + most_skipped, unit_);
    std::int64_t below = box.row_units * unit_;
    for (BoxAxis& axis : std::span(box.axes).subspan(1)) {
      axis.pitch = static_cast<int>(below + ((axis.source_stride - below) & (unit_ - 1)));
      below = std::int64_t{axis.pitch} * axis.extent;
    }
    return box;
  }

  void plan_runs(const Box& box, int group_size, RearrangePlan& plan) const {
    std::array<std::int64_t, kBoxRank> pitches{1, box.axes[1].pitch, box.axes[2].pitch};
    if (is_merged()) pitches = {1, axes_[0].length, box.axes[1].pitch};
    std::array<Digit, 2 * kBoxRank> all{};
    std::size_t count = 0;
    const auto insert = [&](Digit digit) {
      if (digit.extent == 1) return;
      std::size_t at = count++;
      for (; at > 0 && std::abs(all[at - 1].target_step) > std::abs(digit.target_step); --at) {
        all[at] = all[at - 1];
      }
      all[at] = digit;
    };
    for (int at = 0; at < kBoxRank; ++at) {
      const SourceAxis& axis = axes_[at];
      insert({axis.tile, axis.stride * pitches[at], axis.window_pitch});
      insert({axis.size, axis.dilation * pitches[at], axis.tap_pitch});
    }

    // Each digit of a run costs every element a division, so a long run takes no further one.
    std::size_t dense = 0;
    for (std::int64_t length = 1;
         dense < count && all[dense].target_step == length && length * bytes_ < kLongRunBytes;) {
      length *= all[dense++].extent;
    }
    plan.along = number_digits(std::span(all).first(dense), plan.target_steps);
    plan.across = number_digits(std::span(all).first(count).subspan(dense), plan.target_steps);

    // A team is large enough to write whole lines, and to leave no items without a run.
    const auto packs = static_cast<unsigned>(divide_up(plan.along.end, pack_words(bytes_)));
    const unsigned team =
        std::max({std::min(std::bit_ceil(packs), 8U), std::bit_floor(packs / 6),
                  std::bit_floor(static_cast<unsigned>(group_size / plan.across.end))});
    plan.team_shift = std::countr_zero(std::min<unsigned>(team, group_size));
  }

  std::int64_t source_offset_, target_offset_;
  int bytes_, unit_, rank_;
  std::int64_t most_written_;
  std::array<SourceAxis, kMostTileAxes> axes_{};
};

}  // namespace tercet::impl
