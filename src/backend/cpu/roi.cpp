// Lanes run across a block of channels, whose keys a slab holds for many boxes; see
// roi_slab-inl.hpp. In a few large planes they run along the rows of a bin.
#define HWY_TARGET_INCLUDE "backend/cpu/roi.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "backend/common/roi.hpp"
#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/roi_backward-inl.hpp"
#include "backend/cpu/roi_keys-inl.hpp"
#include "backend/cpu/roi_schedule.hpp"
#include "backend/roi.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

struct Pass {
  const View& features;
  bool is_planar;
  const View &boxes, &values, &argmax;
  double spatial_scale;
  RoiShape shape;

  bool runs_along_rows() const { return is_planar && has_few_large_planes(shape); }
};

// The pixels of the rows and columns of bins, for each box of a run.
class RunBins {
 public:
  explicit RunBins(const Pass& pass) : pass_(pass) {}

  void place(const BoxRun& run) {
    if (run.boxes.data() == placed_) return;
    placed_ = run.boxes.data();
    lines_.clear();
    visit_real_for(pass_.boxes.dtype, [&]<class Real>() {
      const RoiRule<Real> rule = roi_rule<Real>({pass_.spatial_scale});
      for (const std::int64_t box : run.boxes) {
        for (const bool is_vertical : {true, false}) {
          const RoiAxis axis = roi_axis(pass_.shape, is_vertical);
          const RoiSpan span = pooled_span(pass_.boxes.data<Real>() + 5 * box, rule, axis);
          for (int bin = 0; bin < axis.bins; ++bin) {
            lines_.push_back(roi_bin(span, bin, run.image < 0 ? 0 : axis.length));
          }
        }
      }
    });
  }

  std::span<const Range> rows(std::size_t box) const { return lines(box).first(down()); }
  std::span<const Range> columns(std::size_t box) const { return lines(box).subspan(down()); }

  Rectangle extent(std::size_t box) const {
    return {{rows(box).front().begin, rows(box).back().end},
            {columns(box).front().begin, columns(box).back().end}};
  }

 private:
  std::size_t down() const { return pass_.shape.bin_rows; }

  std::span<const Range> lines(std::size_t box) const {
    const std::size_t count = down() + pass_.shape.bin_columns;
    return {lines_.data() + box * count, count};
  }

  const Pass& pass_;
  const std::int64_t* placed_ = nullptr;
  std::vector<Range> lines_;
};

// Copies the values that a box's argmax names.
HWY_NOINLINE void fetch_values(const Pass& pass, const BoxRun& run, std::int64_t box) {
  const std::int64_t bins = pass.shape.bin_rows * pass.shape.bin_columns;
  const Dims& strides = pass.features.strides;
  const std::int64_t pitch = pass.is_planar ? 1 : pass.shape.channels;
  visit_word(pass.values.dtype, [&]<class Word>() {
    for (int channel = run.channels.begin; channel < run.channels.end; ++channel) {
      const std::int64_t plane = run.image * strides[0] + channel * strides[3];
      const std::int64_t first = (box * pass.shape.channels + channel) * bins;
      const Word* from = pass.features.data<Word>();
      const std::int32_t* winners = pass.argmax.data<std::int32_t>() + first;
      Word* to = pass.values.data<Word>() + first;
      for (std::int64_t bin = 0; bin < bins; ++bin) {
        to[bin] = winners[bin] < 0 ? Word{} : from[plane + winners[bin] * pitch];
      }
    }
  });
}

template <class Key>
void pool_along_rows(const Pass& pass, const KeyCodec<Key>& codec, std::span<const BoxRun> runs) {
  const RoiShape& shape = pass.shape;
  RunBins bins(pass);
  for (const BoxRun& run : runs) {
    bins.place(run);
    for (std::size_t index = 0; index < run.boxes.size(); ++index) {
      const std::int64_t first = run.boxes[index] * shape.channels + run.channels.begin;
      auto* to = pass.argmax.data<std::int32_t>() + first * shape.bin_rows * shape.bin_columns;
      for (int channel = run.channels.begin; channel < run.channels.end; ++channel) {
        const std::int64_t plane = run.image * shape.channels + channel;
        for (const Range rows : bins.rows(index)) {
          for (const Range columns : bins.columns(index)) {
            const Rectangle bin{rows, columns};
            *to++ = bin.area() == 0 ? -1 : codec.find_winner(pass.features, plane, bin);
          }
        }
      }
      fetch_values(pass, run, run.boxes[index]);
    }
  }
}

template <class Key>
struct Maxima {
  Block<Key> keys, pixels;

  HWY_INLINE Maxima(Key key, Key pixel) {
    keys.fill(splat(key));
    pixels.fill(splat(pixel));
  }

