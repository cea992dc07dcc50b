// For a row of windows, each column's greatest order key and its pixel go to a line. Then each lane
// follows one window along that line. Large windows are read in runs instead.
#define HWY_TARGET_INCLUDE "backend/cpu/pool.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "backend/cpu/order-inl.hpp"
#include "backend/cpu/pool-inl.hpp"
#include "backend/pool.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

// With the lowest key, this loses to every real pixel.
template <class Key>
constexpr Key kNoPixel = std::numeric_limits<Key>::max();

template <class Key>
struct Maxima {
  HWY_INLINE void take_later(Vector<Key> key, Vector<Key> pixel) {
    pixels = hn::IfThenElse(key > keys, pixel, pixels);
    keys = hn::Max(key, keys);
  }

  HWY_INLINE void take_any(Vector<Key> key, Vector<Key> pixel) {
    pixels = hn::IfThenElse(key == keys, hn::Min(pixel, pixels), pixels);
    take_later(key, pixel);
  }

  Vector<Key> keys, pixels;
};

// The part of the work that depends on the dtype.
template <class T, class Key = KeyFor<T>>
void find_in_columns(const void* plane, const void* array_end, const Tiling& tiling, Ends ys,
                     Key* keys, Key* pixels) {
  const auto *image = static_cast<const T*>(plane), *end = static_cast<const T*>(array_end);
  const int width = tiling.columns.length, dilation = tiling.rows.dilation;
  const int step = ys.first < ys.last ? dilation * width : 0;
  for_each_row_group(ys, dilation, [&](int y, int rows) {
    for_each_vector<kLanes<Key>>(0, width, [&](int x, int count) __attribute__((always_inline)) {
      const T* from = image + y * width + x;
      const int lanes = whole_if_before<kLanes<Key>>(end, from + (rows - 1) * step, count);
      Vector<Key> pixel = count_from<Key>(y * width + x);
      Maxima<Key> best{load_keys(from, lanes), pixel};
      for (int row = 1; row < rows; ++row) {
        pixel += splat<Key>(step);
        best.take_later(load_keys(from + row * step, lanes), pixel);
      }
      if (y != ys.first) best.take_any(load(keys + x), load(pixels + x));
      if (count < kLanes<Key>) {
        const auto is_real = hn::FirstN(Tag<Key>(), count);
        best = {hn::IfThenElse(is_real, best.keys, splat(kLowestKey<Key>)),
                hn::IfThenElse(is_real, best.pixels, splat(kNoPixel<Key>))};
      }
      store(best.keys, keys + x);
      store(best.pixels, pixels + x);
    });
  });
}

// The winners of a row may spill into the next one's.
template <int stride, class Key>
void find_in_line(const Key* keys, const Key* pixels, std::span<const WindowLanes<Key>> vectors,
                  int dilation, Key* winners) {
  for (const WindowLanes<Key>& lanes : vectors) {
    const Range taps = lanes.taps;
    Maxima<Key> best{lanes.template load_taps<stride>(keys, taps.begin * dilation),
                     lanes.template load_taps<stride>(pixels, taps.begin * dilation)};
    for (int tap = taps.begin + 1; tap < taps.end; ++tap) {
      best.take_any(lanes.template load_taps<stride>(keys, tap * dilation),
                    lanes.template load_taps<stride>(pixels, tap * dilation));
    }
    store(best.pixels, winners);
    winners += kLanes<Key>;
  }
}

template <class Key>
struct Winner {
  Key key, pixel;
};

template <class T, class Key = KeyFor<T>>
Winner<Key> find_in_runs(const void* plane, const void* array_end, PixelRuns runs) {
  const auto *image = static_cast<const T*>(plane), *end = static_cast<const T*>(array_end);
  const Tag<Key> tag;
  const Vector<Key> lowest = splat(kLowestKey<Key>);
  Maxima<Key> best{lowest, splat<Key>(runs.start)};
  for (int run = 0; run < runs.count; ++run) {
    const int start = runs.start + run * runs.pitch;
    for_each_vector<kLanes<Key>>(
        start, start + runs.length, [&](int at, int count) __attribute__((always_inline)) {
          Vector<Key> key =
              load_keys(image + at, whole_if_before<kLanes<Key>>(end, image + at, count));
          if (count < kLanes<Key>) key = hn::IfThenElse(hn::FirstN(tag, count), key, lowest);
          best.take_later(key, count_from<Key>(at));
        });
  }
  const Vector<Key> top = hn::MaxOfLanes(tag, best.keys);
  const auto holders = hn::IfThenElse(best.keys == top, best.pixels, splat(kNoPixel<Key>));
  return {hn::GetLane(top), hn::GetLane(hn::MinOfLanes(tag, holders))};
}

