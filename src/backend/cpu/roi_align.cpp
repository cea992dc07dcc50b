// Lanes run across a block of channels, which a slab holds for many boxes; see roi_slab-inl.hpp.
// Pixels that are read too seldom for that are read where they lie, and planar ones along their
// rows; see roi_line-inl.hpp. Every way adds the same terms in the same order.
#define HWY_TARGET_INCLUDE "backend/cpu/roi_align.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <array>
#include <span>

#include "backend/common/roi.hpp"
#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/roi_backward-inl.hpp"
#include "backend/cpu/roi_line-inl.hpp"
#include "backend/cpu/roi_schedule.hpp"
#include "backend/cpu/roi_slab-inl.hpp"
#include "backend/cpu/roi_table-inl.hpp"
#include "backend/roi_align.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

template <class Real>
struct Pass {
  const View& features;
  bool is_planar;
  const View &boxes, &values;
  RoiRule<Real> rule;
  RoiShape shape;
};

// A row of bins. read(y, x, i) gives a pixel's i-th vector. `rows` may be an array, which stays in
// registers.
template <class Real, class Rows, class Read>
HWY_INLINE void blend_bins(const Rows rows, const BinTaps<Real> columns, const Read read,
                           BinWriter<Real>& writer) {
  for (int column = 0; column < columns.bins(); ++column) {
    Block<Real> sums;
    sums.fill(splat(Real{}));
    for (const auto [column_weight, x] : columns[column]) {
      for (int i = 0; i < kBlockVectors; ++i) {
        Vector<Real> sum = splat(Real{});
        for (const auto [weight, y] : rows) sum = hn::MulAdd(splat(weight), read(y, x, i), sum);
        sums[i] = hn::MulAdd(splat(column_weight), sum, sums[i]);
      }
    }
    writer.put(sums);
  }
}

template <std::size_t count, class Real>
HWY_INLINE std::array<RoiTap<Real>, count> first_taps(Taps<Real> taps) {
  std::array<RoiTap<Real>, count> first;
  for (std::size_t i = 0; i < count; ++i) first[i] = taps[i];
  return first;
}

template <class Real>
HWY_NOINLINE void align_in_slab(const Slab<Real>& slab, const BoxTaps<Real>& box,
                                BinWriter<Real>& writer) {
  const std::int64_t top = slab.held().rows.begin, left = slab.held().columns.begin;
  const auto read = [=, corner = slab.at(slab.held().rows.begin, slab.held().columns.begin),
                     pitch = slab.row_pitch()](int y, int x, int i) {
    return load(corner + (y - top) * pitch + (x - left) * kBlock<Real> + i * kLanes<Real>);
  };
  for (int row = 0; row < box.rows.bins(); ++row) {
    const Taps<Real> rows = box.rows[row];
    switch (rows.size()) {
      case 2: blend_bins(first_taps<2>(rows), box.columns, read, writer); break;
      case 3: blend_bins(first_taps<3>(rows), box.columns, read, writer); break;
      case 4: blend_bins(first_taps<4>(rows), box.columns, read, writer); break;
      default: blend_bins(rows, box.columns, read, writer);
    }
  }
}

// What a share needs for boxes that no slab holds.
template <class Real>
struct Direct {
  const Pass<Real>& pass;
  BinWriter<Real>& writer;
  Line<Real> line = {};

  template <class T>
  HWY_NOINLINE void align(const BoxRun& run, std::int64_t box, const BoxTaps<Real>& taps) {
    const RoiShape& shape = pass.shape;
    const std::int64_t pixels = shape.height * shape.width;
    const std::int64_t pitch = pass.is_planar ? 1 : shape.channels;
    const std::int64_t channel_pitch = pass.is_planar ? pixels : 1;
    const Source<T> image{pass.features.template data<T>() +
                              std::max<std::int64_t>(run.image, 0) * pixels * shape.channels +
                              run.channels.begin * channel_pitch,
                          shape.width * pitch, pitch, channel_pitch};
    const int channels = run.channels.end - run.channels.begin;
    if (pass.is_planar || shape.channels < kManyChannels) {
      const std::int64_t first = box * shape.channels + run.channels.begin;
      T* to = pass.values.template data<T>() + first * shape.bin_rows * shape.bin_columns;
      return align_along_rows(image, taps, channels, line, to);
    }
    const auto read = [=](int y, int x, int i) {
      const int first = std::min(i * kLanes<Real>, channels - 1);
      return load_real(image.data + y * image.row_pitch + x * pitch + first,
                       std::min(kLanes<Real>, channels - first));
    };
    for (int row = 0; row < taps.rows.bins(); ++row) {
      blend_bins(taps.rows[row], taps.columns, read, writer);
    }
  }
};

