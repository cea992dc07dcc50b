// A task is a band of output rows in one plane. Its pixels become order keys once; then each lane
// follows one window and remembers where its greatest key was.
#define HWY_TARGET_INCLUDE "backend/cpu/pool.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/order-inl.hpp"
#include "backend/pool.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

// Keys may be read this far to each side of a band, for lanes that are masked off.
template <class Key>
constexpr int kSlack = 2 * kLanes<Key>;

// The windows that the lanes of one vector follow.
template <class Key>
struct WindowLanes {
  WindowLanes(const WindowAxis& columns, int first) : left(tap_position(columns, first, 0)) {
    const int last = std::min(first + kLanes<Key>, columns.count) - 1;
    taps = {real_taps(columns, last).begin, real_taps(columns, first).end};
    for (int lane = 0; lane < kLanes<Key>; ++lane) {
      const int window = std::min(first + lane, last);
      starts[lane] = tap_position(columns, window, 0);
      first_real[lane] = tap_position(columns, window, real_taps(columns, window).begin);
    }
  }

  std::array<Key, kLanes<Key>> starts;      // The column of each window's first tap,
  std::array<Key, kLanes<Key>> first_real;  // and of its first that is not padding.
  int left;
  Range taps{};  // Those that are real in some lane.
};

// `stride` is 1 or 2 for plain loads, and 0 for a gather.
template <int stride, class Key>
HWY_INLINE Vector<Key> load_taps(const Key* row, int left, Vector<Key> columns) {
  if constexpr (stride == 1) return load(row + left);
  if constexpr (stride == 2) {
    return hn::ConcatEven(Tag<Key>(), load(row + left + kLanes<Key>), load(row + left));
  }
  return hn::GatherIndex(Tag<Key>(), row, columns);
}

// `keys` holds the image from row `top` on. The winners of a row may spill into the next one's.
template <int stride, class Key>
void find_winners(const Key* keys, int top, const Tiling& tiling, Range band,
                  const std::vector<WindowLanes<Key>>& vectors, Key* winners) {
  const WindowAxis rows = tiling.rows, columns = tiling.columns;
  const Vector<Key> lowest = splat(kLowestKey<Key>);
  const Vector<Key> width = splat<Key>(columns.length);
  for (int window = band.begin; window < band.end; ++window) {
    const Range real_rows = real_taps(rows, window);
    const int first_row = tap_position(rows, window, real_rows.begin);
    Key* to = winners + (window - band.begin) * columns.count;
    for (const WindowLanes<Key>& lanes : vectors) {
      Vector<Key> best = lowest;
      Vector<Key> winner = load(lanes.first_real.data()) + splat<Key>(first_row * columns.length);
      for (int row = real_rows.begin; row < real_rows.end; ++row) {
        const int y = tap_position(rows, window, row);
        const Key* row_keys = keys + (y - top) * columns.length;
        const Vector<Key> row_start = splat<Key>(y * columns.length);
        for (int tap = lanes.taps.begin; tap < lanes.taps.end; ++tap) {
          const int shift = tap * columns.dilation;
          const Vector<Key> x = load(lanes.starts.data()) + splat<Key>(shift);
          const auto is_real = hn::And(x > splat<Key>(-1), x < width);
          const Vector<Key> key =
              load_taps<stride>(row_keys, lanes.left + shift, hn::IfThenElseZero(is_real, x));
          const auto wins = hn::And(is_real, key > best);
          best = hn::IfThenElse(wins, key, best);
          winner = hn::IfThenElse(wins, row_start + x, winner);
        }
      }
      store(winner, to);
      to += kLanes<Key>;
    }
  }
}

// Enough rows that staging those which two bands share costs little.
int rows_in_band(const Tiling& tiling) {
  constexpr std::int64_t kBandPixels = 4096;
  const WindowAxis rows = tiling.rows;
  const std::int64_t span = std::int64_t{rows.dilation} * (rows.size - 1) + 1;
  const std::int64_t pixel_rows = std::max(4 * span, kBandPixels / tiling.columns.length);
  return static_cast<int>(std::clamp<std::int64_t>(pixel_rows / rows.stride, 1, rows.count));
}

template <class T>
void pool_planes(const View& images, const View& values, const std::optional<View>& indices,
                 const Tiling& tiling) {
  using Key = KeyFor<T>;
  const WindowAxis rows = tiling.rows, columns = tiling.columns;
  const std::array finders{find_winners<0, Key>, find_winners<1, Key>, find_winners<2, Key>};
  const auto find = finders[columns.stride <= 2 ? columns.stride : 0];
  std::vector<WindowLanes<Key>> vectors;
  for (int first = 0; first < columns.count; first += kLanes<Key>) {
    vectors.emplace_back(columns, first);
  }

  const int band_rows = rows_in_band(tiling);
  const std::int64_t bands = divide_up(rows.count, band_rows);
  const std::int64_t tasks = images.shape[0] * bands;
  const std::int64_t cost = (images.bytes() + values.size() * tap_count(tiling)) / tasks;
  parallel_for(tasks, cost, [&](auto begin, auto end) {
    std::vector<Key> staged;
    std::vector<Key> winners(static_cast<std::size_t>(band_rows) * columns.count + kLanes<Key>);
    for (std::int64_t task = begin; task < end; ++task) {
      const int first = static_cast<int>(task % bands) * band_rows;
      const Range band{first, std::min(first + band_rows, rows.count)};
      const int top = std::max(tap_position(rows, band.begin, 0), 0);
      const int bottom = std::min(tap_position(rows, band.end - 1, rows.size - 1) + 1, rows.length);
      const T* image = images.data<T>() + task / bands * plane_size(tiling);

      const int pixels = (bottom - top) * columns.length;
      staged.resize(std::max<std::size_t>(staged.size(), pixels + 2 * kSlack<Key>));
      Key* keys = staged.data() + kSlack<Key>;
      const T* from = image + top * columns.length;
      for_each_vector<kLanes<Key>>(
          0, pixels, [=](int at, int count) { store(load_keys(from + at, count), keys + at); });
      find(keys, top, tiling, band, vectors, winners.data());

      const std::int64_t start = task / bands * window_count(tiling) + first * columns.count;
      const int count = (band.end - band.begin) * columns.count;
      std::transform(winners.data(), winners.data() + count, values.data<T>() + start,
                     [image](Key winner) { return image[winner]; });
      if (indices && indices->dtype == DType::int64) {
        std::copy_n(winners.data(), count, indices->data<std::int64_t>() + start);
      } else if (indices) {
        std::copy_n(winners.data(), count, indices->data<std::int32_t>() + start);
      }
    }
  });
}

struct Pool final : PoolKernels {
  void max_pool(Launch& /*launch*/, const View& images, const View& values,
                const std::optional<View>& indices, const Tiling& tiling) const override {
    visit_dtype<kOrdered>(images.dtype,
                          [&]<class T>() { pool_planes<T>(images, values, indices, tiling); });
  }
};

}  // namespace

const PoolKernels& pool_kernels() { return instance<Pool>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
