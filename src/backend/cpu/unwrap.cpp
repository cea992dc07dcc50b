// Once an image is padded, its windows are a strided view of it, and either op is a copy of that
// view. So a tile of pixels is padded in a stage that stays in the cache, and then shuffled out.
#define HWY_TARGET_INCLUDE "backend/cpu/unwrap.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "backend/copy.hpp"
#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/shuffle-inl.hpp"
#include "backend/cpu/tiles.hpp"
#include "backend/unwrap.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

// The pixels from the first tap of some windows to the last.
std::int64_t reach_of(WindowAxis axis, std::int64_t windows) {
  return (windows - 1) * axis.stride + std::int64_t{axis.size - 1} * axis.dilation + 1;
}

bool has_padding(WindowAxis axis) {
  return axis.before > 0 || reach_of(axis, axis.count) > axis.length;
}

// Tiles of [planes, rows of windows, columns of windows].
Dims choose_tile(const Dims& shape, const Tiling& tiling, std::int64_t bytes) {
  constexpr std::int64_t kRowBytes = 16 << 10, kReadBytes = 32 << 10, kWrittenBytes = 256 << 10;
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

// Holds the pixels of a tile, with zeros for padding.
class Stage {
 public:
  Stage(const View& images, const Tiling& tiling, const Dims& shape)
      : images_(images), tiling_(tiling), shape_(shape) {}

  std::byte* fill(const Tile& tile) {
    const WindowAxis rows = tiling_.rows, columns = tiling_.columns;
    const std::int64_t bytes = size_of(images_.dtype);
    const int top = tap_position(rows, static_cast<int>(tile.start[1]), 0);
    const int left = tap_position(columns, static_cast<int>(tile.start[2]), 0);
    const Range down =
        steps_inside(top, 1, static_cast<int>(reach_of(rows, tile.shape[1])), rows.length);
    const Range across =
        steps_inside(left, 1, static_cast<int>(reach_of(columns, tile.shape[2])), columns.length);
    const std::array real{down.begin, down.end, across.begin, across.end};
    if (memory_.empty() || real != real_) memory_.assign(shape_.product() * bytes, std::byte{});
    real_ = real;

    const std::int64_t length = (across.end - across.begin) * bytes;
    const std::int64_t from_pitch = columns.length * bytes, to_pitch = shape_[2] * bytes;
    for (std::int64_t plane = 0; plane < tile.shape[0] && length > 0; ++plane) {
      const std::int64_t from = ((tile.start[0] + plane) * rows.length + top) * from_pitch +
                                (left + across.begin) * bytes;
      const std::byte* image = images_.data<std::byte>();
      std::byte* to = &memory_[plane * shape_[1] * to_pitch + across.begin * bytes];
      for (int y = down.begin; y < down.end; ++y) {
        std::memcpy(to + y * to_pitch, image + (from + y * from_pitch), length);
      }
    }
    return memory_.data();
  }

 private:
  const View& images_;
  const Tiling& tiling_;
  Dims shape_;
  std::vector<std::byte> memory_;
  std::array<int, 4> real_{};  // The box that has been written since the zeros.
};

// For padding that is too wide to be stored.
void copy_checked(const View& images, const View& result, const Tiling& tiling, Inner inner) {
  const WindowAxis rows = tiling.rows, columns = tiling.columns;
  const std::int64_t bytes = size_of(images.dtype), taps = tap_count(tiling);
  const std::int64_t window_pitch = inner == Inner::taps ? taps : 1;
  const std::int64_t tap_pitch = inner == Inner::taps ? 1 : window_count(tiling);
  const std::int64_t plane_bytes = result.bytes() / images.shape[0];
  parallel_for(images.shape[0], plane_bytes, [&](auto begin, auto end) {
    std::memset(result.data<std::byte>() + begin * plane_bytes, 0, (end - begin) * plane_bytes);
    for (std::int64_t layer = begin * taps; layer < end * taps; ++layer) {
      const auto tap = static_cast<int>(layer % taps);
      const Range down = real_windows(rows, tap / columns.size);
      const Range across = real_windows(columns, tap % columns.size);
      const std::byte* image = images.data<std::byte>() + layer / taps * plane_size(tiling) * bytes;
      std::byte* to =
          result.data<std::byte>() + layer / taps * plane_bytes + tap * tap_pitch * bytes;
      for (int row = down.begin; row < down.end; ++row) {
        const int y = tap_position(rows, row, tap / columns.size);
        for (int column = across.begin; column < across.end; ++column) {
          const int x = tap_position(columns, column, tap % columns.size);
          std::memcpy(to + (row * columns.count + column) * window_pitch * bytes,
                      image + (y * columns.length + x) * bytes, bytes);
        }
      }
    }
  });
}

// For windows whose elements are too far apart for shuffles. Unfolding them is a transposition.
void copy_scattered(Launch& launch, View from, View to, Inner inner) {
  if (inner == Inner::taps || from.strides[2] != 1 || from.shape[2] == 1) {
    return copy_kernels().copy(launch, from, to);
  }
  for (Dims* dims : {&from.shape, &from.strides, &to.shape, &to.strides}) {
    std::swap((*dims)[2], (*dims)[3]);
  }
  copy_kernels().transpose(launch, from, to);
}

void copy_windows(Launch& launch, const View& images, const View& result, const Tiling& tiling,
                  Inner inner) {
  const WindowAxis rows = tiling.rows, columns = tiling.columns;
  const int bytes = size_of(images.dtype);
  const Dims shape{images.shape[0], rows.count, columns.count};
  const Dims steps = choose_tile(shape, tiling, bytes);
  const auto longest = [&](int axis) { return steps[axis] + shape[axis] % steps[axis]; };
  const bool is_staged = has_padding(rows) || has_padding(columns);
  const Dims held =
      is_staged ? Dims{longest(0), reach_of(rows, longest(1)), reach_of(columns, longest(2))}
                : images.shape;
  if (is_staged && held.product() > std::max<std::int64_t>(1 << 19, images.size())) {
    return copy_checked(images, result, tiling, inner);
  }

  // Puts what holds for planes, windows and taps into the order of the result.
  const auto in_order = [&](const Dims& windows, std::int64_t tap_row, std::int64_t tap_column) {
    return inner == Inner::taps ? Dims{windows[0], windows[1], windows[2], tap_row, tap_column}
                                : Dims{windows[0], tap_row, tap_column, windows[1], windows[2]};
  };
  const std::int64_t window_pitch = inner == Inner::taps ? tap_count(tiling) : 1;
  const std::int64_t tap_pitch = inner == Inner::taps ? 1 : window_count(tiling);
  const Dims from_steps{held[1] * held[2], rows.stride * held[2], columns.stride};
  const Dims to_steps{result.size() / shape[0], columns.count * window_pitch, window_pitch};
  const Dims from_strides = in_order(from_steps, rows.dilation * held[2], columns.dilation);
  const Dims to_strides = in_order(to_steps, columns.size * tap_pitch, tap_pitch);
  const Shuffle shuffle(in_order(steps, rows.size, columns.size), from_strides, to_strides, bytes);

  for_each_tile(shape, steps, Rest::joined, result.bytes() + images.bytes(), [&] {
    return [&, stage = Stage(images, tiling, held)](const Tile& tile) mutable {
      std::byte* from =
          is_staged ? stage.fill(tile) : images.data<std::byte>() + tile.offset(from_steps) * bytes;
      std::byte* to = result.data<std::byte>() + tile.offset(to_steps) * bytes;
      const Dims extents = in_order(tile.shape, rows.size, columns.size);
      if (shuffle.is_worthwhile()) return shuffle(from, to, extents);
      copy_scattered(launch, {from, 0, images.dtype, extents, from_strides},
                     {to, 0, images.dtype, extents, to_strides}, inner);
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
