// The grid's gradient is gathered tile by tile, like the samples. The image's is scattered: a task
// owns a band of rows in four channels, and adds in float64, four channels to a vector. It visits
// the tiles that reach its band in their one order, so how the bands are cut changes no bit.
#define HWY_TARGET_INCLUDE "backend/cpu/sample_backward.cpp"
#include <hwy/foreach_target.h>

#include <hwy/aligned_allocator.h>
#include <algorithm>
#include <array>
#include <new>
#include <vector>

#include "backend/cpu/footprint-inl.hpp"
#include "backend/cpu/kernels-inl.hpp"
#include "backend/portable/window.h"
#include "backend/sample_backward.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

constexpr int kGroup = 4;

// The sums of one band, channels last, with a margin of one pixel that takes what falls outside.
class Band {
 public:
  Band(int max_rows, int width)
      : pitch_((std::int64_t{width} + 2) * kGroup),
        width_(width),
        sums_(hwy::AllocateAligned<double>((max_rows + 2) * pitch_)) {
    if (!sums_) throw std::bad_alloc();
  }

  void start(Range rows) {
    rows_ = rows;
    std::fill_n(sums_.get(), (rows.end - rows.begin + 2) * pitch_, 0.0);
  }

  // `rows` are those of points' first corners.
  bool is_reached_from(Range rows) const {
    return rows.end >= rows_.begin && rows.begin < rows_.end;
  }

  template <class Real>
  HWY_INLINE void add(const Footprint<Real>& footprint,
                      const std::array<Vector<Real>, kGroup>& grad) {
    constexpr int kWide = kLanes<Real>;
    const Tag<Real> tag;
    const Vector<Real> row = footprint.y.pixel - splat<Real>(rows_.begin - 1);
    const auto is_mine =
        hn::And(hn::And(row >= splat<Real>(0), row <= splat<Real>(rows_.end - rows_.begin)),
                hn::And(footprint.x.has_pixel(1, width_ + 1), footprint.is_finite));
    if (hn::AllFalse(tag, is_mine)) return;
    std::array<IndexFor<Real>, kWide> rows, columns;
    store(hn::ConvertTo(Tag<IndexFor<Real>>(), hn::IfThenElse(is_mine, row, splat<Real>(-1))),
          rows.data());
    store(hn::ConvertTo(Tag<IndexFor<Real>>(), footprint.x.pixel), columns.data());

    std::array<Real, kWide * kGroup> narrow;
    std::array<double, kWide * kGroup> channels, weights;
    hn::StoreInterleaved4(grad[0], grad[1], grad[2], grad[3], tag, narrow.data());
    std::ranges::copy(narrow, channels.begin());
    const Corners<Real> corners = footprint.weights();
    for (int corner = 0; corner < 4; ++corner) store(corners[corner], &narrow[corner * kWide]);
    std::ranges::copy(narrow, weights.begin());

    const hn::CappedTag<double, kGroup> group;
    double* const sums = sums_.get();
    const std::int64_t pitch = pitch_;
    for (int lane = 0; lane < footprint.count; ++lane) {
      if (rows[lane] < 0) continue;
      double* first = sums + rows[lane] * pitch + (columns[lane] + 1) * kGroup;
      for (int part = 0; part < kGroup; part += hn::MaxLanes(group)) {
        const auto value = hn::LoadU(group, &channels[lane * kGroup + part]);
        for (int corner = 0; corner < 4; ++corner) {
          double* sum = first + corner / 2 * pitch + corner % 2 * kGroup + part;
          const auto weight = hn::Set(group, weights[corner * kWide + lane]);
          hn::Store(hn::MulAdd(weight, value, hn::Load(group, sum)), group, sum);
        }
      }
    }
  }

  template <class T>
  void finish(T* planes, std::int64_t plane_size, int channels) const {
    using Real = RealFor<T>;
    for (int y = rows_.begin; y < rows_.end; ++y) {
      const double* row = sums_.get() + (y - rows_.begin + 1) * pitch_ + kGroup;
      for_each_vector<kLanes<Real>>(0, width_, [&](int x, int count) {
        std::array<Real, kLanes<Real> * kGroup> narrow{};
        std::copy_n(row + x * kGroup, count * kGroup, narrow.data());
        std::array<Vector<Real>, kGroup> sums;
        hn::LoadInterleaved4(Tag<Real>(), narrow.data(), sums[0], sums[1], sums[2], sums[3]);
        for (int channel = 0; channel < channels; ++channel) {
          store_real(sums[channel], planes + channel * plane_size + y * width_ + x, count);
        }
      });
    }
  }

