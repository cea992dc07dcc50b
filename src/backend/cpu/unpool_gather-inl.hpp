// The gradient of maxima where lanes can be channels. A pixel compares itself with the indices of
// the windows that hold it, in their order, so nothing is checked, cleared or scattered.
#if defined(TERCET_CPU_UNPOOL_GATHER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_UNPOOL_GATHER_INL
#undef TERCET_CPU_UNPOOL_GATHER_INL
#else
#define TERCET_CPU_UNPOOL_GATHER_INL
#endif

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/cpu/aligned_vector.hpp"
#include "backend/cpu/pool-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

// A gather compares each index with every tap, which beats a scatter unless there are many.
inline bool is_gathered(const View& images, const Tiling& tiling) {
  return images.shape[3] >= kLanes<float> &&
         most_real_taps(tiling.rows) * most_real_taps(tiling.columns) < 50;
}

// The windows that hold each pixel of an axis.
struct Holders {
  HWY_NOINLINE explicit Holders(const WindowAxis& axis) : windows(axis.length) {
    const PoolAxis plan = plan_pool_axis(axis);
    step = std::min(plan.cover.window_step, axis.count);
    int pixel = 0;
    for (Ends& ends : windows) {
      ends = holding_windows(plan, pixel++);
      ends.last = std::max(ends.last, -1);
      span = std::max(span, ends.last - ends.first + 1);
    }
  }

  std::vector<Ends> windows;
  int step = 1, span = 1;
};

// The last few rows of indices that a thread has read, as words.
class IndexRows {
 public:
  IndexRows(const View& indices, int slots)
      : indices_(indices),
        length_(static_cast<int>(indices.shape[2] * indices.shape[3])),
        pitch_(round_up(length_, kWidth)),
        rows_(slots, -1),
        words_(slots * pitch_) {}

  // Rows are numbered through all images.
  HWY_NOINLINE const std::uint32_t* operator[](std::int64_t row) {
    const std::int64_t slot = row % std::ssize(rows_), words = size_of(indices_.dtype) / 4;
    std::uint32_t* to = &words_[slot * pitch_];
    if (rows_[slot] == row) return to;
    rows_[slot] = row;
    const std::uint32_t* from = indices_.data<std::uint32_t>() + row * length_ * words;
    for_each_vector<kWidth>(0, length_, [&](int at, int lanes) __attribute__((always_inline)) {
      fetch_ahead(from + at * words, 2048);
      fetch_ahead(from + at * words, 2048 + 64);
      store(load_indices(from + at * words, words, lanes), to + at);
    });
    return to;
  }

 private:
  static constexpr int kWidth = kLanes<std::uint32_t>;

  const View& indices_;
  int length_;
  std::int64_t pitch_;
  std::vector<std::int64_t> rows_;
  AlignedVector<std::uint32_t> words_;
};

template <class T>
struct WindowRow {
  const std::uint32_t* indices;
  const T* grads;
};

// Some vectors of one pixel's channels. `first`, `last` and `step` are elements of each row.
template <int count, class T>
HWY_INLINE void gather_vectors(std::span<const WindowRow<T>> rows, std::int64_t first,
                               std::int64_t last, std::int64_t step, Vector<std::uint32_t> pixel,
                               T* to) {
  constexpr std::int64_t kWidth = kLanes<float>;
  std::array<Vector<float>, count> sums;
  for (auto& sum : sums) sum = splat(0.F);
  for (const WindowRow<T>& row : rows) {
    for (std::int64_t at = first; at <= last; at += step) {
      for (int i = 0; i < count; ++i) {
        const auto is_named =
            hn::RebindMask(Tag<float>(), load(row.indices + at + i * kWidth) == pixel);
        sums[i] += hn::IfThenElseZero(is_named, load_real(row.grads + at + i * kWidth));
      }
    }
  }
  for (int i = 0; i < count; ++i) {
    fetch_ahead(to + i * kWidth, 2048);
    store_real(sums[i], to + i * kWidth);
  }
}

template <class T>
HWY_NOINLINE void gather_row(std::span<const WindowRow<T>> rows, const Holders& columns,
                             std::int64_t channels, std::uint32_t first_pixel, T* to) {
  constexpr std::int64_t kWidth = kLanes<float>;
  const std::int64_t step = columns.step * channels;
  Vector<std::uint32_t> pixel = splat(first_pixel);
  for (const Ends across : columns.windows) {
    const std::int64_t first = across.first * channels, last = across.last * channels;
    std::int64_t at = 0;
    for (; at + 4 * kWidth <= channels; at += 4 * kWidth) {
      gather_vectors<4>(rows, first + at, last + at, step, pixel, to + at);
    }
    // The last vector may overlap the one before.
    for (; at < channels; at += kWidth) {
      at = std::min(at, channels - kWidth);
      gather_vectors<1>(rows, first + at, last + at, step, pixel, to + at);
    }
    to += channels;
    pixel += splat(1U);
  }
}

template <class T>
void gather_channels(const View& grads, const View& indices, const View& images,
                     const Tiling& tiling) {
  const Holders rows(tiling.rows), columns(tiling.columns);
  const std::int64_t height = images.shape[1], width = images.shape[2], channels = images.shape[3];
  const std::int64_t count = images.shape[0] * height, length = grads.shape[2] * channels;
  const auto gather = [&](std::int64_t begin, std::int64_t end) {
    IndexRows index_rows(indices, rows.span);
    std::vector<WindowRow<T>> held;
    for (std::int64_t task = begin; task < end; ++task) {
      const std::int64_t y = task % height, first = task / height * tiling.rows.count;
      held.clear();
      for (std::int64_t row = first + rows.windows[y].first; row <= first + rows.windows[y].last;
           row += rows.step) {
        held.push_back({index_rows[row], grads.data<T>() + row * length});
      }
      gather_row<T>(held, columns, channels, y * width, images.data<T>() + task * width * channels);
    }
  };
  parallel_for(count, (images.bytes() + 16 * grads.size()) / count, gather);
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
