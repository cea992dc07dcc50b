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
#include <vector>

#include "backend/common/roi.hpp"
#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/simd-inl.hpp"
#include "backend/portable/roi_align.h"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

inline constexpr int kTileSums = 64 << 10, kWidestTile = 512;

struct RoiExtent {
  std::int64_t image, box;
  Range rows, columns;
};

struct PixelTile {
  Range channels, rows, columns;

  int width() const { return columns.end - columns.begin; }
  int area() const { return (rows.end - rows.begin) * width(); }
};

template <class Real>
struct RoiPass {
  RoiShape shape;
  RoiRule<Real> rule;
  const RoiGradients& arrays;

  std::int64_t bins() const { return shape.bin_rows * shape.bin_columns; }
  const Real* row_of(std::int64_t box) const { return arrays.boxes.data<Real>() + 5 * box; }
  std::int64_t start(std::int64_t box, int channel) const {
    return (box * shape.channels + channel) * bins();
  }
};

// By image, and then in the order of the boxes. Padding has image -1.
template <class Scatter, class Real>
std::vector<RoiExtent> find_extents(const RoiPass<Real>& pass) {
  std::vector<RoiExtent> extents(pass.arrays.boxes.shape[0]);
  const RoiAxis down = roi_axis(pass.shape, true), across = roi_axis(pass.shape, false);
  parallel_for(std::ssize(extents), 256 * std::int64_t{down.bins + across.bins},
               [&](auto begin, auto end) {
                 for (std::int64_t box = begin; box < end; ++box) {
                   const Real* row = pass.row_of(box);
                   extents[box] = {roi_image(row, pass.shape.batch), box,
                                   Scatter::extent(row, pass.rule, down),
                                   Scatter::extent(row, pass.rule, across)};
                 }
               });
  std::ranges::sort(extents, {},
                    [](const RoiExtent& each) { return std::pair(each.image, each.box); });
  return extents;
}

// Without sums, it writes zeros.
template <class Scatter, class Real>
void write_tile(const double* sums, const PixelTile& tile, const RoiShape& shape, Real* image) {
  const int width = tile.width();
  for (int channel = tile.channels.begin; channel < tile.channels.end; ++channel) {
    for (int y = tile.rows.begin; y < tile.rows.end; ++y) {
      Real* to =
          image + (std::int64_t{channel} * shape.height + y) * shape.width + tile.columns.begin;
      if (sums == nullptr) {
        std::fill_n(to, width, Real{});
        continue;
      }
      const double* from = sums + (channel - tile.channels.begin) * Scatter::channel_pitch(tile) +
                           (y - tile.rows.begin) * width * Scatter::kPixelPitch;
      for (int x = 0; x < width; ++x) to[x] = static_cast<Real>(from[x * Scatter::kPixelPitch]);
    }
  }
}

// A Scatter adds one box to a tile, and says how it lays out the sums of `block` channels.
template <class Scatter, class Real>
void scatter_by_tiles(const RoiPass<Real>& pass, int block) {
  const RoiShape& shape = pass.shape;
  const std::vector<RoiExtent> extents = find_extents<Scatter>(pass);
  const int width = even_run(shape.width, kWidestTile);
  const std::int64_t across = divide_up(shape.width, width);
  const std::int64_t blocks = divide_up(shape.channels, block);
  const std::int64_t strips = shape.batch * blocks * across;
  const auto share = static_cast<int>(divide_up(shape.height, divide_up(thread_count(), strips)));
  const int height = even_run(shape.height, std::min(share, kTileSums / block / width));
  const std::int64_t down = divide_up(shape.height, height), tasks = strips * down;
  const std::int64_t bytes = 8 * pass.arrays.grad.bytes() + pass.arrays.result.bytes();
  parallel_for(tasks, bytes / tasks, [&](auto begin, auto end) {
    Scatter scatter;
    std::vector<double> sums;
    for (std::int64_t task = begin; task < end; ++task) {
      const std::int64_t strip = task / across / down, image = strip / blocks;
      const PixelTile tile{nth_run(static_cast<int>(strip % blocks), block, shape.channels),
                           nth_run(static_cast<int>(task / across % down), height, shape.height),
                           nth_run(static_cast<int>(task % across), width, shape.width)};
      sums.clear();
      for (const RoiExtent& extent :
           std::ranges::equal_range(extents, image, {}, &RoiExtent::image)) {
        if (!ranges_meet(extent.rows, tile.rows) || !ranges_meet(extent.columns, tile.columns))
          continue;
        sums.resize(block * (tile.area() + kLanes<std::int32_t>));
        scatter.add(pass, extent.box, tile, sums.data());
      }
      Real* result = pass.arrays.result.template data<Real>();
      write_tile<Scatter>(sums.empty() ? nullptr : sums.data(), tile, shape,
                          result + image * shape.channels * shape.height * shape.width);
    }
  });
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
