// unfold writes each tap's row of windows as one strided run. unwrap moves each row of a patch with
// one wide load and store; what that writes too much is overwritten by the next row.
#define HWY_TARGET_INCLUDE "backend/cpu/unwrap.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <cstring>

#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/strided-inl.hpp"
#include "backend/unwrap.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

// Writes one tap of the windows in the rows `windows`. `to` is that tap's whole output.
template <class Word>
void unfold_tap(const Word* image, Word* to, const Tiling& tiling, int tap, Range windows) {
  const WindowAxis rows = tiling.rows, columns = tiling.columns;
  const int tap_row = tap / columns.size, tap_column = tap % columns.size;
  const Range real = real_windows(columns, tap_column);
  for (int window = windows.begin; window < windows.end; ++window) {
    Word* run = to + window * columns.count;
    const int y = tap_position(rows, window, tap_row);
    if (!is_inside(y, rows.length) || real.begin == real.end) {
      std::fill_n(run, columns.count, Word{});
      continue;
    }
    const Word* first = image + y * columns.length + tap_position(columns, real.begin, tap_column);
    std::fill(run, run + real.begin, Word{});
    gather_run(first, columns.stride, run + real.begin, real.end - real.begin);
    std::fill(run + real.end, run + columns.count, Word{});
  }
}

template <class Word>
void unfold_words(const View& images, const View& result, const Tiling& tiling) {
  // A band's pixels stay in the cache while one tap after another reads them.
  constexpr std::int64_t kBandBytes = 64 << 10;
  const std::int64_t row_bytes = std::int64_t{tiling.columns.length} * sizeof(Word);
  const auto band = static_cast<int>(
      std::clamp<std::int64_t>(kBandBytes / row_bytes / tiling.rows.stride, 1, tiling.rows.count));
  const std::int64_t bands = divide_up(tiling.rows.count, band);
  const std::int64_t taps = tap_count(tiling);
  const std::int64_t tasks = images.shape[0] * bands * taps;
  parallel_for(tasks, result.bytes() / tasks, [&](auto begin, auto end) {
    for (std::int64_t task = begin; task < end; ++task) {
      const std::int64_t plane = task / taps / bands, tap = task % taps;
      const int first = static_cast<int>(task / taps % bands) * band;
      unfold_tap(images.data<Word>() + plane * plane_size(tiling),
                 result.data<Word>() + (plane * taps + tap) * window_count(tiling), tiling,
                 static_cast<int>(tap), {first, std::min(first + band, tiling.rows.count)});
    }
  });
}

// One row of windows in one plane.
template <class Word>
class PatchRow {
 public:
  PatchRow(const Word* image, Word* patches, const Tiling& tiling, int window_row)
      : image_(image),
        patches_(patches),
        tiling_(tiling),
        top_(tap_position(tiling.rows, window_row, 0)) {}

  // Each row of a patch is moved as `width` elements, or as itself if that is 0.
  template <int width>
  void write(Range plain) const {
    const WindowAxis rows = tiling_.rows, columns = tiling_.columns;
    const std::size_t bytes = (width > 0 ? width : columns.size) * sizeof(Word);
    write_checked({0, plain.begin});
    Word* to = patches_ + std::int64_t{plain.begin} * tap_count(tiling_);
    const int top = top_;
    for (int window = plain.begin; window < plain.end; ++window) {
      const Word* column = image_ + tap_position(columns, window, 0);
      for (int row = 0, y = top; row < rows.size; ++row, y += rows.dilation, to += columns.size) {
        if (is_inside(y, rows.length)) {
          std::memcpy(to, column + y * columns.length, bytes);
        } else {
          std::memset(to, 0, bytes);
        }
      }
    }
    write_checked({plain.end, columns.count});
  }

 private:
  void write_checked(Range windows) const {
    const WindowAxis rows = tiling_.rows, columns = tiling_.columns;
    Word* to = patches_ + std::int64_t{windows.begin} * tap_count(tiling_);
    for (int window = windows.begin; window < windows.end; ++window) {
      for (int row = 0; row < rows.size; ++row) {
        const int y = top_ + row * rows.dilation;
        for (int column = 0; column < columns.size; ++column) {
          const int x = tap_position(columns, window, column);
          const bool is_real = is_inside(y, rows.length) && is_inside(x, columns.length);
          *to++ = is_real ? image_[y * columns.length + x] : Word{};
        }
      }
    }
  }

  const Word* image_;
  Word* patches_;
  Tiling tiling_;
  int top_;
};

// The windows of a row for which moves of `width` elements stay within the image's row and within
// that row's patches.
Range plain_windows(const Tiling& tiling, int width) {
  const WindowAxis columns = tiling.columns;
  if (columns.dilation > 1 || width > columns.length) return {0, 0};
  const auto spared = static_cast<int>(divide_up(width - columns.size, tap_count(tiling)));
  return steps_inside(-columns.before, columns.stride, greatest(columns.count - spared, 0),
                      columns.length - width + 1);
}

// Tries ever wider moves until a patch's row fits into one.
template <class Word, int width = 1>
void unwrap_words(const View& images, const View& result, const Tiling& tiling) {
  constexpr int kNextWidth = width * sizeof(Word) < 64 ? 2 * width : 0;
  if constexpr (width > 0) {
    if (tiling.columns.size > width) return unwrap_words<Word, kNextWidth>(images, result, tiling);
  }
  const Range plain = plain_windows(tiling, width > 0 ? width : tiling.columns.size);
  const std::int64_t row_size = std::int64_t{tiling.columns.count} * tap_count(tiling);
  const std::int64_t rows = tiling.rows.count;
  parallel_for(images.shape[0] * rows, row_size * sizeof(Word), [&](auto begin, auto end) {
    for (std::int64_t row = begin; row < end; ++row) {
      PatchRow<Word>(images.data<Word>() + row / rows * plane_size(tiling),
                     result.data<Word>() + row * row_size, tiling, static_cast<int>(row % rows))
          .template write<width>(plain);
    }
  });
}

struct Unwrap final : UnwrapKernels {
  void unwrap(Launch& /*launch*/, const View& images, const View& patches,
              const Tiling& tiling) const override {
    visit_word(images.dtype, [&]<class Word>() { unwrap_words<Word>(images, patches, tiling); });
  }

  void unfold(Launch& /*launch*/, const View& images, const View& columns,
              const Tiling& tiling) const override {
    visit_word(images.dtype, [&]<class Word>() { unfold_words<Word>(images, columns, tiling); });
  }
};

}  // namespace

const UnwrapKernels& unwrap_kernels() { return instance<Unwrap>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
