// A task is a tile of one image's pixels and a block of channels, whose float64 sums stay in the
// cache. It takes the boxes that touch it in their order, so no sum depends on how the tiles are
// cut.
#define HWY_TARGET_INCLUDE "backend/cpu/roi_backward.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <array>
#include <vector>

#include "backend/common/roi.hpp"
#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/roi_backward-inl.hpp"
#include "backend/cpu/roi_taps.hpp"
#include "backend/cpu/simd-inl.hpp"
#include "backend/portable/divider.h"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

constexpr int kTileSums = 48 << 10, kWidestTile = 256;

struct Extent {
  std::int64_t image, box;
  Range rows, columns;
};

struct Tile {
  Range channels, rows, columns;

  int width() const { return columns.end - columns.begin; }
  int area() const { return (rows.end - rows.begin) * width(); }
};

template <class Real>
struct Pass {
  RoiShape shape;
  RoiRule<Real> rule;
  const RoiGradients& arrays;

  std::int64_t bins() const { return shape.bin_rows * shape.bin_columns; }
  const Real* row_of(std::int64_t box) const { return arrays.boxes.data<Real>() + 5 * box; }
  std::int64_t start(std::int64_t box, int channel) const {
    return (box * shape.channels + channel) * bins();
  }
};

// ROI align. The sums are [pixel, channel], and lanes run across the channels, which share their
// taps.
template <class Real, int block>
struct AlignedScatter {
  static constexpr bool kIsPooled = false;
  static constexpr int kBlock = block, kPixelPitch = block;
  static int channel_pitch(const Tile& /*tile*/) { return 1; }

  RoiTaps<Real> rows, columns;

  void add(const Pass<Real>& pass, std::int64_t box, const Tile& tile, double* sums) {
    rows.list(pass.row_of(box), pass.rule, roi_axis(pass.shape, true), tile.rows);
    columns.list(pass.row_of(box), pass.rule, roi_axis(pass.shape, false), tile.columns);
    const Real* grad =
        pass.arrays.grad.template data<Real>() + pass.start(box, tile.channels.begin);
    const std::int64_t bins = pass.bins();
    alignas(64) std::array<double, block> incoming{};
    for (int row = 0; row < rows.bins(); ++row) {
      for (int column = 0; column < columns.bins() && !rows[row].empty(); ++column) {
        if (columns[column].empty()) continue;
        const Real* from = grad + row * columns.bins() + column;
        const int channels = std::min(block, tile.channels.end - tile.channels.begin);
        for (int channel = 0; channel < channels; ++channel)
          incoming[channel] = from[channel * bins];
        add_bin(incoming.data(), rows[row], columns[column], tile.width(), sums);
      }
    }
  }

  static HWY_INLINE void add_bin(const double* HWY_RESTRICT incoming,
                                 std::span<const RoiTap<Real>> down,
                                 std::span<const RoiTap<Real>> across, int width,
                                 double* HWY_RESTRICT sums) {
    const hn::CappedTag<double, block> tag;
    constexpr int kStep = std::min(block, kLanes<double>);
    for (const auto [row_weight, y] : down) {
      for (const auto [column_weight, x] : across) {
        const auto weight = hn::Set(tag, double{row_weight} * column_weight);
        double* to = sums + (y * width + x) * block;
        for (int at = 0; at < block; at += kStep) {
          hn::StoreU(hn::MulAdd(weight, hn::LoadU(tag, incoming + at), hn::LoadU(tag, to + at)),
                     tag, to + at);
        }
      }
    }
  }
};

// As quotient_of.
HWY_INLINE Vector<std::uint32_t> quotients_of(Vector<std::uint32_t> numbers, Divider by) {
  const Tag<std::uint32_t> words;
  const auto odd =
      hn::BitCast(words, hn::ShiftRight<32>(hn::BitCast(Tag<std::uint64_t>(), numbers)));
  const auto high = hn::OddEven(
      hn::BitCast(words, hn::MulEven(odd, splat(by.multiplier))),
      hn::BitCast(words, hn::ShiftRight<32>(hn::MulEven(numbers, splat(by.multiplier)))));
  return hn::ShiftRightSame(high + numbers, static_cast<int>(by.shift));
}

