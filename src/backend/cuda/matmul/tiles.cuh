// The products that cuBLAS does not take, mostly those of integers. A block computes one tile of c,
// and each thread 4x4 elements of it, in registers. The factors pass through shared memory a few
// terms at a time, and are read along whichever axis is dense.
#pragma once

#include "backend/cuda/matmul/sum.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/portable/matmul_plan.h"

namespace tercet::impl::cuda::products {

inline constexpr int kTileSide = 64;
inline constexpr int kTileDepth = 16;
inline constexpr int kThreadSide = 4;
inline constexpr int kThreadsAcross = kTileSide / kThreadSide;
static_assert(kThreadsAcross * kThreadsAcross == kThreads);

// One term of every line, then the next term. The extra element spreads a line over the banks.
template <class Sum>
using TileBuffer = Sum[kTileDepth][kTileSide + 1];

// What lies past the real lines and terms becomes zero.
template <class T>
__device__ __forceinline__ void stage(const T* __restrict__ corner, const Factor& factor,
                                      int real_lines, int real_terms,
                                      TileBuffer<SumFor<T>>& buffer) {
#pragma unroll
  for (int load = 0; load < kTileSide * kTileDepth / kThreads; ++load) {
    const unsigned element = threadIdx.x + load * kThreads;
    const int line = factor.is_along_depth ? element / kTileDepth : element % kTileSide;
    const int term = factor.is_along_depth ? element % kTileDepth : element / kTileSide;
    T value{};
    if (line < real_lines && term < real_terms) {
      value = corner[line * factor.line_stride + term * factor.depth_stride];
    }
    buffer[term][line] = to_sum(value);
  }
}

template <class T>
__global__ void __launch_bounds__(kThreads)
    multiply_tiles(const T* __restrict__ a, const T* __restrict__ b, T* __restrict__ c,
                   SumFor<T>* __restrict__ partials, ProductTilePlan plan) {
  __shared__ TileBuffer<SumFor<T>> a_buffer, b_buffer;
  const int x = threadIdx.x % kThreadsAcross, y = threadIdx.x / kThreadsAcross;
  for (std::int64_t group = blockIdx.x; group < plan.group_count; group += gridDim.x) {
    const ProductTile tile = product_tile(&plan, group, kTileSide, kTileSide);
    SumFor<T> sums[kThreadSide][kThreadSide] = {};
    for (int done = 0; done < tile.depth; done += kTileDepth) {
      stage(a + tile.corner.a + done * plan.a.depth_stride, plan.a, tile.rows, tile.depth - done,
            a_buffer);
      stage(b + tile.corner.b + done * plan.b.depth_stride, plan.b, tile.columns, tile.depth - done,
            b_buffer);
      __syncthreads();
#pragma unroll 4
      for (int term = 0; term < kTileDepth; ++term) {
#pragma unroll
        for (int element = 0; element < kThreadSide * kThreadSide; ++element) {
          const int i = element / kThreadSide, j = element % kThreadSide;
          sums[i][j] = multiply_add(a_buffer[term][y + i * kThreadsAcross],
                                    b_buffer[term][x + j * kThreadsAcross], sums[i][j]);
        }
      }
      __syncthreads();
    }
#pragma unroll
    for (int element = 0; element < kThreadSide * kThreadSide; ++element) {
      const int i = element / kThreadSide, j = element % kThreadSide;
      const int row = y + i * kThreadsAcross, column = x + j * kThreadsAcross;
      if (row >= tile.rows || column >= tile.columns) continue;
      if (plan.slices.count > 1) {
        partials[tile.partial + row * plan.b.lines + column] = sums[i][j];
      } else {
        put(c + tile.corner.c + row * plan.c_row_stride + column * plan.c_column_stride, sums[i][j],
            plan.adds);
      }
    }
  }
}

}  // namespace tercet::impl::cuda::products
