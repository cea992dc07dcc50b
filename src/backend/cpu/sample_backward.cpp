// The grid's gradient is gathered tile by tile, like the samples. The image's is scattered: a task
// owns a band of rows in four channels, and adds in float64, four channels to a vector. It visits
// the tiles that reach its band in their one order, so how the bands are cut changes no bit.
#define HWY_TARGET_INCLUDE "backend/cpu/sample_backward.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <array>
#include <vector>

#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/sample_band-inl.hpp"
#include "backend/sample_backward.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

// A band should stay in the cache. But a tile is placed again for each band that it reaches, so
// bands are as tall as the average tile's reach, unless that would leave a thread idle.
int rows_in_band(const std::vector<Range>& tile_rows, std::int64_t stacks,
                 const Sampling& sampling) {
  constexpr std::int64_t kBandBytes = 4 << 20;
  const std::int64_t row_bytes = std::int64_t{sampling.width} * kBandChannels * sizeof(double);
  std::int64_t reach = 0;
  for (const Range rows : tile_rows) reach += std::max(rows.end - rows.begin, 0);
  const std::int64_t wanted =
      std::max(divide_up(kBandBytes, row_bytes), reach / std::ssize(tile_rows));
  const std::int64_t bands = std::max(sampling.height / wanted, divide_up(thread_count(), stacks));
  return static_cast<int>(divide_up(sampling.height, bands));
}

// The rows of a tile's first taps.
template <class Real, int kTaps>
HWY_NOINLINE Range rows_of(std::span<const Footprint<Real, kTaps>> footprints, int height) {
  Vector<Real> low = splat<Real>(height), high = splat<Real>(kNowhere);
  for (const Footprint<Real, kTaps>& footprint : footprints) {
    if (footprint.is_all_outside) continue;
    const auto is_point = hn::FirstN(Tag<Real>(), footprint.count);
    low = hn::IfThenElse(is_point, hn::Min(low, footprint.y.first), low);
    high = hn::IfThenElse(is_point, hn::Max(high, footprint.y.first), high);
  }
  return {static_cast<int>(hn::GetLane(hn::MinOfLanes(Tag<Real>(), low))),
          static_cast<int>(hn::GetLane(hn::MaxOfLanes(Tag<Real>(), high))) + 1};
}

template <class T, int kTaps>
class Backward {
 public:
  Backward(const SampleGradients& views, const Sampling& sampling)
      : views_(views),
        sampling_(sampling),
        tiles_(sampling),
        pixels_(std::int64_t{sampling.height} * sampling.width),
        points_(tiles_.points()),
        tile_rows_(views.grad.shape[0] * tiles_.count()) {}

  // Notes which rows each tile reaches, and writes the grid's gradient if that is wanted.
  void visit_points() {
    const auto tasks = std::ssize(tile_rows_);
    const int planes = views_.grad_grid.memory != nullptr ? 1 : 0;
    parallel_for(tasks, 5 * views_.grad.bytes() / tasks, [&](auto begin, auto end) {
      Tile tile;
      for (std::int64_t task = begin; task < end; ++task) {
        const std::int64_t image = task / tiles_.count(), plane = image * sampling_.channels;
        const T* pixels = views_.images.data<T>() + plane * pixels_;
        const T* grad = views_.grad.data<T>() + plane * points_;
        const Footprints footprints =
            tile.place(map_of(image), tiles_, task % tiles_.count(), sampling_,
                       {pixels, pixels_, planes}, {grad, points_, planes});
        tile_rows_[task] = rows_of(footprints, sampling_.height);
        if constexpr (kTaps > 1) {
          if (planes == 0) continue;
          gather(footprints, grad, pixels, views_.grad_grid.data<Real>() + image * points_ * 2);
        }
      }
    });
  }

  void write_image_gradient() const {
    const View& result = views_.grad_images;
    const std::int64_t groups = divide_up(sampling_.channels, kBandChannels);
    const std::int64_t stacks = result.shape[0] * groups;
    const int band_rows = rows_in_band(tile_rows_, stacks, sampling_);
    const std::int64_t bands = divide_up(sampling_.height, band_rows);
    const std::int64_t cost = 8 * (views_.grad.bytes() + result.bytes()) / (stacks * bands);

    parallel_for(stacks * bands, cost, [&](auto begin, auto end) {
      GradientBand band(band_rows, sampling_);
      for (std::int64_t task = begin; task < end; ++task) {
        const std::int64_t image = task / bands / groups;
        const int first_channel = static_cast<int>(task / bands % groups) * kBandChannels;
        const int channels = std::min(kBandChannels, sampling_.channels - first_channel);
        const std::int64_t plane = image * sampling_.channels + first_channel;
        const int top = static_cast<int>(task % bands) * band_rows;
        band.start({top, std::min(top + band_rows, sampling_.height)});
        scatter(band, image, views_.grad.data<T>() + plane * points_, channels);
        band.finish(result.data<T>() + plane * pixels_, pixels_, channels);
      }
    });
  }

 private:
  using Real = RealFor<T>;
  using Tile = TileFootprints<Real, kTaps>;
  using Footprints = std::span<const Footprint<Real, kTaps>>;

  const Real* map_of(std::int64_t image) const {
    return views_.maps.data<Real>() + image * map_size(sampling_);
  }