// ROI pooling. The sums are [channel, pixel], and lanes run across the bins to check their argmax.
// One that is outside its bin or the tile goes to a spare sum.
template <class Real>
struct PooledScatter {
  static constexpr bool kIsPooled = true;
  static constexpr int kBlock = 12, kPixelPitch = 1, kStep = kLanes<std::int32_t>;
  static int channel_pitch(const Tile& tile) { return tile.area() + kStep; }

  // Of the bins in the rows that touch the tile, and clipped to it.
  std::vector<std::int32_t> tops, bottoms, lefts, rights, places;
  std::vector<Range> spans;

  // Returns those bins.
  Range place_bins(const Pass<Real>& pass, const Real* box, const Tile& tile) {
    const int across = pass.shape.bin_columns;
    spans.resize(across);
    for (int column = 0; column < across; ++column) {
      spans[column] = common_part(
          pooled_pixels(box, pass.rule, roi_axis(pass.shape, false), column), tile.columns);
    }
    for (auto* list : {&tops, &bottoms, &lefts, &rights, &places})
      list->resize(pass.bins() + kStep);
    Range bins{static_cast<int>(pass.bins()), 0};
    for (int row = 0; row < pass.shape.bin_rows; ++row) {
      const Range pixels =
          common_part(pooled_pixels(box, pass.rule, roi_axis(pass.shape, true), row), tile.rows);
      if (pixels.begin < pixels.end)
        bins = {std::min(bins.begin, row * across), (row + 1) * across};
      for (int column = 0; column < across && bins.end > 0; ++column) {
        const int bin = row * across + column;
        tops[bin] = pixels.begin, bottoms[bin] = pixels.end;
        lefts[bin] = spans[column].begin, rights[bin] = spans[column].end;
      }
    }
    return bins;
  }

  void add(const Pass<Real>& pass, std::int64_t box, const Tile& tile, double* sums) {
    const Tag<std::int32_t> integers;
    const Range bins = place_bins(pass, pass.row_of(box), tile);
    const Divider by_width = divider_of(pass.shape.width);
    const auto spare = count_from(tile.area());
    for (int channel = tile.channels.begin; channel < tile.channels.end; ++channel) {
      const auto* argmax =
          pass.arrays.argmax.template data<std::int32_t>() + pass.start(box, channel);
      for_each_vector<kStep>(bins.begin, bins.end, [&](int at, int count) {
        const auto given = load_first(integers, argmax + at, count);
        const auto last = splat(pass.shape.height * pass.shape.width - 1);
        const auto pixel = hn::Min(hn::Max(given, splat(0)), last);
        const auto y =
            hn::BitCast(integers, quotients_of(hn::BitCast(Tag<std::uint32_t>(), pixel), by_width));
        const auto x = pixel - y * splat(pass.shape.width);
        const auto is_inside = hn::And(hn::AndNot(y < load(&tops[at]), y < load(&bottoms[at])),
                                       hn::AndNot(x < load(&lefts[at]), x < load(&rights[at])));
        const auto place =
            (y - splat(tile.rows.begin)) * splat(tile.width()) + x - splat(tile.columns.begin);
        store(hn::IfThenElse(hn::And(is_inside, pixel == given), place, spare), &places[at]);
      });
      const Real* grad = pass.arrays.grad.template data<Real>() + pass.start(box, channel);
      double* plane = sums + (channel - tile.channels.begin) * channel_pitch(tile);
      for (int bin = bins.begin; bin < bins.end; ++bin) plane[places[bin]] += grad[bin];
    }
  }
};

