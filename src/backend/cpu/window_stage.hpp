// Padded copies of the pixels that a tile of windows reads. A tile counts planes, rows of windows
// and columns of windows.
#pragma once

#include <array>
#include <cstring>
#include <vector>

#include "backend/cpu/tiles.hpp"
#include "backend/launch.hpp"
#include "backend/portable/window.h"

namespace tercet::impl::cpu {

// The pixels from the first tap of some windows to the last.
inline std::int64_t reach_of(WindowAxis axis, std::int64_t windows) {
  return (windows - 1) * axis.stride + std::int64_t{axis.size - 1} * axis.dilation + 1;
}

inline bool has_padding(WindowAxis axis) {
  return axis.before > 0 || reach_of(axis, axis.count) > axis.length;
}

// Holds the pixels of a tile, with zeros for padding.
class WindowStage {
 public:
  WindowStage(const View& images, const Tiling& tiling, const Dims& shape)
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

}  // namespace tercet::impl::cpu
