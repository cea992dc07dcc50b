// Both directions are separable. Forward, a row of windows adds its rows of pixels into a line, and
// each lane follows one window along that; large windows are read in runs instead. Backward, each
// row of gradients is spread across into a line, and a row of pixels adds the lines that hold it.
#define HWY_TARGET_INCLUDE "backend/cpu/average.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <vector>

#include "backend/average.hpp"
#include "backend/cpu/pool-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

// Filled up to whole vectors.
template <class Real>
std::vector<Real> tap_counts(const WindowAxis& axis) {
  std::vector<Real> counts(axis.count + kLanes<Real>, 1);
  for (int window = 0; window < axis.count; ++window) counts[window] = real_tap_count(axis, window);
  return counts;
}

template <class T, class Real = RealFor<T>>
HWY_INLINE void add_columns(const T* image, const T* end, const Tiling& tiling, Ends ys,
                            Real* line) {
  const int width = tiling.columns.length, dilation = tiling.rows.dilation;
  const int step = ys.first < ys.last ? dilation * width : 0;
  for_each_row_group(ys, dilation, [&](int y, int rows) {
    for_each_vector<kLanes<Real>>(0, width, [&](int x, int count) __attribute__((always_inline)) {
      const T* from = image + y * width + x;
      const int lanes = whole_if_before<kLanes<Real>>(end, from + (rows - 1) * step, count);
      Vector<Real> sum = load_real(from, lanes);
      for (int row = 1; row < rows; ++row) sum += load_real(from + row * step, lanes);
      if (y != ys.first) sum += load(line + x);
      if (count < kLanes<Real>) sum = hn::IfThenElseZero(hn::FirstN(Tag<Real>(), count), sum);
      store(sum, line + x);
    });
  });
}

// The means of a row may spill into those that follow, up to `end`.
template <int stride, class T, class Real = RealFor<T>>
void average_line(const Real* line, const WindowLanes<IndexFor<Real>>* lanes, WindowAxis columns,
                  const Real* widths, Real height, T* means, const T* end) {
  for_each_vector<kLanes<Real>>(
      0, columns.count, [&](int x, int count) __attribute__((always_inline)) {
        Vector<Real> sum = splat<Real>(0);
        for (int tap = lanes->taps.begin; tap < lanes->taps.end; ++tap) {
          sum += lanes->template load_taps<stride>(line, tap * columns.dilation);
        }
        store_real(sum / (load(widths + x) * splat(height)), means + x,
                   whole_if_before<kLanes<Real>>(end, means + x, count));
        ++lanes;
      });
}

template <class T>
void average_in_lines(const View& images, const View& means, const Tiling& tiling,
                      const Tiling& counted) {
  using Real = RealFor<T>;
  const WindowAxis rows = tiling.rows, columns = tiling.columns;
  const std::array averagers{average_line<0, T>, average_line<1, T>, average_line<2, T>};
  const auto average = averagers[columns.stride <= 2 ? columns.stride : 0];
  const auto vectors = window_lanes<IndexFor<Real>>(columns);
  const auto widths = tap_counts<Real>(counted.columns);
  const RowBands bands = window_bands(images.shape[0], tiling);
  const T* last = images.data<T>() + images.size();
  const auto row_of = [&](std::int64_t plane, int row) {
    return means.data<T>() + (plane * rows.count + row) * columns.count;
  };
  const std::int64_t cost = std::int64_t{2} * bands.height * columns.length * most_real_taps(rows);
  parallel_for(bands.count, cost, [&](std::int64_t begin, std::int64_t end) {
    MarginedLines<Real> lines(bands.height, columns.length, 0);
    const T* limit = row_of(bands[end - 1].plane, bands[end - 1].end);
    for (std::int64_t task = begin; task < end; ++task) {
      const RowBand band = bands[task];
      const T* image = images.data<T>() + band.plane * plane_size(tiling);
      for (int row = band.begin; row < band.end; ++row) {
        add_columns(image, last, tiling, real_pixels(rows, {}, row), lines[row - band.begin]);
      }
      for (int row = band.begin; row < band.end; ++row) {
        average(lines[row - band.begin], vectors.data(), columns, widths.data(),
                real_tap_count(counted.rows, row), row_of(band.plane, row), limit);
      }
    }
  });
}

template <class T>
void average_in_runs(const View& images, const View& means, const Tiling& tiling,
                     const Tiling& counted) {
  using Real = RealFor<T>;
  const T* end = images.data<T>() + images.size();
  const auto add_runs = [&](std::int64_t plane, PixelRuns runs) {
    Vector<Real> sum = splat<Real>(0);
    for (int run = 0; run < runs.count; ++run) {
      const T* from = images.data<T>() + plane * plane_size(tiling) + runs.start + run * runs.pitch;
      for_each_vector<kLanes<Real>>(
          0, runs.length, [&](int x, int count) __attribute__((always_inline)) {
            const auto value =
                load_real(from + x, whole_if_before<kLanes<Real>>(end, from + x, count));
            sum += count < kLanes<Real> ? hn::IfThenElseZero(hn::FirstN(Tag<Real>(), count), value)
                                        : value;
          });
    }
    return hn::GetLane(hn::SumOfLanes(Tag<Real>(), sum));
  };
  const Divider by_windows = divider_of(window_count(tiling));
  const Divider by_columns = divider_of(tiling.columns.count);
  pool_in_runs<Real>(
      images.shape[0], tiling, add_runs, [&](std::int64_t window, std::span<const Real> parts) {
        const Division place = divide(divide(window, by_windows).remainder, by_columns);
        const int taps = real_tap_count(counted.rows, static_cast<int>(place.quotient)) *
                         real_tap_count(counted.columns, static_cast<int>(place.remainder));
        const double mean = std::accumulate(parts.begin(), parts.end(), 0.0) / taps;
        store_real(splat(static_cast<Real>(mean)), means.data<T>() + window, 1);
      });
}