// By image, and then in the order of the boxes. Padding has image -1.
template <class Real>
std::vector<Extent> find_extents(const Pass<Real>& pass, bool is_pooled) {
  std::vector<Extent> extents(pass.arrays.boxes.shape[0]);
  const RoiAxis down = roi_axis(pass.shape, true), across = roi_axis(pass.shape, false);
  parallel_for(std::ssize(extents), 256 * std::int64_t{down.bins + across.bins},
               [&](auto begin, auto end) {
                 for (std::int64_t box = begin; box < end; ++box) {
                   const Real* row = pass.row_of(box);
                   extents[box] = {roi_image(row, pass.shape.batch), box,
                                   roi_extent(row, pass.rule, down, {0, down.bins}, is_pooled),
                                   roi_extent(row, pass.rule, across, {0, across.bins}, is_pooled)};
                 }
               });
  std::ranges::sort(extents, {}, [](const Extent& of) { return std::pair(of.image, of.box); });
  return extents;
}

// Without sums, it writes zeros.
template <class Scatter, class Real>
void write_tile(const double* sums, const Tile& tile, const RoiShape& shape, Real* image) {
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

template <class Scatter, class Real>
void scatter_by_tiles(const Pass<Real>& pass) {
  const RoiShape& shape = pass.shape;
  const std::vector<Extent> extents = find_extents(pass, Scatter::kIsPooled);
  const int width = even_run(shape.width, kWidestTile);
  const std::int64_t across = divide_up(shape.width, width);
  const std::int64_t blocks = divide_up(shape.channels, Scatter::kBlock);
  const std::int64_t strips = shape.batch * blocks * across;
  const auto share = static_cast<int>(divide_up(shape.height, divide_up(thread_count(), strips)));
  const int height = even_run(shape.height, std::min(share, kTileSums / Scatter::kBlock / width));
  const std::int64_t down = divide_up(shape.height, height), tasks = strips * down;
  const std::int64_t bytes = 8 * pass.arrays.grad.bytes() + pass.arrays.result.bytes();
  parallel_for(tasks, bytes / tasks, [&](auto begin, auto end) {
    Scatter scatter;
    std::vector<double> sums;
    for (std::int64_t task = begin; task < end; ++task) {
      const std::int64_t block = task / across / down, image = block / blocks;
      const Tile tile{nth_run(static_cast<int>(block % blocks), Scatter::kBlock, shape.channels),
                      nth_run(static_cast<int>(task / across % down), height, shape.height),
                      nth_run(static_cast<int>(task % across), width, shape.width)};
      sums.clear();
      for (const Extent& extent : std::ranges::equal_range(extents, image, {}, &Extent::image)) {
        if (!ranges_meet(extent.rows, tile.rows) || !ranges_meet(extent.columns, tile.columns))
          continue;
        sums.resize(Scatter::kBlock * (tile.area() + kLanes<std::int32_t>));
        scatter.add(pass, extent.box, tile, sums.data());
      }
      Real* result = pass.arrays.result.template data<Real>();
      write_tile<Scatter>(sums.empty() ? nullptr : sums.data(), tile, shape,
                          result + image * shape.channels * shape.height * shape.width);
    }
  });
}

}  // namespace

void scatter_aligned(const RoiGradients& arrays, const RoiOptions& options) {
  visit_real_for(arrays.grad.dtype, [&]<class Real>() {
    const Pass<Real> pass{roi_shape(arrays), roi_rule<Real>(options), arrays};
    if (pass.shape.channels <= 12) return scatter_by_tiles<AlignedScatter<Real, 4>>(pass);
    scatter_by_tiles<AlignedScatter<Real, 32>>(pass);
  });
}

void scatter_pooled(const RoiGradients& arrays, double spatial_scale, DType box_dtype) {
  visit_real_for(arrays.grad.dtype, [&]<class Real>() {
    scatter_by_tiles<PooledScatter<Real>>(
        Pass<Real>{roi_shape(arrays), roi_rule<Real>({spatial_scale}, box_dtype), arrays});
  });
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