  void gather(Footprints footprints, const T* grad, const T* plane, Real* to) const {
    std::array<Coordinates<Real>, Tile::kCapacity> sums;
    std::fill_n(sums.begin(), footprints.size(), Coordinates<Real>{splat<Real>(0), splat<Real>(0)});
    for (int left = sampling_.channels; left > 0; --left, grad += points_, plane += pixels_) {
      for (std::size_t i = 0; i < footprints.size(); ++i) {
        const Footprint<Real, kTaps>& at = footprints[i];
        if (left > 1) {
          at.prefetch({plane + pixels_, pixels_, 1});
          __builtin_prefetch(grad + points_ + at.first);
        } else {
          __builtin_prefetch(to + 2 * std::int64_t{at.first});
          __builtin_prefetch(to + 2 * std::int64_t{at.first} + kLanes<Real>);
        }
        const auto taps = at.read(plane, sampling_);
        std::array<Vector<Real>, kTaps> rows, slopes;
        for (int row = 0; row < kTaps; ++row) {
          rows[row] = at.x.blend(taps[row]);
          slopes[row] = at.x.derive(taps[row]);
        }
        const Vector<Real> incoming = load_real(grad + at.first, at.count);
        sums[i].x = fused(incoming, at.y.blend(slopes), sums[i].x);
        sums[i].y = fused(incoming, at.y.derive(rows), sums[i].y);
      }
    }
    for (std::size_t i = 0; i < footprints.size(); ++i) {
      const Footprint<Real, kTaps>& at = footprints[i];
      std::array<Real, 2 * kLanes<Real>> tail;
      Real* pairs = to + 2 * std::int64_t{at.first};
      const bool is_whole = at.count == kLanes<Real>;
      hn::StoreInterleaved2(sums[i].x * at.x.slope, sums[i].y * at.y.slope, Tag<Real>(),
                            is_whole ? pairs : tail.data());
      if (!is_whole) std::copy_n(tail.data(), 2 * at.count, pairs);
    }
  }

  void scatter(GradientBand& band, std::int64_t image, const T* grad, int channels) const {
    Tile tile;
    for (std::int64_t index = 0; index < tiles_.count(); ++index) {
      if (!band.is_reached_from(tile_rows_[image * tiles_.count() + index])) continue;
      const Footprints footprints = tile.place(map_of(image), tiles_, index, sampling_,
                                               {grad, 0, 0}, {grad, points_, channels});
      for (const Footprint<Real, kTaps>& at : footprints) {
        if (at.is_all_outside) continue;
        std::array<Vector<Real>, kBandChannels> incoming;
        for (int channel = 0; channel < kBandChannels; ++channel) {
          incoming[channel] = channel < channels
                                  ? load_real(grad + channel * points_ + at.first, at.count)
                                  : splat<Real>(0);
        }
        band.add(at, incoming);
      }
    }
  }

  const SampleGradients& views_;
  Sampling sampling_;
  GridTiles tiles_;
  std::int64_t pixels_, points_;
  std::vector<Range> tile_rows_;
};

// As sum_strip, for the strips of one band at once. Lanes alternate between x and y.
template <class Real>
void sum_bands(const View& grad, const View& parts, const StripPlan& plan) {
  const auto width = static_cast<int>(plan.by_width.divisor);
  const std::int64_t bands = plan.count / width;
  parallel_for(bands, grad.bytes() / bands, [&](auto begin, auto end) {
    std::vector<Real> plain, by_y;
    for (std::int64_t band = begin; band < end; ++band) {
      Strip strip = strip_at(plan, band * width);
      plain.assign(2 * std::int64_t{width} + kLanes<Real>, 0);
      by_y = plain;
      for (int row = strip.top; row < strip.bottom; ++row) {
        const Real* pairs = grad.data<Real>() + 2 * strip_point(plan, strip, row);
        const Real y = grid_coordinate(static_cast<Real>(row), plan.height, plan.align_corners);
        for_each_vector<kLanes<Real>>(0, 2 * width, [&](int at, int count) {
          const Vector<Real> values = load_real(pairs + at, count);
          store(load(&plain[at]) + values, &plain[at]);
          store(fused(values, splat(y), load(&by_y[at])), &by_y[at]);
        });
      }
      for (int at = 0; at < 2 * width; at += 2, ++strip.column, ++strip.number) {
        write_strip_part(plan, strip, 0, plain[at], by_y[at], parts.data<Real>());
        write_strip_part(plan, strip, 1, plain[at + 1], by_y[at + 1], parts.data<Real>());
      }
    }
  });
}

struct SampleBackward final : SampleBackwardKernels {
  void sample_backward(Launch& /*launch*/, const SampleGradients& views,
                       const Sampling& sampling) const override {
    const auto start = [&]<class T, int kTaps>() {
      Backward<T, kTaps> backward(views, sampling);
      backward.visit_points();
      if (views.grad_images.memory != nullptr) backward.write_image_gradient();
    };
    visit_dtype<kReal>(views.grad.dtype, [&]<class T>() { visit_taps<T>(sampling, start); });
  }

  void sum_strips(Launch& /*launch*/, const View& grad, const View& parts,
                  const StripPlan& plan) const override {
    visit_dtype<kReal>(grad.dtype, [&]<class T>() { sum_bands<RealFor<T>>(grad, parts, plan); });
  }
};

}  // namespace

const SampleBackwardKernels& sample_backward_kernels() { return instance<SampleBackward>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
