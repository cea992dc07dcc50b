// A task takes a band of windows, for some filters of one group of one image. It copies the band of
// a few channels at a time with its padding, and deals the pixels out into phases, so that strides
// become 1. A tap is then one offset into the copy, and the whole band is one run of vectors,
// however short its rows are. The run also covers the padding between the rows, whose sums nobody
// reads. Many filters share each vector of pixels, in the tiles of a matrix product.
#if defined(TERCET_CPU_MATMUL_CONVOLVE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_MATMUL_CONVOLVE_INL
#undef TERCET_CPU_MATMUL_CONVOLVE_INL
#else
#define TERCET_CPU_MATMUL_CONVOLVE_INL
#endif

#include <algorithm>
#include <numeric>
#include <vector>

#include "backend/cpu/matmul/tile-inl.hpp"
#include "backend/cpu/parallel.hpp"
#include "base/arithmetic.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE::products {

// Along one axis, phase p holds the pixels start(p), start(p) + stride, and so on. Window w finds
// tap t in phase t % count(), at w + shift(t).
struct Phases {
  WindowAxis axis;

  int count() const { return least(axis.size, axis.stride / std::gcd(axis.stride, axis.dilation)); }
  int start(int phase) const { return phase * axis.dilation % axis.stride - axis.before; }
  int shift(int tap) const { return tap * axis.dilation / axis.stride; }
  int reach() const { return shift(axis.size - 1); }
};

template <class Real>
class Convolution {
 public:
  Convolution(const ConvViews& views, const ConvLayer& layer)
      : images_(views.images),
        weights_(views.weights),
        result_(views.result),
        bias_(views.bias),
        layer_(layer),
        tiling_(layer.tiling),
        down_{tiling_.rows},
        across_{tiling_.columns},
        taps_(tap_count(tiling_)),
        pitch_(tiling_.columns.count + across_.reach()),
        is_tiled_(layer.group_filters > kFewFilters),
        band_(even_part(tiling_.rows.count, most_rows(), 1)),
        filters_(even_part(layer.group_filters, kMostFilters, is_tiled_ ? kTileRows : 1)),
        channels_(is_tiled_ ? even_part(layer.group_channels, most_channels(), 1) : 1) {
    // Neither cut changes any sum.
    const std::int64_t threads = thread_count();
    while (is_tiled_ && task_count() % threads != 0 && task_count() < 4 * threads &&
           filters_ > 2 * kTileRows) {
      filters_ = even_part(layer.group_filters, filters_ / 2, kTileRows);
    }
    for (int channel = 0; channel < channels_; ++channel) {
      for (int row = 0; row < tiling_.rows.size; ++row) {
        for (int column = 0; column < tiling_.columns.size; ++column) {
          runs_.push_back(channel * channel_size() +
                          phase_offset(row % down_.count(), column % across_.count()) +
                          down_.shift(row) * pitch_ + across_.shift(column));
        }
      }
    }
  }

  void compute() const {
    const std::int64_t cost = layer_.group_channels * filters_ * sums_size() * (taps_ / 2 + 8);
    parallel_for(task_count(), cost, [&](std::int64_t begin, std::int64_t end) {
      const Buffers buffers{zeroed_buffer<Real>(channels_ * channel_size() + pitch_ + kStep),
                            zeroed_buffer<Real>(kTileRows * weights_pitch()),
                            raw_buffer<Real>(filters_ * sums_size())};
      for (std::int64_t number = begin; number < end; ++number) compute(task_of(number), buffers);
    });
  }

 private:
  static constexpr int kStep = 4 * kLanes<Real>;
  static constexpr int kBandPixels = 2048, kMostCopied = 64 << 10;
  static constexpr int kMostFilters = 128, kMostTerms = 320;

  struct Task {
    std::int64_t group;   // Numbered through all images.
    std::int64_t filter;  // The first, in its group.
    int filters;
    Range rows;
  };

  struct Buffers {
    Buffer<Real> copy, weights, sums;
  };

  // The copy and the sums stay in the second-level cache, and a tile's weights in the first.
  std::int64_t most_rows() const {
    return std::max<std::int64_t>((is_tiled_ ? kBandPixels / 2 : kBandPixels) / pitch_,
                                  2 * down_.reach());
  }
  std::int64_t most_channels() const {
    return std::min<std::int64_t>(kMostTerms / taps_, kMostCopied / channel_size());
  }

  std::int64_t bands() const { return divide_up(tiling_.rows.count, band_); }
  std::int64_t blocks() const { return divide_up(layer_.group_filters, filters_); }
  std::int64_t task_count() const { return layer_.images * layer_.groups * blocks() * bands(); }

  Task task_of(std::int64_t number) const {
    const int row = static_cast<int>(number % bands()) * band_;
    const std::int64_t filter = number / bands() % blocks() * filters_;
    return {number / bands() / blocks(),
            filter,
            static_cast<int>(std::min<std::int64_t>(filters_, layer_.group_filters - filter)),
            {row, least(row + band_, tiling_.rows.count)}};
  }

  // An odd number of vectors keeps the rows in different sets of the cache.
  std::int64_t sums_size() const { return round_up(band_ * pitch_, kStep) + kLanes<Real>; }
  std::int64_t weights_pitch() const { return std::ssize(runs_) + kLanes<Real>; }
  std::int64_t channel_size() const { return phase_offset(down_.count(), 0); }

  std::int64_t phase_offset(std::int64_t row, int column) const {
    return (row * across_.count() + column) * (band_ + down_.reach()) * pitch_;
  }

