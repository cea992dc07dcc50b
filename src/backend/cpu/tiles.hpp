// Sharing the tiles of an array among threads.
#pragma once

#include <cstdint>

#include "backend/cpu/parallel.hpp"
#include "base/arithmetic.hpp"
#include "base/dims.hpp"

namespace tercet::impl::cpu {

// What is left of an axis after its whole tiles is a tile of its own, or joins the last one.
enum class Rest : bool { apart, joined };

struct Tile {
  // From the first element of the array to the tile's.
  std::int64_t offset(const Dims& strides) const {
    std::int64_t sum = 0;
    for (int axis = 0; axis < start.rank(); ++axis) sum += start[axis] * strides[axis];
    return sum;
  }

  Dims start, shape;
};

// The last axis runs fastest. Each thread calls make_body() for a range, and then body(tile).
template <class MakeBody>
void for_each_tile(const Dims& shape, const Dims& steps, Rest rest, std::int64_t bytes,
                   const MakeBody& make_body) {
  Dims counts = shape;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    counts[axis] =
        rest == Rest::apart ? divide_up(shape[axis], steps[axis]) : shape[axis] / steps[axis];
  }
  const std::int64_t count = counts.product();
  parallel_for(count, bytes / count, [&](auto begin, auto end) {
    auto body = make_body();
    Tile tile{shape, shape};
    for (std::int64_t index = begin; index < end; ++index) {
      std::int64_t outer = index;
      for (int axis = shape.rank() - 1; axis >= 0; --axis) {
        const std::int64_t position = outer % counts[axis];
        outer /= counts[axis];
        tile.start[axis] = position * steps[axis];
        tile.shape[axis] =
            position + 1 < counts[axis] ? steps[axis] : shape[axis] - tile.start[axis];
      }
      body(tile);
    }
  });
}

}  // namespace tercet::impl::cpu