// The windows that hold the pixels of one vector: `counts` of them, from `base + firsts` on.
template <class Index>
struct PixelLanes {
  PixelLanes(const PoolAxis& columns, int x) : base(columns.cover.axis.count - 1) {
    const int lanes = std::min(kLanes<Index>, columns.cover.axis.length - x);
    for (int lane = 0; lane < lanes; ++lane) {
      const Cover cover = cover_of(columns.cover, x + lane);
      firsts[lane] = cover.window;
      counts[lane] = cover.count;
      most = std::max(most, cover.count);
      if (cover.count > 0) base = std::min(base, cover.window);
    }
    for (Index& first : firsts) first = std::max<Index>(first - base, 0);
    is_near = std::ranges::max(firsts) < kLanes<Index>;
  }

  template <class Real>
  HWY_INLINE Vector<Real> add_shares(const Real* shares, int step) const {
    const Tag<Real> tag;
    const auto offsets = load(firsts.data());
    Vector<Real> sum = splat<Real>(0);
    for (int term = 0; term < most; ++term) {
      const auto is_held = load(counts.data()) > splat<Index>(term);
      const Real* from = shares + base + term * step;
      const auto share = is_near
                             ? hn::TableLookupLanes(load(from), hn::IndicesFromVec(tag, offsets))
                             : hn::GatherIndex(tag, from, hn::IfThenElseZero(is_held, offsets));
      sum += hn::IfThenElseZero(hn::RebindMask(tag, is_held), share);
    }
    return sum;
  }

  std::array<Index, kLanes<Index>> firsts{}, counts{};
  int base, most = 0;
  bool is_near = false;  // Whether one load reaches a window of every lane.
};

template <class T>
void spread_planes(const View& grads, const View& images, const Tiling& tiling,
                   const Tiling& counted) {
  using Real = RealFor<T>;
  constexpr int kWidth = kLanes<Real>;
  const PoolAxis rows = plan_pool_axis(tiling.rows), columns = plan_pool_axis(tiling.columns);
  const int width = tiling.columns.length, across = tiling.columns.count;
  std::vector<PixelLanes<IndexFor<Real>>> vectors;
  for (int x = 0; x < width; x += kWidth) vectors.emplace_back(columns, x);
  const auto widths = tap_counts<Real>(counted.columns);
  const std::int64_t share_pitch = across + kWidth, pitch = round_up(width, kWidth);
  const T* last = grads.data<T>() + grads.size();
  const RowBands bands = pixel_bands(images.shape[0], tiling);
  const std::int64_t cost = images.bytes() / bands.count * (rows.cover.most + 1);
  parallel_for(bands.count, cost, [&](std::int64_t begin, std::int64_t end) {
    std::vector<Real> buffer;
    const T* limit =
        images.data<T>() + bands[end - 1].plane * plane_size(tiling) + bands[end - 1].end * width;
    for (std::int64_t task = begin; task < end; ++task) {
      const RowBand band = bands[task];
      const Ends down = spanning_windows(rows, {band.begin, band.end - 1});
      const int height = std::max(down.last - down.first + 1, 0);
      buffer.resize(std::max<std::size_t>(buffer.size(), height * (share_pitch + pitch)));
      Real *shares = buffer.data(), *lines = shares + height * share_pitch;
      for (int line = 0; line < height; ++line) {
        const T* from =
            grads.data<T>() + band.plane * window_count(tiling) + (down.first + line) * across;
        const auto taps = splat<Real>(real_tap_count(counted.rows, down.first + line));
        for_each_vector<kWidth>(0, across, [&](int x, int count) __attribute__((always_inline)) {
          const auto grad = load_real(from + x, whole_if_before<kWidth>(last, from + x, count));
          store(grad / (load(&widths[x]) * taps), shares + line * share_pitch + x);
        });
      }
      Real* to = lines;
      for (int line = 0; line < height; ++line) {
        for (const auto& lanes : vectors) {
          store(lanes.add_shares(shares + line * share_pitch, columns.cover.window_step), to);
          to += kWidth;
        }
      }
      for (int y = band.begin; y < band.end; ++y) {
        const Cover cover = cover_of(rows.cover, y);
        const std::int64_t first = (cover.window - down.first) * pitch,
                           step = rows.cover.window_step * pitch;
        T* row = images.data<T>() + band.plane * plane_size(tiling) + y * width;
        for_each_vector<kWidth>(0, width, [&](int x, int count) __attribute__((always_inline)) {
          Vector<Real> sum = splat<Real>(0);
          for (int term = 0; term < cover.count; ++term)
            sum += load(lines + first + term * step + x);
          store_real(sum, row + x, whole_if_before<kWidth>(limit, row + x, count));
        });
      }
    }
  });
}

struct Average final : AverageKernels {
  void average_pool(Launch& /*launch*/, const View& images, const View& means, const Tiling& tiling,
                    const Tiling& counted) const override {
    visit_pixel(images.dtype, [&]<class T>() {
      if (is_read_in_runs(tiling)) return average_in_runs<T>(images, means, tiling, counted);
      average_in_lines<T>(images, means, tiling, counted);
    });
  }

  void average_pool_backward(Launch& /*launch*/, const View& grads, const View& images,
                             const Tiling& tiling, const Tiling& counted) const override {
    visit_dtype<kReal>(grads.dtype,
                       [&]<class T>() { spread_planes<T>(grads, images, tiling, counted); });
  }
};

}  // namespace

const AverageKernels& average_kernels() { return instance<Average>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
