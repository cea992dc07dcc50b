// A task zeroes a band of one plane and scatters into it while it is in the cache, in the order of
// the windows. Gradients' indices are first checked against their windows, a row at a time.
#define HWY_TARGET_INCLUDE "backend/cpu/unpool.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <type_traits>
#include <vector>

#include "backend/cpu/pool-inl.hpp"
#include "backend/cpu/unpool_gather-inl.hpp"
#include "backend/unpool.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

// Turns a row of indices into places in a band, or -1 where one is no tap of its window there.
class IndexFilter {
 public:
  IndexFilter(const PoolAxis& rows, const PoolAxis& columns)
      : rows_(rows), columns_(columns), lefts_(columns.cover.axis.count), rights_(lefts_.size()) {
    for (int window = 0; window < std::ssize(lefts_); ++window) {
      const Ends xs = real_pixels(columns.cover.axis, columns.by_count, window);
      lefts_[window] = xs.first;
      rights_[window] = xs.last;
    }
  }

  void place(const View& indices, std::int64_t start, int row, const RowBand& band,
             int* places) const {
    const Ends ys = real_pixels(rows_.cover.axis, rows_.by_count, row);
    const Range held{std::max(ys.first, band.begin), std::min(ys.last + 1, band.end)};
    if (indices.dtype == DType::int32) {
      place_in_span(indices.data<std::int32_t>() + start, held, band.begin, places);
    } else {
      place_in_span(indices.data<std::int64_t>() + start, held, band.begin, places);
    }
    if (rows_.cover.axis.dilation > 1 || columns_.cover.axis.dilation > 1)
      drop_between_taps(band.begin - ys.first, places);
  }

 private:
  // Both loops are free of branches, so that the compiler may vectorise them.
  template <class Index>
  void place_in_span(const Index* HWY_RESTRICT indices, Range held, int top,
                     int* HWY_RESTRICT places) const {
    const int width = columns_.cover.axis.length, count = columns_.cover.axis.count;
    const int low = held.begin * width, high = held.end * width;
    const Divider by_width = columns_.by_length;
    const int *lefts = lefts_.data(), *rights = rights_.data();
    for (int at = 0; at < count; ++at) {
      const auto upper = static_cast<int>(std::int64_t{indices[at]} >> 32);
      const auto index = static_cast<int>(indices[at]);
      const int pixel = index & 0x7FFFFFFF, x = pixel - quotient_of(pixel, by_width) * width;
      const bool is_held =
          (upper == 0) & (index >= low) & (index < high) & (x >= lefts[at]) & (x <= rights[at]);
      places[at] = is_held ? pixel - top * width : -1;
    }
  }

  void drop_between_taps(int rows_above, int* HWY_RESTRICT places) const {
    const CoverAxis down = rows_.cover, across = columns_.cover;
    const Divider by_width = columns_.by_length;
    const int* lefts = lefts_.data();
    for (int at = 0; at < across.axis.count; ++at) {
      const int place = std::max(places[at], 0), line = quotient_of(place, by_width);
      const int y = std::max(line + rows_above, 0),
                x = std::max(place - line * across.axis.length - lefts[at], 0);
      const bool is_tap_row = quotient_of(y, down.by_dilation) * down.axis.dilation == y;
      const bool is_tap_column = quotient_of(x, across.by_dilation) * across.axis.dilation == x;
      places[at] = (is_tap_row & is_tap_column) ? places[at] : -1;
    }
  }

  PoolAxis rows_, columns_;
  std::vector<int> lefts_, rights_;
};

template <class Real>
HWY_INLINE void add_at_places(const Real* terms, const int* places, int count, Real* sums) {
#pragma GCC unroll 4
  for (int at = 0; at < count; ++at) {
    if (places[at] >= 0) sums[places[at]] += terms[at];
  }
}

