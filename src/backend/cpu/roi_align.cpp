// A task is one box and a block of channels, which share the box's taps. With many channels side by
// side, lanes run across them. Otherwise they run along the image's rows to blend those into a
// line, and then across the bins to blend the line. Both add the same terms in the same order.
#define HWY_TARGET_INCLUDE "backend/cpu/roi_align.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "backend/common/roi.hpp"
#include "backend/copy.hpp"
#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/roi_backward-inl.hpp"
#include "backend/cpu/roi_taps-inl.hpp"
#include "backend/cpu/simd-inl.hpp"
#include "backend/roi_align.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

// Lanes run across the channels if there are this many.
constexpr int kManyChannels = 8;

constexpr int kChannelBlock = 256, kBinBlock = 64;

// Some channels of one box, and where their values go.
template <class T>
struct Task {
  const T* image;
  T* values;
  int channels;
  std::int64_t row_pitch, pixel_pitch, channel_pitch;
  const RoiTaps<RealFor<T>>& rows;
  const RoiTaps<RealFor<T>>& columns;
};

// Several vectors of neighbouring elements, each blended over some rows. The last has `count`
// lanes.
template <int vectors, class T, class Real>
HWY_INLINE auto blend_rows(const T* from, std::int64_t pitch, std::span<const RoiTap<Real>> rows,
                           int count) {
  std::array<Vector<Real>, vectors> sums;
  sums.fill(splat(Real{}));
  for (const auto [weight, row] : rows) {
    for (int i = 0; i < vectors; ++i) {
      const int lanes = i + 1 < vectors ? kLanes<Real> : count;
      sums[i] = hn::MulAdd(splat(weight), load_real(from + row * pitch + i * kLanes<Real>, lanes),
                           sums[i]);
    }
  }
  return sums;
}

template <int vectors, class T>
HWY_INLINE void blend_bin(const Task<T>& task, int row, int column, int channel, int count, T* to) {
  using Real = RealFor<T>;
  std::array<Vector<Real>, vectors> sums;
  sums.fill(splat(Real{}));
  for (const auto [weight, x] : task.columns[column]) {
    const auto blended = blend_rows<vectors>(task.image + x * task.pixel_pitch + channel,
                                             task.row_pitch, task.rows[row], count);
    for (int i = 0; i < vectors; ++i) sums[i] = hn::MulAdd(splat(weight), blended[i], sums[i]);
  }
  for (int i = 0; i < vectors; ++i) store_real(sums[i], to + channel + i * kLanes<Real>);
}

template <class T>
void align_across_channels(Launch& launch, const Task<T>& task) {
  constexpr int kStep = kLanes<RealFor<T>>, kPitch = kChannelBlock + 16;
  const int across = task.columns.bins(), bins = task.rows.bins() * across;
  alignas(64) std::array<T, kBinBlock * kPitch> tile;
  for (int first = 0; first < bins; first += kBinBlock) {
    const int count = std::min(kBinBlock, bins - first);
    for (int bin = 0; bin < count; ++bin) {
      const int row = (first + bin) / across, column = (first + bin) % across;
      int channel = 0;
      for (; channel + 4 * kStep <= task.channels; channel += 4 * kStep) {
        blend_bin<4>(task, row, column, channel, kStep, &tile[bin * kPitch]);
      }
      for (; channel < task.channels; channel += kStep) {
        blend_bin<1>(task, row, column, channel, std::min(kStep, task.channels - channel),
                     &tile[bin * kPitch]);
      }
    }
    const Dims shape{task.channels, count};
    copy_kernels().transpose(launch, {tile.data(), 0, kDTypeOf<T>, shape, {1, kPitch}},
                             {task.values, first, kDTypeOf<T>, shape, {bins, 1}});
  }
}

// The vectors of an image's row that a box reads, laid end to end, and its bins' taps into them.
template <class Real>
struct Line {
  static constexpr int kStep = kLanes<Real>;

  std::vector<std::int64_t> starts;  // Of each vector, in the image's row.
  std::vector<Real> values;          // After a vector of zeros, for bins that run out of taps.

  // For each vector of bins, the number of its taps; and then a vector for each of those.
  std::vector<int> depths;
  std::vector<IndexFor<Real>> places;
  std::vector<Real> weights;

  // A bin's taps may start before the last bin's have ended.
  std::size_t place_of(std::int64_t element) {
    for (std::size_t at = starts.size(); at > 0 && at + 2 > starts.size(); --at) {
      const std::int64_t lane = element - starts[at - 1];
      if (lane >= 0 && lane < kStep) return at * kStep + lane;
    }
    starts.push_back(element);
    return starts.size() * kStep;
  }

