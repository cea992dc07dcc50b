// A first pass lists the vectors of points that reach each tile of pixels. A task then owns a tile,
// and takes it a block of channels at a time: it copies the pixels with their channels side by
// side, goes through its list, and writes the sums that it has added up in float64. The lists keep
// the grid's order, so how the tiles are cut changes no bit.
#define HWY_TARGET_INCLUDE "backend/cpu/sample_backward.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <atomic>
#include <vector>

#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/sample_rows-inl.hpp"
#include "backend/cpu/sample_survey-inl.hpp"
#include "backend/sample_backward.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

// All that depends on the dtype, the mode and the depth of a block of channels.
template <class Real>
struct Steps {
  int depth;
  decltype(&survey_points<Real, 1>) survey;
  decltype(&spread_vector<Real, 1, 1>) spread;
  decltype(&read_row<Real, 1>) read;
  decltype(&write_row<Real, 1>) write;
};

template <class T, int kTaps, class Real = RealFor<T>>
Steps<Real> steps_for(int channels) {
  const auto at_depth = []<int kDepth>() -> Steps<Real> {
    return {kDepth, survey_points<Real, kTaps>, spread_vector<Real, kTaps, kDepth>,
            read_row<T, kDepth>, write_row<T, kDepth>};
  };
  if (channels == 1) return at_depth.template operator()<1>();
  if (channels <= 4) return at_depth.template operator()<std::min(4, kLanes<Real>)>();
  return at_depth.template operator()<kLanes<Real>>();
}

// A tile should stay in the second-level cache, and leave no thread idle.
PixelTiling plan_tiling(std::int64_t images, int depth, const Sampling& sampling) {
  const int width = depth > 4 ? 64 : 256;
  const auto across = static_cast<int>(divide_up(sampling.width, width));
  const auto count = [&](int height) {
    return across * static_cast<int>(divide_up(sampling.height, height));
  };
  int height = depth > 1 ? 32 : 64;
  while (height > 8 && images * count(height) < thread_count()) height /= 2;
  return {width, height, across, count(height)};
}

template <class Real>
class Backward {
 public:
  Backward(const SampleGradients& views, const Sampling& sampling, const Steps<Real>& steps)
      : views_(views),
        sampling_(sampling),
        steps_(steps),
        images_(views.grad.shape[0]),
        points_(point_count(sampling)),
        tiling_(plan_tiling(images_, steps.depth, sampling)),
        pieces_(
            std::min(divide_up(2 * thread_count(), images_), divide_up(points_, kFewestPoints))),
        lists_(images_ * pieces_ * tiling_.count) {}

  void survey() {
    const std::int64_t length = round_up(divide_up(points_, pieces_), kWide);
    parallel_for(images_ * pieces_, 16 * length, [&](auto begin, auto end) {
      for (std::int64_t task = begin; task < end; ++task) {
        const std::int64_t image = task / pieces_,
                           first = std::min(task % pieces_ * length, points_);
        const Range range{static_cast<int>(first),
                          static_cast<int>(std::min(first + length, points_))};
        steps_.survey(map_of(image), range, sampling_, tiling_,
                      std::span(lists_).subspan(task * tiling_.count, tiling_.count),
                      views_.grad_grid.memory != nullptr ? gradients_of(image) : nullptr);
      }
    });
  }

  // Tiles differ in their work, so each thread takes the next when it is free.
  void spread(Launch& launch) const {
    const int margins = 2 * (sampling_.taps - 1);
    const int pitch = std::min(tiling_.width, sampling_.width) + margins + kWide;
    const std::int64_t rows = std::min(tiling_.height, sampling_.height) + margins;
    const std::int64_t size = round_up(rows * pitch * steps_.depth, kWide);
    const std::int64_t tiles = images_ * tiling_.count;
    const std::int64_t workers = std::min<std::int64_t>(thread_count(), tiles);
    const bool derives = views_.grad_grid.memory != nullptr && sampling_.taps > 1;
    const bool adds = views_.grad_images.memory != nullptr;
    const View pixels = derives ? launch.scratch({workers, size}, views_.maps.dtype) : View{};
    const View sums = adds ? launch.scratch({workers, size}, DType::float64) : View{};

    std::atomic<std::int64_t> next = 0;
    const std::int64_t cost = 4 * (views_.grad.bytes() + views_.images.bytes()) / workers;
    parallel_for(workers, cost, [&](std::int64_t number, std::int64_t /*end*/) {
      Worker worker{.tile = {{},
                             {},
                             pitch,
                             derives ? pixels.data<Real>() + number * size : nullptr,
                             adds ? sums.data<double>() + number * size : nullptr}};
      for (std::int64_t task = next++; task < tiles; task = next++) {
        take_tile(task / tiling_.count, static_cast<int>(task % tiling_.count), worker);
      }
    });
  }

 private:
  static constexpr int kWide = kLanes<Real>, kFewestPoints = 4096;
  static constexpr int kRowsAhead = 2, kVectorsAhead = 6;

  struct Worker {
    VectorWork<Real> work{};
    SampledTile<Real> tile;
    std::vector<int> vectors{};
    std::vector<Real> gradients{};  // Of those, over the blocks so far.
  };

