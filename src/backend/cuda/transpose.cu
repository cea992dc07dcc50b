// Where rows are whole packs of four-byte elements, a transposition needs no stage: a thread loads
// a square of 4 x 4, and stores it turned.
#include "backend/cuda/transpose.cuh"

#include <algorithm>
#include <cstdint>

#include "backend/cuda/element.cuh"
#include "backend/cuda/overlap.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/portable/divider.h"

namespace tercet::impl::cuda {
namespace {

constexpr int kSide = 4;
using Line = Pack<std::uint32_t, kSide>;

// A block takes a tile of squares. A warp takes a few columns, and so writes whole cache lines.
constexpr int kTileSquares = 16, kWarpColumns = 4;
static_assert(kTileSquares * kTileSquares == kThreads);

// Rows and columns are the source's, and count squares. Steps count Lines.
struct SquarePlan {
  Divider by_tiles_across, by_tiles_down;
  std::int64_t tiles, rows, columns;
  std::int64_t source_step, source_matrix_step, target_step, target_matrix_step;
};

__global__ void __launch_bounds__(kThreads)
    turn_squares(const Line* source, Line* __restrict__ target, SquarePlan plan) {
  wait_for_earlier_kernels();
  const int down = threadIdx.x / kWarpColumns % kTileSquares;
  const int across =
      threadIdx.x / (kWarpColumns * kTileSquares) * kWarpColumns + threadIdx.x % kWarpColumns;
  for (std::int64_t tile = blockIdx.x; tile < plan.tiles; tile += gridDim.x) {
    // Memory is quicker when it is the writes that follow one another.
    const Division band = divide(tile, plan.by_tiles_down);
    const Division matrix = divide(band.quotient, plan.by_tiles_across);
    const std::int64_t row = band.remainder * kTileSquares + down;
    const std::int64_t column = matrix.remainder * kTileSquares + across;
    if (row >= plan.rows || column >= plan.columns) continue;
    const Line* from = source + matrix.quotient * plan.source_matrix_step +
                       row * kSide * plan.source_step + column;
    Line* to = target + matrix.quotient * plan.target_matrix_step +
               column * kSide * plan.target_step + row;
    Line lines[kSide];
#pragma unroll
    for (int i = 0; i < kSide; ++i) lines[i] = from[i * plan.source_step];
#pragma unroll
    for (int i = 0; i < kSide; ++i) {
      to[i * plan.target_step] = {
          {lines[0].lanes[i], lines[1].lanes[i], lines[2].lanes[i], lines[3].lanes[i]}};
    }
  }
}

// Whether each run along the dense axis starts on a boundary of `count` elements.
bool has_aligned_runs(const View& view, int dense_axis, int count) {
  const std::int64_t matrix_stride = view.shape.rank() > 2 ? view.strides[0] : 0;
  return (matrix_stride | view.strides[-3 - dense_axis]) % count == 0 &&
         reinterpret_cast<std::uintptr_t>(view.data<void>()) % (count * sizeof(std::uint32_t)) == 0;
}

}  // namespace

bool transpose_squares(Launch& launch, const View& source, const View& target) {
  const std::int64_t rows = source.shape[-1], columns = source.shape[-2];
  const bool is_batch = source.shape.rank() > 2;

  // Writing part of a sector is slow, and a narrow matrix would leave most threads idle.
  if (size_of(source.dtype) != sizeof(std::uint32_t) || source.shape.rank() > 3 ||
      (rows | columns) % kSide != 0 || std::min(rows, columns) < kSide * kTileSquares ||
      !has_aligned_runs(source, -2, kSide) || !has_aligned_runs(target, -1, 2 * kSide)) {
    return false;
  }
  const std::int64_t across = divide_up(columns, kSide * kTileSquares);
  const std::int64_t down = divide_up(rows, kSide * kTileSquares);
  const SquarePlan plan{.by_tiles_across = divider_of(across),
                        .by_tiles_down = divider_of(down),
                        .tiles = (is_batch ? source.shape[0] : 1) * down * across,
                        .rows = rows / kSide,
                        .columns = columns / kSide,
                        .source_step = source.strides[-1] / kSide,
                        .source_matrix_step = is_batch ? source.strides[0] / kSide : 0,
                        .target_step = target.strides[-2] / kSide,
                        .target_matrix_step = is_batch ? target.strides[0] / kSide : 0};
  run_overlapped(launch, {plan.tiles}, turn_squares, static_cast<const Line*>(source.data<void>()),
                 static_cast<Line*>(target.data<void>()), plan);
  return true;
}

}  // namespace tercet::impl::cuda
