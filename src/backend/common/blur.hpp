// Plans for the blur of a GPU.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "backend/launch.hpp"
#include "backend/portable/blur.h"
#include "base/arithmetic.hpp"

namespace tercet::impl {

inline int radius_of(std::span<const double> weights) {
  return static_cast<int>(weights.size()) - 1;
}

// How far tiles reach past their output, or 0 if the blur needs two passes through memory.
inline int tile_reach(const View& source, std::span<const double> weights, int threads) {
  const auto reach = static_cast<int>(round_up(std::max(radius_of(weights), 1), 4));
  const bool fits = reach <= kMaxTiledRadius && 2 * reach < threads;
  return fits && source.dtype != DType::float64 ? reach : 0;
}

inline BlurPlan plan_blur(const View& source, std::span<const double> weights, int tile_width) {
  const std::int64_t across = divide_up(source.shape[2], tile_width);
  const std::int64_t tiles = across * divide_up(source.shape[1], kBlurRows);
  BlurPlan plan{.by_tiles = divider_of(tiles),
                .by_tiles_across = divider_of(across),
                .tile_count = source.shape[0] * tiles,
                .height = static_cast<int>(source.shape[1]),
                .width = static_cast<int>(source.shape[2]),
                .radius = radius_of(weights),
                .weights = {}};
  std::ranges::copy(weights, plan.weights);
  return plan;
}

inline View upload_weights(Launch& launch, std::span<const double> weights, DType dtype) {
  const View stored = launch.scratch({std::ssize(weights)}, dtype);
  const std::vector<float> narrow(weights.begin(), weights.end());
  const void* host = weights.data();
  launch.queue().upload(dtype == DType::float64 ? host : narrow.data(), stored);
  return stored;
}

}  // namespace tercet::impl