 private:
  std::int64_t pitch_;
  int width_;
  Range rows_{};
  decltype(hwy::AllocateAligned<double>(0)) sums_;
};

template <class T>
class Backward {
 public:
  using Real = RealFor<T>;

  Backward(const View& grad, const View& grid, const Sampling& sampling)
      : grad_(grad),
        grid_(grid),
        sampling_(sampling),
        tiles_(sampling),
        pixels_(std::int64_t{sampling.height} * sampling.width),
        tile_rows_(grad.shape[0] * tiles_.count()) {}

  // Also notes which rows each tile reaches.
  void write_grid_gradient(const View& images, const View& grad_grid) {
    const auto tasks = std::ssize(tile_rows_);
    parallel_for(tasks, 5 * grad_.bytes() / tasks, [&](auto begin, auto end) {
      TileFootprints<Real> tile;
      for (std::int64_t task = begin; task < end; ++task) {
        const std::int64_t image = task / tiles_.count();
        const std::int64_t plane = image * sampling_.channels;
        const auto footprints = place(tile, image, task % tiles_.count(), [&](const auto& placed) {
          placed.prefetch(images.data<T>() + plane * pixels_);
          __builtin_prefetch(grad_.data<T>() + plane * tiles_.points() + placed.first);
        });
        tile_rows_[task] = rows_of(footprints);
        gather_tile(footprints, images.data<T>(), image,
                    grad_grid.data<Real>() + image * tiles_.points() * 2);
      }
    });
  }

  void write_image_gradient(const View& grad_images) const {
    const std::int64_t groups = divide_up(sampling_.channels, kGroup);
    const std::int64_t stacks = grad_.shape[0] * groups;
    const int band_rows = rows_in_band(stacks);
    const std::int64_t bands = divide_up(sampling_.height, band_rows);
    const std::int64_t cost = 8 * (grad_.bytes() + grad_images.bytes()) / (stacks * bands);

    parallel_for(stacks * bands, cost, [&](auto begin, auto end) {
      Band band(band_rows, sampling_.width);
      for (std::int64_t task = begin; task < end; ++task) {
        const std::int64_t image = task / bands / groups;
        const int first_channel = static_cast<int>(task / bands % groups) * kGroup;
        const int channels = std::min(kGroup, sampling_.channels - first_channel);
        const std::int64_t plane = image * sampling_.channels + first_channel;
        const int top = static_cast<int>(task % bands) * band_rows;
        band.start({top, std::min(top + band_rows, sampling_.height)});
        scatter(band, image, grad_.data<T>() + plane * tiles_.points(), channels);
        band.finish(grad_images.data<T>() + plane * pixels_, pixels_, channels);
      }
    });
  }

 private:
  using Footprints = std::span<const Footprint<Real>>;

  // A band should stay in the cache. But a tile is placed again for each band that it reaches, so
  // bands are as tall as the average tile's reach, unless that would leave a thread idle.
  int rows_in_band(std::int64_t stacks) const {
    constexpr std::int64_t kBandBytes = 4 << 20;
    const std::int64_t row_bytes = std::int64_t{sampling_.width} * kGroup * sizeof(double);
    std::int64_t reach = 0;
    for (const Range rows : tile_rows_) reach += std::max(rows.end - rows.begin, 0);
    const std::int64_t wanted =
        std::max(divide_up(kBandBytes, row_bytes), reach / std::ssize(tile_rows_));
    const std::int64_t bands =
        std::max(sampling_.height / wanted, divide_up(thread_count(), stacks));
    return static_cast<int>(divide_up(sampling_.height, bands));
  }

  template <class OnPlaced>
  Footprints place(TileFootprints<Real>& tile, std::int64_t image, std::int64_t index,
                   const OnPlaced& on_placed) const {
    return tile.place(grid_.data<Real>() + image * tiles_.points() * 2, tiles_, index, sampling_,
                      on_placed);
  }