// The parts that depend on the dtype.
template <class Real>
struct PixelCodec {
  ReadRuns<Real> read;
  WriteRuns<Real> write;
  void (Direct<Real>::*align)(const BoxRun&, std::int64_t, const BoxTaps<Real>&);
};

template <class T, class Real = RealFor<T>>
PixelCodec<Real> pixel_codec() {
  const ReadRuns<Real> read = [](const Runs<Real> runs) {
    runs.template for_each<T>(
        [](const T* from, Real* to, int count) { store(load_real(from, count), to); });
    return false;
  };
  const WriteRuns<Real> write = [](const Runs<Real> runs) {
    runs.template for_each<T>(
        [](T* to, const Real* from, int count) { store_real(load(from), to, count); });
  };
  return {read, write, &Direct<Real>::template align<T>};
}

template <class Real>
void align_runs(const Pass<Real>& pass, const PixelCodec<Real>& codec, std::span<const BoxRun> runs,
                const TapTable<Real>& shared, Slab<Real>* slab) {
  BinWriter<Real> writer(pass.values, codec.write);
  Direct<Real> direct{pass, writer};
  TapTable<Real> own(pass.boxes, pass.rule, pass.shape);

  // Planar pixels are slow to read where they lie.
  const std::int64_t gain = pass.is_planar ? kSlabGain : 1;
  for (const BoxRun& run : runs) {
    if (!shared.holds(run) && !own.holds(run)) own.list(run.boxes);
    const std::span<const ListedBox<Real>> boxes = shared.holds(run) ? shared[run] : own[run];
    if (slab != nullptr) {
      Rectangle all{};
      std::int64_t reads = 0;
      for (const ListedBox<Real>& box : boxes) {
        all = all.joined(box.extent);
        reads += box.reads();
      }
      slab->choose(run.image, run.channels);
      slab->tries_to_hold(all, gain * reads);
    }
    for (std::size_t index = 0; index < run.boxes.size(); ++index) {
      const ListedBox<Real>& box = boxes[index];
      writer.start(run.boxes[index], run.channels);
      if (slab != nullptr && slab->tries_to_hold(box.extent, gain * box.reads() / 2)) {
        align_in_slab(*slab, box.taps, writer);
      } else {
        (direct.*codec.align)(run, run.boxes[index], box.taps);
      }
    }
  }
}

template <class Real>
void align_boxes(Launch& launch, const Pass<Real>& pass, const PixelCodec<Real>& codec) {
  const bool has_slabs = pass.shape.channels >= kManyChannels;
  const std::int64_t pixels = pass.rule.ratio > 0 ? 0 : pass.shape.height * pass.shape.width / 4;
  const std::int64_t cost =
      (32 * pass.shape.bin_rows * std::int64_t{pass.shape.bin_columns} + pixels) *
      pass.boxes.shape[0] * std::max(pass.shape.channels, 4);  // At a guess.

  // A few boxes are cut finer, to keep all threads busy.
  const bool has_few_boxes = pass.boxes.shape[0] < thread_count();
  const RoiSchedule schedule(pass.boxes, pass.shape, !has_slabs && has_few_boxes ? 1 : kBlock<Real>,
                             cost, has_slabs ? 1 : 4);
  const View slabs =
      has_slabs ? Slab<Real>::allocate(launch, pass.features, schedule.shares()) : View{};
  TapTable<Real> shared(pass.boxes, pass.rule, pass.shape);
  shared.list(schedule.common_boxes());
  parallel_for(schedule.shares(), cost / schedule.shares(), [&](auto begin, auto end) {
    for (std::int64_t share = begin; share < end; ++share) {
      if (has_slabs) {
        Slab<Real> slab(pass.features, pass.is_planar, codec.read, slabs, share);
        align_runs(pass, codec, schedule[share], shared, &slab);
      } else {
        align_runs<Real>(pass, codec, schedule[share], shared, nullptr);
      }
    }
  });
}

struct RoiAlign final : RoiAlignKernels {
  void roi_align(Launch& launch, const View& features, bool is_planar, const View& boxes,
                 const View& values, const RoiOptions& options) const override {
    visit_pixel(features.dtype, [&]<class T>() {
      using Real = RealFor<T>;
      const Pass<Real> pass{
          features, is_planar, boxes, values, roi_rule<Real>(options), roi_shape(features, values)};
      align_boxes(launch, pass, pixel_codec<T>());
    });
  }

  void roi_align_backward(Launch& /*launch*/, const RoiGradients& arrays,
                          const RoiOptions& options) const override {
    scatter_aligned(arrays, options);
  }
};

}  // namespace

const RoiAlignKernels& roi_align_kernels() { return instance<RoiAlign>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