// Kernels that know only the width of an element, and are handed what reads its keys.
template <class Word, class Key>
struct Pooling {
  using ColumnFinder = void (*)(const void*, const void*, const Tiling&, Ends, Key*, Key*);
  using RunFinder = Winner<Key> (*)(const void*, const void*, PixelRuns);

  const Word* plane(std::int64_t at) const { return images.data<Word>() + at * plane_size(tiling); }

  void write(const Word* image, const Key* winners, int count, std::int64_t start) const {
    std::transform(winners, winners + count, values.data<Word>() + start,
                   [image](Key winner) { return image[winner]; });
    if (indices && indices->dtype == DType::int64) {
      std::copy_n(winners, count, indices->data<std::int64_t>() + start);
    } else if (indices) {
      std::copy_n(winners, count, indices->data<std::int32_t>() + start);
    }
  }

  void in_runs(RunFinder find) const {
    const Word* last = plane(images.shape[0]);
    const Divider by_windows = divider_of(window_count(tiling));
    pool_in_runs<Winner<Key>>(
        images.shape[0], tiling,
        [&](std::int64_t at, PixelRuns runs) { return find(plane(at), last, runs); },
        [&](std::int64_t window, std::span<const Winner<Key>> parts) {
          const Key winner = std::ranges::max(parts, {}, &Winner<Key>::key).pixel;
          write(plane(divide(window, by_windows).quotient), &winner, 1, window);
        });
  }

  void in_lines(ColumnFinder find_down) const {
    const WindowAxis rows = tiling.rows, columns = tiling.columns;
    const std::array finders{find_in_line<0, Key>, find_in_line<1, Key>, find_in_line<2, Key>};
    const auto find_across = finders[columns.stride <= 2 ? columns.stride : 0];
    const auto vectors = window_lanes<Key>(columns);
    const Divider by_rows = divider_of(rows.count);
    const RowBands bands = window_bands(images.shape[0], tiling);
    const Word* last = plane(images.shape[0]);
    const std::int64_t cost =
        std::int64_t{4} * bands.height * columns.length * most_real_taps(rows);
    parallel_for(bands.count, cost, [&](std::int64_t begin, std::int64_t end) {
      MarginedLines<Key> keys(bands.height, columns.length, kLowestKey<Key>);
      MarginedLines<Key> pixels(bands.height, columns.length, kNoPixel<Key>);
      std::vector<Key> winners(static_cast<std::size_t>(bands.height) * columns.count +
                               kLanes<Key>);
      for (std::int64_t task = begin; task < end; ++task) {
        const RowBand band = bands[task];
        const Word* image = plane(band.plane);
        const int height = band.end - band.begin;
        for (int line = 0; line < height; ++line) {
          find_down(image, last, tiling, real_pixels(rows, by_rows, band.begin + line), keys[line],
                    pixels[line]);
        }
        for (int line = 0; line < height; ++line) {
          find_across(keys[line], pixels[line], vectors, columns.dilation,
                      &winners[line * columns.count]);
        }
        write(image, winners.data(), height * columns.count,
              band.plane * window_count(tiling) + band.begin * columns.count);
      }
    });
  }

  const View& images;
  const View& values;
  const std::optional<View>& indices;
  Tiling tiling;
};

struct Pool final : PoolKernels {
  void max_pool(Launch& /*launch*/, const View& images, const View& values,
                const std::optional<View>& indices, const Tiling& tiling) const override {
    visit_dtype<kOrdered>(images.dtype, [&]<class T>() {
      const Pooling<hwy::UnsignedFromSize<sizeof(T)>, KeyFor<T>> pooling{images, values, indices,
                                                                         tiling};
      if (is_read_in_runs(tiling)) return pooling.in_runs(find_in_runs<T>);
      pooling.in_lines(find_in_columns<T>);
    });
  }
};

}  // namespace

const PoolKernels& pool_kernels() { return instance<Pool>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
