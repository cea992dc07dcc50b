// A group takes a tile of a convolution, as backend/portable/conv_group.h lays it out.
#include "backend/opencl/kernel.h"
#include "backend/portable/conv_group.h"

KERNEL arrange_weights(IN(float, weights), OUT(float, arranged), ConvTilePlan plan) {
  SEEK(weights), SEEK(arranged);
  FOR_EACH_ITEM(at, plan.weight_count) arranged[at] = arranged_weight(weights, plan, at);
}

KERNEL convolve_tiles(IN(float, images), IN(float, arranged), IN(float, bias), OUT(float, result),
                      ConvTilePlan plan) {
  SEEK(images), SEEK(arranged), SEEK(bias), SEEK(result);
  local Stage stages[2];
  FOR_EACH_GROUP(tile, plan.tile_count) {
    convolve_tile(images, (global const float4*)arranged, bias, result, plan, tile, stages);
  }
}
