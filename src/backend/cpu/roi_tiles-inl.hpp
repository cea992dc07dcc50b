// In the backward pass of an ROI op, a task is a tile of one image's pixels and a block of
// channels, whose float64 sums stay in the cache. It takes the boxes that touch it in their order,
// so no sum depends on how the tiles are cut.
#if defined(TERCET_CPU_ROI_TILES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_ROI_TILES_INL
#undef TERCET_CPU_ROI_TILES_INL
#else
#define TERCET_CPU_ROI_TILES_INL
#endif

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "backend/common/roi.hpp"
#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/simd-inl.hpp"
#include "backend/portable/roi_align.h"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

struct RoiExtent {
  std::int64_t image, box;
  Range rows, columns;
};

struct PixelTile {
  Range channels, rows, columns;
  DType dtype;
  std::byte* corner;                      // In the result.
  std::int64_t row_pitch, channel_pitch;  // In bytes.

  int depth() const { return channels.end - channels.begin; }
  int height() const { return rows.end - rows.begin; }
  int width() const { return columns.end - columns.begin; }
  int area() const { return height() * width(); }

  // Both count from the tile's first.
  template <class T>
  T* row(int channel, int y) const {
    return reinterpret_cast<T*>(corner + channel * channel_pitch + y * row_pitch);
  }

  void clear() const {
    const std::int64_t length = std::int64_t{width()} * size_of(dtype);
    const int runs = length == row_pitch ? 1 : height();
    for (int channel = 0; channel < depth(); ++channel) {
      for (int y = 0; y < runs; ++y)
        std::memset(row<std::byte>(channel, y), 0, height() / runs * length);
    }
  }
};

template <class Real>
struct RoiPass {
  RoiShape shape;
  RoiRule<Real> rule;
  const RoiGradients& arrays;

  std::int64_t bins() const { return shape.bin_rows * shape.bin_columns; }
  const Real* row_of(std::int64_t box) const { return arrays.boxes.data<Real>() + 5 * box; }
  const Real* grad_of(std::int64_t box, int channel) const {
    return arrays.grad.data<Real>() + (box * shape.channels + channel) * bins();
  }

  PixelTile tile(std::int64_t image, Range channels, Range rows, Range columns) const {
    const std::int64_t plane = image * shape.channels + channels.begin;
    const std::int64_t corner = (plane * shape.height + rows.begin) * shape.width + columns.begin;
    const DType dtype = arrays.result.dtype;
    const std::int64_t size = size_of(dtype), row_pitch = shape.width * size;
    return {channels,
            rows,
            columns,
            dtype,
            arrays.result.data<std::byte>() + corner * size,
            row_pitch,
            shape.height * row_pitch};
  }
};

// By image, and then in the order of the boxes. Padding has image -1.
template <class Real>
std::vector<RoiExtent> find_extents(const RoiPass<Real>& pass,
                                    Range (*extent)(const Real*, RoiRule<Real>, RoiAxis)) {
  std::vector<RoiExtent> extents(pass.arrays.boxes.shape[0]);
  const RoiAxis down = roi_axis(pass.shape, true), across = roi_axis(pass.shape, false);
  parallel_for(std::ssize(extents), 256 * std::int64_t{down.bins + across.bins},
               [&](auto begin, auto end) {
                 for (std::int64_t box = begin; box < end; ++box) {
                   const Real* row = pass.row_of(box);
                   extents[box] = {roi_image(row, pass.shape.batch), box,
                                   extent(row, pass.rule, down), extent(row, pass.rule, across)};
                 }
               });
  std::ranges::sort(extents, {},
                    [](const RoiExtent& each) { return std::pair(each.image, each.box); });
  return extents;
}

// A Scatter adds one box to its sums, which are for a tile of `block` channels.
template <class Scatter, class Real>
void scatter_by_tiles(const RoiPass<Real>& pass, int block) {
  using Sums = decltype(Scatter::sums);
  const RoiShape& shape = pass.shape;
  const std::vector<RoiExtent> extents = find_extents(pass, Scatter::extent);
  const int width = even_run(shape.width, std::min(Sums::kWidestTile, Sums::kMostSums / block));
  const std::int64_t across = divide_up(shape.width, width);
  const std::int64_t blocks = divide_up(shape.channels, block);
  const std::int64_t strips = shape.batch * blocks * across;
  const auto share = static_cast<int>(divide_up(shape.height, divide_up(thread_count(), strips)));
  const int height = even_run(shape.height, std::min(share, Sums::kMostSums / block / width));
  const std::int64_t down = divide_up(shape.height, height), tasks = strips * down;
  const std::int64_t bytes = 8 * pass.arrays.grad.bytes() + pass.arrays.result.bytes();
  parallel_for(tasks, bytes / tasks, [&](auto begin, auto end) {
    Scatter scatter;
    for (std::int64_t task = begin; task < end; ++task) {
      const std::int64_t strip = task / across / down, image = strip / blocks;
      const PixelTile tile =
          pass.tile(image, nth_run(static_cast<int>(strip % blocks), block, shape.channels),
                    nth_run(static_cast<int>(task / across % down), height, shape.height),
                    nth_run(static_cast<int>(task % across), width, shape.width));
      bool is_touched = false;
      for (const RoiExtent& extent :
           std::ranges::equal_range(extents, image, {}, &RoiExtent::image)) {
        if (!ranges_meet(extent.rows, tile.rows) || !ranges_meet(extent.columns, tile.columns))
          continue;
        if (!std::exchange(is_touched, true)) scatter.sums.start(tile);
        scatter.add(pass, extent.box, tile);
      }
      if (is_touched) {
        scatter.sums.finish(tile);
      } else {
        tile.clear();
      }
    }
  });
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
