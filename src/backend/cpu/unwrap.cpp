// Once an image is padded, its windows are a strided view of it, and either op is a copy of that
// view. So a tile of pixels is padded in a stage that stays in the cache, and then shuffled out.
#define HWY_TARGET_INCLUDE "backend/cpu/unwrap.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <cstring>

#include "backend/copy.hpp"
#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/shuffle-inl.hpp"
#include "backend/cpu/window_stage.hpp"
#include "backend/unwrap.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

constexpr std::int64_t kLargestStage = 1 << 19;  // In elements, unless the images are larger.

// Tiles of [planes, rows of windows, columns of windows].
Dims choose_tile(const Dims& shape, const Tiling& tiling, std::int64_t bytes) {
  constexpr std::int64_t kRowBytes = 16 << 10, kReadBytes = 16 << 10, kWrittenBytes = 256 << 10;
  constexpr std::int64_t kLeastRows = 4;
  const std::int64_t columns =
      std::min(shape[2], round_up(divide_up(kRowBytes / bytes, tiling.columns.stride), 64));
  const std::int64_t read = reach_of(tiling.columns, columns) * bytes;
  const std::int64_t written = columns * tap_count(tiling) * bytes;
  const std::int64_t room = std::min(kReadBytes / read, kWrittenBytes / written);
  const std::int64_t rows = std::min(shape[1], std::max(room, kLeastRows));
  const std::int64_t planes =
      std::min(kReadBytes / read / reach_of(tiling.rows, rows), kWrittenBytes / written / rows);
  return {std::clamp<std::int64_t>(planes, 1, shape[0]), rows, columns};
}

// For padding that is too wide to be stored.
void copy_checked(const View& images, const View& result, const Tiling& tiling, Inner inner) {
  const WindowAxis rows = tiling.rows, columns = tiling.columns;
  const std::int64_t bytes = size_of(images.dtype), taps = tap_count(tiling);
  const Pitches pitches = column_pitches(tiling, inner);
  const std::int64_t plane_bytes = result.bytes() / images.shape[0];
  parallel_for(images.shape[0], plane_bytes, [&](auto begin, auto end) {
    std::memset(result.data<std::byte>() + begin * plane_bytes, 0, (end - begin) * plane_bytes);
    for (std::int64_t layer = begin * taps; layer < end * taps; ++layer) {
      const auto tap = static_cast<int>(layer % taps);
      const Range down = real_windows(rows, tap / columns.size);
      const Range across = real_windows(columns, tap % columns.size);
      const std::byte* image = images.data<std::byte>() + layer / taps * plane_size(tiling) * bytes;
      std::byte* to =
          result.data<std::byte>() + layer / taps * plane_bytes + tap * pitches.tap * bytes;
      for (int row = down.begin; row < down.end; ++row) {
        const int y = tap_position(rows, row, tap / columns.size);
        for (int column = across.begin; column < across.end; ++column) {
          const int x = tap_position(columns, column, tap % columns.size);
          std::memcpy(to + (row * columns.count + column) * pitches.window * bytes,
                      image + (y * columns.length + x) * bytes, bytes);
        }
      }
    }
  });
}

// From one plane, one row of windows and one window to the next.
Dims window_strides(const Tiling& tiling, const Dims& pixels) {
  return {pixels[0], tiling.rows.stride * pixels[1], tiling.columns.stride};
}

Dims result_strides(const Tiling& tiling, Inner inner) {
  return {std::int64_t{window_count(tiling)} * tap_count(tiling), row_pitches(tiling, inner).window,
          column_pitches(tiling, inner).window};
}

// Copies a tile's windows out of pixels that have these strides.
class WindowCopy {
 public:
  WindowCopy(const Tiling& tiling, Inner inner, DType dtype, const Dims& least, const Dims& pixels)
      : tiling_(tiling),
        inner_(inner),
        dtype_(dtype),
        from_(in_order(window_strides(tiling, pixels), tiling.rows.dilation * pixels[1],
                       tiling.columns.dilation)),
        to_(in_order(result_strides(tiling, inner), row_pitches(tiling, inner).tap,
                     column_pitches(tiling, inner).tap)),
        shuffle_(extents(least), from_, to_, size_of(dtype)) {}

  void operator()(Launch& launch, std::byte* pixels, std::byte* result, const Dims& tile) const {
    if (shuffle_.is_worthwhile()) return shuffle_(pixels, result, extents(tile));
    View from{pixels, 0, dtype_, extents(tile), from_}, to{result, 0, dtype_, extents(tile), to_};
    if (inner_ == Inner::taps || from_[2] != 1 || from.shape[2] == 1) {
      return copy_kernels().copy(launch, from, to);
    }
    // Unfolding windows that are far apart is a transposition.
    for (Dims* dims : {&from.shape, &from.strides, &to.shape, &to.strides}) {
      std::swap((*dims)[2], (*dims)[3]);
    }
    copy_kernels().transpose(launch, from, to);
  }

 private:
  // Puts what holds for planes, windows and taps into the order of the result.
  Dims in_order(const Dims& windows, std::int64_t tap_row, std::int64_t tap_column) const {
    return inner_ == Inner::taps ? Dims{windows[0], windows[1], windows[2], tap_row, tap_column}
                                 : Dims{windows[0], tap_row, tap_column, windows[1], windows[2]};
  }

  Dims extents(const Dims& tile) const {
    return in_order(tile, tiling_.rows.size, tiling_.columns.size);
  }

  const Tiling& tiling_;
  Inner inner_;
  DType dtype_;
  Dims from_, to_;
  Shuffle shuffle_;
};

void copy_windows(Launch& launch, const View& images, const View& result, const Tiling& tiling,
                  Inner inner) {
  const int bytes = size_of(images.dtype);
  const Dims shape{images.shape[0], tiling.rows.count, tiling.columns.count};
  const Dims steps = choose_tile(shape, tiling, bytes);
  const auto longest = [&](int axis) { return steps[axis] + shape[axis] % steps[axis]; };
  const bool is_staged = has_padding(tiling.rows) || has_padding(tiling.columns);
  const Dims held = is_staged ? Dims{longest(0), reach_of(tiling.rows, longest(1)),
                                     reach_of(tiling.columns, longest(2))}
                              : images.shape;
  if (held.product() > std::max(kLargestStage, images.size())) {
    return copy_checked(images, result, tiling, inner);
  }

  const Dims pixels{held[1] * held[2], held[2]};
  const Dims from_strides = window_strides(tiling, pixels),
             to_strides = result_strides(tiling, inner);
  const WindowCopy copy(tiling, inner, images.dtype, steps, pixels);
  for_each_tile(shape, steps, Rest::joined, result.bytes() + images.bytes(), [&] {
    return [&, stage = WindowStage(images, tiling, held)](const Tile& tile) mutable {
      std::byte* from = is_staged ? stage.fill(tile)
                                  : images.data<std::byte>() + tile.offset(from_strides) * bytes;
      copy(launch, from, result.data<std::byte>() + tile.offset(to_strides) * bytes, tile.shape);
    };
  });
}

struct Unwrap final : UnwrapKernels {
  void unwrap(Launch& launch, const View& images, const View& patches,
              const Tiling& tiling) const override {
    copy_windows(launch, images, patches, tiling, Inner::taps);
  }

  void unfold(Launch& launch, const View& images, const View& columns,
              const Tiling& tiling) const override {
    copy_windows(launch, images, columns, tiling, Inner::windows);
  }
};

}  // namespace

const UnwrapKernels& unwrap_kernels() { return instance<Unwrap>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