template <class T>
void route_planes(const View& grads, const View& indices, const View& images,
                  const Tiling& tiling) {
  using Real = RealFor<T>;
  constexpr bool kIsNarrow = !std::is_same_v<T, Real>;
  const PoolAxis rows = plan_pool_axis(tiling.rows);
  const IndexFilter filter(rows, plan_pool_axis(tiling.columns));
  const int width = tiling.columns.length, across = tiling.columns.count;
  const RowBands bands = pixel_bands(images.shape[0], tiling);
  const std::int64_t cost = (images.bytes() + grads.bytes() + indices.bytes()) / bands.count;
  parallel_for(bands.count, cost, [&](std::int64_t begin, std::int64_t end) {
    std::vector<int> places(across);
    std::vector<Real> wide_sums(kIsNarrow ? bands.height * width : 0),
        wide_grads(kIsNarrow ? across : 0);
    for (std::int64_t task = begin; task < end; ++task) {
      const RowBand band = bands[task];
      const int pixels = (band.end - band.begin) * width;
      T* target = images.data<T>() + band.plane * plane_size(tiling) + band.begin * width;
      Real* sums = wide_sums.data();
      if constexpr (!kIsNarrow) sums = target;
      std::fill_n(sums, pixels, Real{0});
      const Ends down = spanning_windows(rows, {band.begin, band.end - 1});
      for (int row = down.first; row <= down.last; ++row) {
        const std::int64_t start = band.plane * window_count(tiling) + row * across;
        filter.place(indices, start, row, band, places.data());
        const Real* terms = wide_grads.data();
        if constexpr (kIsNarrow) {
          convert_reals(grads.data<T>() + start, wide_grads.data(), across);
        } else {
          terms = grads.data<T>() + start;
        }
        add_at_places(terms, places.data(), across, sums);
      }
      if constexpr (kIsNarrow) convert_reals(sums, target, pixels);
    }
  });
}

// Any index may name any pixel, so each band reads them all. Planes are cut only for idle threads.
template <class Word, class Index>
void unpool_planes(const View& values, const View& indices, const View& images) {
  const std::int64_t planes = images.shape[0], count = values.size() / planes;
  const auto height = static_cast<int>(images.shape[1]), width = static_cast<int>(images.shape[2]);
  const RowBands bands(planes, height, divide_up(height, divide_up(thread_count(), planes)));
  parallel_for(bands.count, (images.bytes() + indices.bytes()) / bands.count,
               [&](std::int64_t begin, std::int64_t end) {
                 for (std::int64_t task = begin; task < end; ++task) {
                   const RowBand band = bands[task];
                   const std::uint64_t first = band.begin * width,
                                       pixels = (band.end - band.begin) * width;
                   Word* target = images.data<Word>() + band.plane * height * width + first;
                   const Word* from = values.data<Word>() + band.plane * count;
                   const Index* places = indices.data<Index>() + band.plane * count;
                   std::fill_n(target, pixels, Word{});
                   for (std::int64_t at = 0; at < count; ++at) {
                     const std::uint64_t place = static_cast<std::uint64_t>(places[at]) - first;
                     if (place < pixels) target[place] = from[at];
                   }
                 }
               });
}

struct Unpool final : UnpoolKernels {
  void max_pool_backward(Launch& /*launch*/, const View& grads, const View& indices,
                         const View& images, const Tiling& tiling) const override {
    visit_dtype<kReal>(grads.dtype, [&]<class T>() {
      if constexpr (!std::is_same_v<T, double>) {
        if (is_gathered(tiling)) return gather_planes<T>(grads, indices, images, tiling);
      }
      route_planes<T>(grads, indices, images, tiling);
    });
  }

  void max_unpool(Launch& /*launch*/, const View& values, const View& indices,
                  const View& images) const override {
    visit_word(values.dtype, [&]<class Word>() {
      if (indices.dtype == DType::int32)
        return unpool_planes<Word, std::int32_t>(values, indices, images);
      unpool_planes<Word, std::int64_t>(values, indices, images);
    });
  }
};

}  // namespace

const UnpoolKernels& unpool_kernels() { return instance<Unpool>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