  // Of pixels that the slab holds, in an image of this width.
  HWY_INLINE void take(const Slab<Key>& slab, const Rectangle& bin, int width) {
    const std::int64_t length = std::int64_t{bin.columns.end - bin.columns.begin} * kBlock<Key>;
    const Key* row = slab.at(bin.rows.begin, bin.columns.begin);
    for (int y = bin.rows.begin; y < bin.rows.end; ++y, row += slab.row_pitch()) {
      Vector<Key> pixel = splat<Key>(y * width + bin.columns.begin);
      for (const Key* from = row; from != row + length; from += kBlock<Key>) {
        for (int i = 0; i < kBlockVectors; ++i) {
          const Vector<Key> key = load(from + i * kLanes<Key>);
          pixels[i] = hn::IfThenElse(key > keys[i], pixel, pixels[i]);
          keys[i] = hn::Max(key, keys[i]);
        }
        pixel += splat<Key>(1);
      }
    }
  }
};

template <class Key>
struct BlockPooler {
  Slab<Key> slab;
  BinWriter<Key> values, argmax;
  Key zero;
  int width;

  HWY_INLINE void put(const Maxima<Key>& maxima) {
    values.put(maxima.keys);
    argmax.put(maxima.pixels);
  }

  // For a box that is too large for the slab.
  HWY_NOINLINE void pool_in_chunks(const Rectangle& bin) {
    Maxima<Key> maxima(kLowestKey<Key>, bin.rows.begin * width + bin.columns.begin);
    for (int y = bin.rows.begin; y < bin.rows.end; ++y) {
      for (int x = bin.columns.begin; x < bin.columns.end; x = slab.held().columns.end) {
        slab.load({{y, y + 1}, {x, x + std::min(Slab<Key>::kChunk, bin.columns.end - x)}});
        maxima.take(slab, slab.held(), width);
      }
    }
    put(maxima);
  }

  HWY_NOINLINE void pool(const RunBins& bins, std::size_t box) {
    const Rectangle extent = bins.extent(box);
    const bool is_held = slab.tries_to_hold(extent, extent.area());
    const std::span<const Range> across = bins.columns(box);
    for (const Range rows : bins.rows(box)) {
      for (const Range columns : across) {
        const bool is_empty = rows.begin >= rows.end || columns.begin >= columns.end;
        if (!is_empty && !is_held) {
          pool_in_chunks({rows, columns});
          continue;
        }
        Maxima<Key> maxima(is_empty ? zero : kLowestKey<Key>,
                           is_empty ? -1 : rows.begin * width + columns.begin);
        if (!is_empty) maxima.take(slab, {rows, columns}, width);
        put(maxima);
      }
    }
  }
};

template <class Key>
void pool_across_channels(const Pass& pass, const KeyCodec<Key>& codec,
                          std::span<const BoxRun> runs, const View& slabs, std::int64_t share) {
  BlockPooler<Key> pooler{{pass.features, pass.is_planar, codec.read, slabs, share},
                          {pass.values, codec.write},
                          {pass.argmax, write_keys<std::int32_t, Key>},
                          codec.zero,
                          pass.shape.width};
  RunBins bins(pass);
  for (const BoxRun& run : runs) {
    bins.place(run);
    Rectangle all{};
    std::int64_t reads = 0;
    for (std::size_t index = 0; index < run.boxes.size(); ++index) {
      all = all.joined(bins.extent(index));
      reads += bins.extent(index).area();
    }
    pooler.slab.choose(run.image, run.channels);
    pooler.slab.tries_to_hold(all, kSlabGain * reads);
    for (std::size_t index = 0; index < run.boxes.size(); ++index) {
      pooler.values.start(run.boxes[index], run.channels);
      pooler.argmax.start(run.boxes[index], run.channels);
      pooler.pool(bins, index);
      if (pooler.slab.has_lost_bits()) fetch_values(pass, run, run.boxes[index]);
    }
  }
}

template <class Key>
void pool_boxes(Launch& launch, const Pass& pass, const KeyCodec<Key>& codec) {
  const bool is_by_rows = pass.runs_along_rows();
  const std::int64_t cost = (is_by_rows ? 64 : 4) * pass.argmax.bytes();  // At a guess.
  const RoiSchedule schedule(pass.boxes, pass.shape, is_by_rows ? 1 : kBlock<Key>, cost,
                             is_by_rows ? 4 : 1);
  const View slabs =
      is_by_rows ? View{} : Slab<Key>::allocate(launch, pass.features, schedule.shares());
  parallel_for(schedule.shares(), cost / schedule.shares(), [&](auto begin, auto end) {
    for (std::int64_t share = begin; share < end; ++share) {
      if (is_by_rows) {
        pool_along_rows(pass, codec, schedule[share]);
      } else {
        pool_across_channels(pass, codec, schedule[share], slabs, share);
      }
    }
  });
}

struct Roi final : RoiKernels {
  void roi_pool(Launch& launch, const View& features, bool is_planar, const View& boxes,
                const View& values, const View& argmax, double spatial_scale) const override {
    const Pass pass{
        features, is_planar, boxes, values, argmax, spatial_scale, roi_shape(features, values)};
    visit_dtype<kOrdered>(features.dtype,
                          [&]<class T>() { pool_boxes(launch, pass, key_codec<T>()); });
  }

  void roi_pool_backward(Launch& /*launch*/, const RoiGradients& arrays, double spatial_scale,
                         DType box_dtype) const override {
    scatter_pooled(arrays, spatial_scale, box_dtype);
  }
};

}  // namespace

const RoiKernels& roi_kernels() { return instance<Roi>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
