// The gradient of max pooling for small windows of stride 2. Each pixel compares itself with the
// indices of the windows that hold it, in their order, so nothing is cleared or scattered.
#if defined(TERCET_CPU_UNPOOL_GATHER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_UNPOOL_GATHER_INL
#undef TERCET_CPU_UNPOOL_GATHER_INL
#else
#define TERCET_CPU_UNPOOL_GATHER_INL
#endif

#include <algorithm>
#include <array>

#include "backend/cpu/pool-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

template <class From, class To>
HWY_INLINE void convert_reals(const From* from, To* to, int count) {
  for_each_vector<kLanes<float>>(0, count, [&](int at, int lanes) {
    store_real(load_real(from + at, lanes), to + at, lanes);
  });
}

// A gather compares each index with every tap, which beats a scatter only if there are few.
inline bool is_gathered(const Tiling& tiling) {
  const WindowAxis columns = tiling.columns;
  return columns.stride == 2 && columns.dilation == 1 && (columns.size == 2 || columns.size == 3) &&
         tiling.rows.size <= 3 && tiling.rows.dilation == 1 && !is_adaptive(tiling.rows);
}

// An index past 32 bits becomes -1, which is no pixel.
inline void narrow_indices(const View& indices, std::int64_t start, int count,
                           int* HWY_RESTRICT to) {
  if (indices.dtype == DType::int32) {
    std::copy_n(indices.data<std::int32_t>() + start, count, to);
    return;
  }
  const std::int64_t* from = indices.data<std::int64_t>() + start;
  for_each_vector<kLanes<int>>(0, count, [&](int at, int lanes) {
    const Tag<int> tag;
    constexpr int kHalf = kLanes<int> / 2;
    const auto* words = reinterpret_cast<const int*>(from + at);
    const auto first = load_first(tag, words, 2 * std::min(lanes, kHalf));
    const auto second =
        lanes > kHalf ? load_first(tag, words + 2 * kHalf, 2 * (lanes - kHalf)) : first;
    const auto fits = hn::ConcatOdd(tag, second, first) == hn::Zero(tag);
    const auto is_kept = hn::And(fits, hn::FirstN(tag, lanes));
    store(hn::IfThenElse(is_kept, hn::ConcatEven(tag, second, first), splat(-1)), to + at);
  });
}

// Asks for an array's memory piece by piece, so that it arrives while other work goes on.
class ReadAhead {
 public:
  explicit ReadAhead(const View& view)
      : bytes_(view.data<std::byte>()), width_(size_of(view.dtype)), end_(view.bytes()) {}

  HWY_INLINE void fetch(std::int64_t first, std::int64_t count) const {
    const std::int64_t end = std::min((first + count) * width_, end_);
    for (std::int64_t at = first * width_; at < end; at += 64)
      __builtin_prefetch(bytes_ + at, 0, 2);
  }

 private:
  const std::byte* bytes_;
  std::int64_t width_, end_;
};

// Writes a row from `count` lines of windows. A lane sums two neighbouring pixels: one that can be
// the first or third tap of a window, and one that can be the second.
template <class T>
HWY_INLINE void gather_row(const int* pixels, const float* terms, std::int64_t pitch, int count,
                           WindowAxis columns, int y, T* row) {
  constexpr int kWidth = kLanes<float>;
  const int parity = columns.before & 1;
  const int first_shift = (columns.before + 1) / 2, second_shift = columns.before / 2;
  const Vector<int> evens = count_from(0) + count_from(0) + splat(y * columns.length);
  for_each_vector<2 * kWidth>(
      0, columns.length, [&](int x, int width) __attribute__((always_inline)) {
        const auto outer_pixels = evens + splat(x + parity),
                   middle_pixels = evens + splat(x + 1 - parity);
        const auto term = [&](std::int64_t at, Vector<int> wanted) __attribute__((always_inline)) {
          const auto is_taken = hn::RebindMask(Tag<float>(), load(pixels + at) == wanted);
          return hn::IfThenElseZero(is_taken, load(terms + at));
        };
        Vector<float> outer = splat(0.F), middle = outer;
        for (std::int64_t line = 0, at = x / 2; line < count; ++line, at += pitch) {
          if (columns.size == 3) outer += term(at + first_shift - 1, outer_pixels);
          outer += term(at + first_shift, outer_pixels);
          middle += term(at + second_shift, middle_pixels);
        }
        std::array<float, 2 * kWidth> sums;
        hn::StoreInterleaved2(parity == 0 ? outer : middle, parity == 0 ? middle : outer,
                              Tag<float>(), sums.data());
        store_real(load(sums.data()), row + x, std::min(width, kWidth));
        if (width > kWidth) store_real(load(&sums[kWidth]), row + x + kWidth, width - kWidth);
      });
}

template <class T>
void gather_planes(const View& grads, const View& indices, const View& images,
                   const Tiling& tiling) {
  const PoolAxis rows = plan_pool_axis(tiling.rows);
  const WindowAxis columns = tiling.columns;
  const RowBands bands = pixel_bands(images.shape[0], tiling);
  const std::int64_t cost = (images.bytes() + grads.bytes() + indices.bytes()) / bands.count;
  const int most_lines = std::min(bands.height / tiling.rows.stride + 3, tiling.rows.count);
  const ReadAhead next_indices(indices), next_grads(grads), next_pixels(images);
  const int row_share = divide_up(columns.count, tiling.rows.stride);
  parallel_for(bands.count, cost, [&](std::int64_t begin, std::int64_t end) {
    MarginedLines<int> pixels(most_lines, columns.count, -1);
    MarginedLines<float> terms(most_lines, columns.count, 0);
    for (std::int64_t task = begin; task < end; ++task) {
      const RowBand band = bands[task];
      const Ends down = spanning_windows(rows, {band.begin, band.end - 1});
      for (int window = down.first; window <= down.last; ++window) {
        const std::int64_t start = band.plane * window_count(tiling) + window * columns.count;
        narrow_indices(indices, start, columns.count, pixels[window - down.first]);
        convert_reals(grads.data<T>() + start, terms[window - down.first], columns.count);
      }
      T* image = images.data<T>() + band.plane * plane_size(tiling);
      std::int64_t ahead = band.plane * window_count(tiling) + (down.last + 1) * columns.count;
      for (int y = band.begin; y < band.end; ++y, ahead += row_share) {
        next_indices.fetch(ahead, row_share);
        next_grads.fetch(ahead, row_share);
        next_pixels.fetch(band.plane * plane_size(tiling) + y * columns.length + 1024,
                          columns.length);
        const Cover cover = cover_of(rows.cover, y);
        const int line = cover.count > 0 ? cover.window - down.first : 0;
        gather_row(pixels[line], terms[line], pixels[1] - pixels[0], cover.count, columns, y,
                   image + y * columns.length);
      }
    }
  });
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
