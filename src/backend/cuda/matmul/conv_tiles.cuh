// A block takes a tile of a convolution, as backend/portable/conv_group.h lays it out.
#pragma once

#include "backend/cuda/runtime.cuh"
#include "backend/portable/conv_group.h"

namespace tercet::impl::cuda::products {

static __global__ void __launch_bounds__(kThreads)
    arrange_weights(const float* __restrict__ weights, float* __restrict__ arranged,
                    ConvTilePlan plan) {
  for (std::int64_t at = thread_number(); at < plan.weight_count; at += thread_total()) {
    arranged[at] = arranged_weight(weights, plan, at);
  }
}

static __global__ void __launch_bounds__(kConvGroup, 3)
    convolve_tiles(const float* __restrict__ images, const float4* __restrict__ arranged,
                   const float* __restrict__ bias, float* __restrict__ result, ConvTilePlan plan) {
  __shared__ ConvGroup<kConvGroup>::Stage stages[2];
  for (std::int64_t tile = blockIdx.x; tile < plan.tile_count; tile += gridDim.x) {
    ConvGroup<kConvGroup>::convolve_tile(images, arranged, bias, result, plan, tile, stages);
  }
}

}  // namespace tercet::impl::cuda::products