  HWY_NOINLINE void lay_out(const RoiTaps<Real>& columns, std::int64_t pixel_pitch) {
    starts.clear(), depths.clear(), places.clear(), weights.clear();
    for (int first = 0; first < columns.bins(); first += kStep) {
      const int count = std::min(kStep, columns.bins() - first);
      std::size_t depth = 0;
      for (int lane = 0; lane < count; ++lane)
        depth = std::max(depth, columns[first + lane].size());
      const std::size_t start = places.size();
      depths.push_back(static_cast<int>(depth));
      places.resize(start + depth * kStep);
      weights.resize(places.size());
      for (int lane = 0; lane < count; ++lane) {
        std::size_t at = start + lane;
        for (const auto [weight, x] : columns[first + lane]) {
          places[at] = static_cast<IndexFor<Real>>(place_of(x * pixel_pitch));
          weights[at] = weight;
          at += kStep;
        }
      }
    }
    values.resize((starts.size() + 1) * kStep);
  }
};

template <class T>
void align_along_rows(const Task<T>& task, Line<RealFor<T>>& line) {
  using Real = RealFor<T>;
  constexpr int kStep = kLanes<Real>;
  line.lay_out(task.columns, task.pixel_pitch);
  const std::int64_t row_length = task.row_pitch - task.pixel_pitch + 1;
  T* to = task.values;
  for (int channel = 0; channel < task.channels; ++channel) {
    for (int row = 0; row < task.rows.bins(); ++row) {
      Real* blended = line.values.data();
      for (const std::int64_t start : line.starts) {
        const auto count = static_cast<int>(std::min<std::int64_t>(kStep, row_length - start));
        store(blend_rows<1>(task.image + channel * task.channel_pitch + start, task.row_pitch,
                            task.rows[row], count)[0],
              blended += kStep);
      }
      std::size_t at = 0;
      int remaining = task.columns.bins();
      for (const int depth : line.depths) {
        Vector<Real> sum = splat(Real{});
        for (int tap = 0; tap < depth; ++tap, at += kStep) {
          sum = hn::MulAdd(load(&line.weights[at]),
                           hn::GatherIndex(Tag<Real>(), line.values.data(), load(&line.places[at])),
                           sum);
        }
        store_real(sum, to, std::min(kStep, remaining));
        to += std::min(kStep, remaining);
        remaining -= kStep;
      }
    }
  }
}

template <class T>
void align_boxes(Launch& launch, const View& features, bool is_planar, const View& boxes,
                 const View& values, const RoiOptions& options) {
  using Real = RealFor<T>;
  const RoiShape shape = roi_shape(features, values);
  const RoiRule<Real> rule = roi_rule<Real>(options);
  const std::int64_t bins = shape.bin_rows * shape.bin_columns, pixels = shape.height * shape.width;
  const std::int64_t pixel_pitch = is_planar ? 1 : shape.channels;
  const std::int64_t channel_pitch = is_planar ? pixels : 1;

  // A few boxes are cut finer, to keep all threads busy.
  const int block = even_run(shape.channels, static_cast<int>(std::clamp<std::int64_t>(
                                                 boxes.shape[0] * shape.channels / thread_count(),
                                                 is_planar ? 1 : 64, kChannelBlock)));
  const int step = is_planar ? block : static_cast<int>(round_up(block, 16));
  const std::int64_t blocks = divide_up(shape.channels, step), tasks = boxes.shape[0] * blocks;
  const std::int64_t reads = options.sampling_ratio > 0 ? 8 * bins : 8 * bins + pixels / 16;
  parallel_for(tasks, reads * std::max(block, 4) * 4, [&](auto begin, auto end) {
    RoiTaps<Real> rows, columns;
    Line<Real> line;
    for (std::int64_t index = begin; index < end; ++index) {
      const Real* box = boxes.data<Real>() + 5 * (index / blocks);
      const Range channels = nth_run(static_cast<int>(index % blocks), step, shape.channels);
      const int count = channels.end - channels.begin;
      T* to = values.data<T>() + (index / blocks * shape.channels + channels.begin) * bins;
      const std::int64_t image = roi_image(box, shape.batch);
      if (image < 0) {
        std::fill_n(to, count * bins, T{});
        continue;
      }
      rows.list(box, rule, roi_axis(shape, true));
      columns.list(box, rule, roi_axis(shape, false));
      const T* from =
          features.data<T>() + image * pixels * shape.channels + channels.begin * channel_pitch;
      const Task<T> task{from,          to,   count,  shape.width * pixel_pitch, pixel_pitch,
                         channel_pitch, rows, columns};
      if (is_planar || shape.channels < kManyChannels) {
        align_along_rows(task, line);
      } else {
        align_across_channels(launch, task);
      }
    }
  });
}

struct RoiAlign final : RoiAlignKernels {
  void roi_align(Launch& launch, const View& features, bool is_planar, const View& boxes,
                 const View& values, const RoiOptions& options) const override {
    visit_pixel(features.dtype, [&]<class T>() {
      align_boxes<T>(launch, features, is_planar, boxes, values, options);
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
