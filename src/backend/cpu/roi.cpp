// A task is one box and a block of channels. Lanes run across the channels, which share their bins;
// or, in planar features, along the rows of a bin.
#define HWY_TARGET_INCLUDE "backend/cpu/roi.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <array>
#include <limits>

#include "backend/common/roi.hpp"
#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/order-inl.hpp"
#include "backend/cpu/roi_backward-inl.hpp"
#include "backend/roi.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

constexpr int kChannelBlock = 128;

struct Box {
  std::int64_t image;  // -1 for padding.
  RoiSpan rows, columns;
};

template <class Real>
Box read_box(const Real* row, double spatial_scale, const RoiShape& shape) {
  const auto scale = static_cast<Real>(spatial_scale);
  return {roi_image(row, shape.batch), roi_span(row[2], row[4], scale, shape.bin_rows),
          roi_span(row[1], row[3], scale, shape.bin_columns)};
}

// The pixel of each channel's maximum in a bin that is not empty.
template <class T>
void find_winners(const T* image, const RoiShape& shape, int channels, Range rows, Range columns,
                  KeyFor<T>* HWY_RESTRICT winners) {
  using Key = KeyFor<T>;
  alignas(64) std::array<Key, kChannelBlock> best;
  best.fill(kLowestKey<Key>);
  std::fill_n(winners, kChannelBlock, rows.begin * shape.width + columns.begin);
  for (int y = rows.begin; y < rows.end; ++y) {
    for (int x = columns.begin; x < columns.end; ++x) {
      const int pixel = y * shape.width + x;
      const T* from = image + std::int64_t{pixel} * shape.channels;
      for_each_vector<kLanes<Key>>(0, channels, [&](int at, int count) {
        const Vector<Key> key = load_keys(from + at, count);
        const Vector<Key> so_far = load(&best[at]);
        const auto wins = key > so_far;
        store(hn::IfThenElse(wins, key, so_far), &best[at]);
        store(hn::IfThenElse(wins, splat<Key>(pixel), load(winners + at)), winners + at);
      });
    }
  }
}

// The same for one plane.
template <class T>
KeyFor<T> find_winner(const T* plane, int width, Range rows, Range columns) {
  using Key = KeyFor<T>;
  const Tag<Key> keys;
  auto best = splat(kLowestKey<Key>), winners = splat<Key>(rows.begin * width + columns.begin);
  for (int y = rows.begin; y < rows.end; ++y) {
    for_each_vector<kLanes<Key>>(y * width + columns.begin, y * width + columns.end,
                                 [&](int at, int count) {
                                   const Vector<Key> key = load_keys(plane + at, count);
                                   const auto wins = hn::And(key > best, hn::FirstN(keys, count));
                                   best = hn::IfThenElse(wins, key, best);
                                   winners = hn::IfThenElse(wins, count_from<Key>(at), winners);
                                 });
  }
  const auto is_greatest = best == hn::MaxOfLanes(keys, best);
  return hn::GetLane(hn::MinOfLanes(
      keys, hn::IfThenElse(is_greatest, winners, splat(std::numeric_limits<Key>::max()))));
}

// `features`, `values` and `argmax` start at the block's first channel.
template <class T>
void pool_box(const T* features, bool is_planar, const RoiShape& shape, const Box& box,
              int channels, T* values, std::int32_t* argmax) {
  const std::int64_t bins = std::int64_t{shape.bin_rows} * shape.bin_columns;
  const std::int64_t pixels = std::int64_t{shape.height} * shape.width;
  const std::int64_t pixel_pitch = is_planar ? 1 : shape.channels,
                     channel_pitch = is_planar ? pixels : 1;
  alignas(64) std::array<KeyFor<T>, kChannelBlock> winners;
  for (int bin = 0; bin < bins; ++bin) {
    const Range rows = roi_bin(box.rows, bin / shape.bin_columns, shape.height);
    const Range columns = roi_bin(box.columns, bin % shape.bin_columns, shape.width);
    if (box.image < 0 || rows.begin >= rows.end || columns.begin >= columns.end) {
      for (int channel = 0; channel < channels; ++channel) {
        values[channel * bins + bin] = T{};
        argmax[channel * bins + bin] = -1;
      }
      continue;
    }
    const T* image = features + box.image * pixels * shape.channels;
    if (is_planar) {
      for (int channel = 0; channel < channels; ++channel) {
        winners[channel] = find_winner(image + channel * pixels, shape.width, rows, columns);
      }
    } else {
      find_winners(image, shape, channels, rows, columns, winners.data());
    }
    for (int channel = 0; channel < channels; ++channel) {
      values[channel * bins + bin] =
          image[winners[channel] * pixel_pitch + channel * channel_pitch];
      argmax[channel * bins + bin] = static_cast<std::int32_t>(winners[channel]);
    }
  }
}

struct Roi final : RoiKernels {
  void roi_pool(Launch& /*launch*/, const View& features, bool is_planar, const View& boxes,
                const View& values, const View& argmax, double spatial_scale) const override {
    const RoiShape shape = roi_shape(features, values);
    const std::int64_t bins = std::int64_t{shape.bin_rows} * shape.bin_columns;
    const std::int64_t blocks = divide_up(shape.channels, kChannelBlock);
    const std::int64_t tasks = boxes.shape[0] * blocks;
    const std::int64_t reads = is_planar ? 64 : 8;  // For each output, at a guess.
    parallel_for(tasks, reads * values.bytes() / tasks, [&](auto begin, auto end) {
      for (std::int64_t task = begin; task < end; ++task) {
        const std::int64_t row = task / blocks;
        const int first = static_cast<int>(task % blocks) * kChannelBlock;
        const Box box = boxes.dtype == DType::float64
                            ? read_box(boxes.data<double>() + 5 * row, spatial_scale, shape)
                            : read_box(boxes.data<float>() + 5 * row, spatial_scale, shape);
        const std::int64_t start = (row * shape.channels + first) * bins;
        visit_dtype<kOrdered>(features.dtype, [&]<class T>() {
          pool_box(features.data<T>() + first * features.strides[3], is_planar, shape, box,
                   std::min(kChannelBlock, shape.channels - first), values.data<T>() + start,
                   argmax.data<std::int32_t>() + start);
        });
      }
    });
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
