// The memory in which a GPU inverts a sampling grid; see backend/portable/sample_plan.h.
#pragma once

#include <algorithm>
#include <cstdint>

#include "backend/launch.hpp"
#include "backend/portable/sample_plan.h"

namespace tercet::impl {

// Some consecutive images of a backward pass.
struct BackwardSlab {
  View grad, images, grid, grad_images, grad_grid;
  std::int64_t batch;

  View starts;         // int32, zeroed: one for each cell, and one more.
  View points;         // int32: the cells' lists.
  View crowded;        // int32: pixels, numbered through the slab.
  View crowded_count;  // int32 [1], zeroed.
};

// Calls body(slab) on slabs that are small enough for 32-bit positions in their lists.
template <class Body>
void for_each_slab(Launch& launch, const View& grad, const View& images, const View& grid,
                   const View& grad_images, const View& grad_grid, const Sampling& sampling,
                   const Body& body) {
  constexpr std::int64_t kSlabEntries = 1 << 26;
  const std::int64_t batch = images.shape[0];
  const std::int64_t cells = cells_in_image(sampling);
  const std::int64_t points = std::int64_t{sampling.grid_height} * sampling.grid_width;
  const std::int64_t step =
      std::clamp<std::int64_t>(kSlabEntries / std::max(cells, points), 1, batch);

  const View counters = launch.scratch({step * cells + 2}, DType::int32);
  const View lists = launch.scratch({step * points}, DType::int32);
  const View crowded = launch.scratch({4 * step * points / kShortList + 1}, DType::int32);
  for (std::int64_t first = 0; first < batch; first += step) {
    const std::int64_t count = std::min(step, batch - first);
    const auto part = [](View view, std::int64_t begin, std::int64_t length) {
      view.offset += begin * (view.size() / view.shape[0]);
      view.shape[0] = length;
      return view;
    };
    launch.queue().fill_zero(counters);
    body(BackwardSlab{.grad = part(grad, first, count),
                      .images = part(images, first, count),
                      .grid = part(grid, first, count),
                      .grad_images = part(grad_images, first, count),
                      .grad_grid = part(grad_grid, first, count),
                      .batch = count,
                      .starts = part(counters, 0, count * cells + 1),
                      .points = lists,
                      .crowded = crowded,
                      .crowded_count = part(counters, step * cells + 1, 1)});
  }
}

}  // namespace tercet::impl
