// What one box adds to a tile, in the backward pass of each ROI op; see roi_tiles-inl.hpp.
#define HWY_TARGET_INCLUDE "backend/cpu/roi_backward.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <array>
#include <vector>

#include "backend/cpu/roi_backward-inl.hpp"
#include "backend/cpu/roi_sums-inl.hpp"
#include "backend/cpu/roi_taps-inl.hpp"
#include "backend/cpu/roi_tiles-inl.hpp"
#include "backend/portable/divider.h"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

template <class Real, int block, class Sums = DenseSums<Real, block>>
struct AlignedScatter {
  static Range extent(const Real* box, RoiRule<Real> rule, RoiAxis axis) {
    return roi_extent(box, rule, axis, {0, axis.bins});
  }

  Sums sums;
  RoiTaps<Real> row_taps, column_taps;

  void add(const RoiPass<Real>& pass, std::int64_t box, const PixelTile& tile) {
    const BinTaps<Real> rows =
        row_taps.list(pass.row_of(box), pass.rule, roi_axis(pass.shape, true), tile.rows);
    if (rows.all().empty()) return;
    const BinTaps<Real> columns =
        column_taps.list(pass.row_of(box), pass.rule, roi_axis(pass.shape, false), tile.columns);
    const Real* grad = pass.grad_of(box, tile.channels.begin);
    const int channels = std::min(block, tile.depth());
    alignas(64) std::array<double, block> incoming{};
    for (int row = 0; row < rows.bins(); ++row) {
      for (int column = 0; column < columns.bins() && !rows[row].empty(); ++column) {
        if (columns[column].empty()) continue;
        const Real* from = grad + row * columns.bins() + column;
        for (int channel = 0; channel < channels; ++channel)
          incoming[channel] = from[channel * pass.bins()];
        sums.add_bin(incoming.data(), rows[row], columns[column], tile.width());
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

// Lanes run across the bins to check their argmax. One that is outside its bin or the tile goes to
// a spare place.
template <class Real, class Sums>
struct PooledScatter {
  static constexpr int kStep = kLanes<std::int32_t>;

  static Range extent(const Real* box, RoiRule<Real> rule, RoiAxis axis) {
    const RoiSpan span = pooled_span(box, rule, axis);
    return {roi_bin(span, 0, axis.length).begin, roi_bin(span, axis.bins - 1, axis.length).end};
  }

  Sums sums;

  // Of the bins in the rows that touch the tile, and clipped to it.
  std::vector<std::int32_t> tops, bottoms, lefts, rights, places;
  std::vector<Range> rows, columns;

  static void clip_bins(const RoiPass<Real>& pass, const Real* box, bool is_vertical, Range pixels,
                        std::vector<Range>& bins) {
    const RoiAxis axis = roi_axis(pass.shape, is_vertical);
    const RoiSpan span = pooled_span(box, pass.rule, axis);
    bins.resize(axis.bins);
    for (int bin = 0; bin < axis.bins; ++bin)
      bins[bin] = common_part(roi_bin(span, bin, axis.length), pixels);
  }

  // Returns those bins.
  Range place_bins(const RoiPass<Real>& pass, const Real* box, const PixelTile& tile) {
    clip_bins(pass, box, true, tile.rows, rows);
    clip_bins(pass, box, false, tile.columns, columns);
    int first = 0, end = pass.shape.bin_rows;
    while (first < end && rows[first].begin >= rows[first].end) ++first;
    while (first < end && rows[end - 1].begin >= rows[end - 1].end) --end;

    for (auto* list : {&tops, &bottoms, &lefts, &rights}) list->resize(pass.bins() + kStep);
    const int across = pass.shape.bin_columns;
    for (int row = first, bin = first * across; row < end; ++row) {
      const Range down = rows[row];
      for (const Range column : columns) {
        tops[bin] = down.begin, bottoms[bin] = down.end;
        lefts[bin] = column.begin, rights[bin] = column.end;
        ++bin;
      }
    }
    return {first * across, end * across};
  }

  // It works on copies, since a vector store may alias anything else.
  void find_places(const std::int32_t* argmax, Range bins, RoiShape shape, Divider by_width,
                   PixelTile tile, std::int32_t* to) const {
    const Tag<std::int32_t> integers;
    const auto spare = count_from(tile.area()), last = splat(shape.height * shape.width - 1);
    const std::int32_t *top = tops.data(), *bottom = bottoms.data();
    const std::int32_t *left = lefts.data(), *right = rights.data();
    for (int at = bins.begin; at < bins.end; at += kStep) {
      const auto given = load_first(integers, argmax + at, std::min(kStep, bins.end - at));
      const auto pixel = hn::Min(hn::Max(given, splat(0)), last);
      const auto y =
          hn::BitCast(integers, quotients_of(hn::BitCast(Tag<std::uint32_t>(), pixel), by_width));
      const auto x = pixel - y * splat(shape.width);
      const auto is_inside = hn::And(hn::AndNot(y < load(top + at), y < load(bottom + at)),
                                     hn::AndNot(x < load(left + at), x < load(right + at)));
      const auto place =
          (y - splat(tile.rows.begin)) * splat(tile.width()) + x - splat(tile.columns.begin);
      store(hn::IfThenElse(hn::And(is_inside, pixel == given), place, spare), to + at);
    }
  }

  template <int count>
  HWY_INLINE void add_channels(const Real* grad, std::int64_t pitch, Range bins, int first) {
    const std::int32_t* place = places.data();
    for (int bin = bins.begin; bin < bins.end; ++bin) {
      for (int i = 0; i < count; ++i) {
        sums.add(first + i, place[i * (pitch + kStep) + bin], grad[i * pitch + bin]);
      }
    }
  }

  void add(const RoiPass<Real>& pass, std::int64_t box, const PixelTile& tile) {
    // Neighbouring bins often share a pixel, so one channel's additions would wait for each other.
    constexpr int kTogether = 4;
    const Range bins = place_bins(pass, pass.row_of(box), tile);
    const Divider by_width = divider_of(pass.shape.width);
    const std::int64_t pitch = pass.bins();
    places.resize(kTogether * (pitch + kStep));
    const std::int32_t* argmax = pass.arrays.argmax.template data<std::int32_t>() +
                                 (box * pass.shape.channels + tile.channels.begin) * pitch;
    for (int first = 0; first < tile.depth();) {
      const int count = first + kTogether <= tile.depth() ? kTogether : 1;
      const Real* grad = pass.grad_of(box, tile.channels.begin + first);
      for (int i = 0; i < count; ++i) {
        find_places(argmax + (first + i) * pitch, bins, pass.shape, by_width, tile,
                    &places[i * (pitch + kStep)]);
      }
      if (count == 1) {
        add_channels<1>(grad, pitch, bins, first);
      } else {
        add_channels<kTogether>(grad, pitch, bins, first);
      }
      first += count;
    }
  }
};

// They pay if most pixels get no term. A bin passes `terms` at most.
bool takes_sparse_sums(const RoiGradients& arrays, double terms) {
  return arrays.result.dtype == arrays.grad.dtype &&
         4 * terms * static_cast<double>(arrays.grad.size()) <
             static_cast<double>(arrays.result.size());
}

}  // namespace

void scatter_aligned(const RoiGradients& arrays, const RoiOptions& options) {
  visit_real_for(arrays.grad.dtype, [&]<class Real>() {
    const RoiPass<Real> pass{roi_shape(arrays), roi_rule<Real>(options), arrays};
    const double taps = 2 * static_cast<double>(options.sampling_ratio);
    if (taps > 0 && takes_sparse_sums(arrays, taps * taps)) {
      return scatter_by_tiles<AlignedScatter<Real, 4, SparseSums<Real>>>(
          pass, even_run(pass.shape.channels, 4));
    }
    if (pass.shape.channels == 1) return scatter_by_tiles<AlignedScatter<Real, 1>>(pass, 1);
    if (pass.shape.channels <= 12) return scatter_by_tiles<AlignedScatter<Real, 4>>(pass, 4);
    scatter_by_tiles<AlignedScatter<Real, 32>>(pass, 32);
  });
}

void scatter_pooled(const RoiGradients& arrays, double spatial_scale, DType box_dtype) {
  visit_real_for(arrays.grad.dtype, [&]<class Real>() {
    const RoiPass<Real> pass{roi_shape(arrays), roi_rule<Real>({spatial_scale}, box_dtype), arrays};
    if (takes_sparse_sums(arrays, 4)) {
      return scatter_by_tiles<PooledScatter<Real, SparseSums<Real>>>(
          pass, even_run(pass.shape.channels, 4));
    }
    scatter_by_tiles<PooledScatter<Real, DenseSums<Real, 1>>>(pass,
                                                              even_run(pass.shape.channels, 16));
  });
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