  void compute(const Task& task, const Buffers& buffers) const {
    const std::int64_t first = task.group % layer_.groups * layer_.group_filters + task.filter;
    for (int filter = 0; filter < filters_; ++filter) {
      Real bias = 0;
      if (bias_.memory != nullptr && filter < task.filters) {
        Runs<Real>(bias_).read({first + filter, 1, 1}, &bias);
      }
      std::fill_n(buffers.sums.get() + filter * sums_size(), sums_size(), bias);
    }
    for (std::int64_t channel = 0; channel < layer_.group_channels; channel += channels_) {
      add_channels(task, first, channel, buffers);
    }
    const int width = tiling_.columns.count;
    for (int filter = 0; filter < task.filters; ++filter) {
      const std::int64_t plane = task.group * layer_.group_filters + task.filter + filter;
      const Real* sums = buffers.sums.get() + filter * sums_size();
      for (int row = task.rows.begin; row < task.rows.end; ++row, sums += pitch_) {
        result_.write(sums, {plane * window_count(tiling_) + row * width, 1, width});
      }
    }
  }

  // The last tile of filters also takes the weights that the buffer held before.
  void add_channels(const Task& task, std::int64_t first_filter, std::int64_t first_channel,
                    const Buffers& buffers) const {
    const std::int64_t channels = layer_.group_channels;
    const auto count =
        static_cast<int>(std::min<std::int64_t>(channels_, channels - first_channel));
    Real *copy = buffers.copy.get(), *weights = buffers.weights.get();
    for (int channel = 0; channel < count; ++channel) {
      copy_band((task.group * channels + first_channel + channel) * plane_size(tiling_), task.rows,
                copy + channel * channel_size());
    }
    const std::int64_t length =
        (task.rows.end - task.rows.begin - 1) * pitch_ + tiling_.columns.count;
    const TileTerms<Real> terms{weights, weights_pitch(), 1, runs_.data(), count * taps_, false};
    const int at_once = is_tiled_ ? kTileRows : 1;
    for (int filter = 0; filter < task.filters; filter += at_once) {
      for (int row = 0; row < least(at_once, task.filters - filter); ++row) {
        const std::int64_t kernel = (first_filter + filter + row) * channels + first_channel;
        weights_.read({kernel * taps_, 1, terms.count}, weights + row * weights_pitch());
      }
      Real* sums = buffers.sums.get() + filter * sums_size();
      if (!is_tiled_) {
        add_taps(copy, weights, length, sums);
        continue;
      }
      for (std::int64_t at = 0; at < length; at += kTileColumns<Real>) {
        add_tile(terms, copy + at, length - at, sums + at, sums_size());
      }
    }
  }

  // The padding at the sides is never written, and stays zero.
  void copy_band(std::int64_t plane, Range band, Real* copy) const {
    const WindowAxis rows = tiling_.rows, columns = tiling_.columns;
    const int phases_down = down_.count(), phases_across = across_.count();
    const int end = band.end + down_.reach();
    for (int column = 0; column < phases_across; ++column) {
      const int left = across_.start(column);
      const Range real =
          steps_inside(left, columns.stride, static_cast<int>(pitch_), columns.length);
      const int count = real.end - real.begin;
      for (int row = 0; count > 0 && row < phases_down; ++row) {
        const std::int64_t first = plane + left + real.begin * columns.stride;
        Real* to = copy + phase_offset(row, column) + real.begin;
        int y = down_.start(row) + (band.begin - 1) * rows.stride;
        for (int line = band.begin; line < end; ++line, to += pitch_) {
          y += rows.stride;
          if (is_inside(y, rows.length)) {
            images_.read({first + y * columns.length, columns.stride, count}, to);
          } else {
            std::fill_n(to, count, Real{});
          }
        }
      }
    }
  }

  void add_taps(const Real* copy, const Real* weights, std::int64_t length, Real* sums) const {
    constexpr int kWidth = kLanes<Real>;
    for (const Real* end = sums + length; sums < end; sums += kStep, copy += kStep) {
      auto s0 = load(sums), s1 = load(sums + kWidth);
      auto s2 = load(sums + 2 * kWidth), s3 = load(sums + 3 * kWidth);
      for (int tap = 0; tap < taps_; ++tap) {
        const auto weight = splat(weights[tap]);
        const Real* pixels = copy + runs_[tap];
        s0 = multiply_add(weight, load(pixels), s0);
        s1 = multiply_add(weight, load(pixels + kWidth), s1);
        s2 = multiply_add(weight, load(pixels + 2 * kWidth), s2);
        s3 = multiply_add(weight, load(pixels + 3 * kWidth), s3);
      }
      store(s0, sums);
      store(s1, sums + kWidth);
      store(s2, sums + 2 * kWidth);
      store(s3, sums + 3 * kWidth);
    }
  }

  Runs<Real> images_, weights_, result_;
  View bias_;
  ConvLayer layer_;
  Tiling tiling_;
  Phases down_, across_;
  int taps_;
  std::int64_t pitch_;  // Of the copy and of the sums.
  bool is_tiled_;
  int band_, filters_;              // The rows of windows and the filters of a task.
  int channels_;                    // In the copy.
  std::vector<std::int64_t> runs_;  // The offset in the copy of each tap of each channel.
};

}  // namespace tercet::impl::cpu::HWY_NAMESPACE::products
HWY_AFTER_NAMESPACE();

#endif