  Range rows_of(Footprints footprints) const {
    Vector<Real> low = splat<Real>(sampling_.height), high = splat<Real>(-2);
    for (const Footprint<Real>& footprint : footprints) {
      if (footprint.is_all_outside) continue;
      const auto is_point = hn::FirstN(Tag<Real>(), footprint.count);
      low = hn::IfThenElse(is_point, hn::Min(low, footprint.y.pixel), low);
      high = hn::IfThenElse(is_point, hn::Max(high, footprint.y.pixel), high);
    }
    return {static_cast<int>(hn::GetLane(hn::MinOfLanes(Tag<Real>(), low))),
            static_cast<int>(hn::GetLane(hn::MaxOfLanes(Tag<Real>(), high))) + 1};
  }

  void gather_tile(Footprints footprints, const T* images, std::int64_t image, Real* to) const {
    struct Sums {
      Vector<Real> x, y;
    };
    std::array<Sums, TileFootprints<Real>::kCapacity> sums;
    std::fill_n(sums.begin(), footprints.size(), Sums{splat<Real>(0), splat<Real>(0)});
    const Vector<Real> one = splat<Real>(1);
    for (int channel = 0; channel < sampling_.channels; ++channel) {
      const std::int64_t plane = image * sampling_.channels + channel;
      const T* grad = grad_.data<T>() + plane * tiles_.points();
      for (std::size_t i = 0; i < footprints.size(); ++i) {
        const Footprint<Real>& at = footprints[i];
        if (channel + 1 < sampling_.channels) {
          at.prefetch(images + (plane + 1) * pixels_);
          __builtin_prefetch(grad + tiles_.points() + at.first);
        } else {
          __builtin_prefetch(to + 2 * std::int64_t{at.first});
          __builtin_prefetch(to + 2 * std::int64_t{at.first} + kLanes<Real>);
        }
        const auto [a, b, c, d] = at.read(images + plane * pixels_, sampling_);
        const Vector<Real> incoming = load_real(grad + at.first, at.count);
        const Vector<Real> right = at.x.share, down = at.y.share;
        sums[i].x = fused(incoming, fused(d - c, down, (b - a) * (one - down)), sums[i].x);
        sums[i].y = fused(incoming, fused(d - b, right, (c - a) * (one - right)), sums[i].y);
      }
    }
    for (std::size_t i = 0; i < footprints.size(); ++i) {
      const Footprint<Real>& at = footprints[i];
      std::array<Real, 2 * kLanes<Real>> tail;
      Real* pairs = to + 2 * std::int64_t{at.first};
      const bool is_whole = at.count == kLanes<Real>;
      hn::StoreInterleaved2(sums[i].x * at.x.slope, sums[i].y * at.y.slope, Tag<Real>(),
                            is_whole ? pairs : tail.data());
      if (!is_whole) std::copy_n(tail.data(), 2 * at.count, pairs);
    }
  }

  void scatter(Band& band, std::int64_t image, const T* grad, int channels) const {
    TileFootprints<Real> tile;
    for (std::int64_t index = 0; index < tiles_.count(); ++index) {
      if (!band.is_reached_from(tile_rows_[image * tiles_.count() + index])) continue;
      const auto footprints = place(tile, image, index, [&](const auto& placed) {
        for (int channel = 0; channel < channels; ++channel) {
          __builtin_prefetch(grad + channel * tiles_.points() + placed.first);
        }
      });
      for (const Footprint<Real>& at : footprints) {
        if (at.is_all_outside) continue;
        std::array<Vector<Real>, kGroup> incoming;
        for (int channel = 0; channel < kGroup; ++channel) {
          incoming[channel] = channel < channels
                                  ? load_real(grad + channel * tiles_.points() + at.first, at.count)
                                  : splat<Real>(0);
        }
        band.add(at, incoming);
      }
    }
  }

  const View& grad_;
  const View& grid_;
  Sampling sampling_;
  GridTiles tiles_;
  std::int64_t pixels_;
  std::vector<Range> tile_rows_;
};

struct SampleBackward final : SampleBackwardKernels {
  void grid_sample_backward(Launch& /*launch*/, const View& grad, const View& images,
                            const View& grid, const View& grad_images, const View& grad_grid,
                            const Sampling& sampling) const override {
    visit_dtype<kReal>(images.dtype, [&]<class T>() {
      Backward<T> backward(grad, grid, sampling);
      backward.write_grid_gradient(images, grad_grid);
      backward.write_image_gradient(grad_images);
    });
  }
};

}  // namespace

const SampleBackwardKernels& sample_backward_kernels() { return instance<SampleBackward>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