  const Real* map_of(std::int64_t image) const {
    return views_.maps.data<Real>() + image * map_size(sampling_);
  }

  Real* gradients_of(std::int64_t image) const {
    return views_.grad_grid.data<Real>() + image * points_ * 2;
  }

  void take_tile(std::int64_t image, int number, Worker& worker) const {
    SampledTile<Real>& tile = worker.tile;
    const int left = number % tiling_.across * tiling_.width;
    const int top = number / tiling_.across * tiling_.height;
    tile.columns = {left, std::min(left + tiling_.width, sampling_.width)};
    tile.rows = {top, std::min(top + tiling_.height, sampling_.height)};
    worker.vectors.clear();
    for (std::int64_t piece = image * pieces_; piece < (image + 1) * pieces_; ++piece) {
      const std::vector<int>& list = lists_[piece * tiling_.count + number];
      worker.vectors.insert(worker.vectors.end(), list.begin(), list.end());
    }
    const int margin = sampling_.taps - 1, depth = steps_.depth;
    const std::int64_t pitch = std::int64_t{tile.pitch} * depth, corner = margin * (pitch + depth);
    const std::int64_t size = (tile.rows.end - top + 2 * margin) * pitch;
    const bool derives = tile.pixels != nullptr && !worker.vectors.empty();
    const int right = std::min(tile.columns.end + margin, sampling_.width);
    const int bottom = std::min(tile.rows.end + margin, sampling_.height);
    if (derives) {
      const bool is_inner =
          std::min(left, top) > 0 && right < sampling_.width && bottom < sampling_.height;
      if (!is_inner) std::fill_n(tile.pixels, size, Real{0});
      if (sampling_.channels > depth) worker.gradients.assign(2 * kWide * worker.vectors.size(), 0);
    }

    const int ahead = kRowsAhead * sampling_.width;
    for (int first = 0; first < sampling_.channels; first += depth) {
      const int channels = std::min(depth, sampling_.channels - first);
      if (derives) {
        const ChannelBlock pixels(views_.images, views_.are_images_interleaved, image, first,
                                  channels);
        for (int y = top; y < bottom; ++y) {
          steps_.read(pixels, y * sampling_.width + left, right - left, ahead,
                      tile.pixels + corner + (y - top) * pitch);
        }
      }
      if (tile.sums != nullptr) std::fill_n(tile.sums, size, 0.0);
      take_vectors(image, {first, first + channels}, worker);
      if (tile.sums == nullptr) continue;
      const ChannelBlock result(views_.grad_images, views_.is_grad_interleaved, image, first,
                                channels);
      for (int y = top; y < tile.rows.end; ++y) {
        steps_.write(result, y * sampling_.width + left, tile.columns.end - left, ahead,
                     tile.sums + corner + (y - top) * pitch);
      }
    }
  }

  void take_vectors(std::int64_t image, Range channels, Worker& worker) const {
    const ChannelBlock grad(views_.grad, views_.is_grad_interleaved, image, channels.begin,
                            channels.end - channels.begin);
    const Real* map = map_of(image);
    const bool writes = worker.tile.pixels != nullptr && channels.end == sampling_.channels;
    Real* grad_grid = writes ? gradients_of(image) : nullptr;
    const bool has_blocks = worker.tile.pixels != nullptr && sampling_.channels > steps_.depth;
    const std::span<const int> vectors = worker.vectors;
    for (std::size_t index = 0; index < vectors.size(); ++index) {
      const int first = vectors[index];
      const int later = vectors[std::min(index + kVectorsAhead, vectors.size() - 1)];
      for (const std::int64_t at : {2 * std::int64_t{later}, 2 * std::int64_t{later} + kWide}) {
        if (sampling_.map == kGridMap) __builtin_prefetch(map + at);
        if (writes) __builtin_prefetch(grad_grid + at);
      }
      steps_.read(grad, first, std::min(kWide, static_cast<int>(points_) - first), later - first,
                  worker.work.incoming.data());
      const unsigned owned = steps_.spread(map, first, sampling_, worker.tile, worker.work);
      Real* gradients = worker.work.gradients.data();
      if (has_blocks) {
        Real* sums = &worker.gradients[2 * kWide * index];
        for (const int at : {0, kWide}) store(load(sums + at) + load(gradients + at), sums + at);
        gradients = sums;
      }
      if (writes) store_pairs(gradients, owned, grad_grid + 2 * std::int64_t{first});
    }
  }

  const SampleGradients& views_;
  Sampling sampling_;
  Steps<Real> steps_;
  std::int64_t images_, points_;
  PixelTiling tiling_;
  std::int64_t pieces_;                  // Of an image's points, which have lists of their own.
  std::vector<std::vector<int>> lists_;  // [image, piece, tile]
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
  void sample_backward(Launch& launch, const SampleGradients& views,
                       const Sampling& sampling) const override {
    const auto start = [&]<class T, int kTaps>() {
      Backward<RealFor<T>> backward(views, sampling, steps_for<T, kTaps>(sampling.channels));
      backward.survey();
      if (kTaps > 1 || views.grad_images.memory != nullptr) backward.spread(launch);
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
