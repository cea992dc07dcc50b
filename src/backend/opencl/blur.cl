// A short kernel runs both passes over tiles; see backend/portable/blur_group.h. With a REACH of 0,
// the two passes are kernels of their own, with an item for each element.
#include "backend/opencl/element.h"
#include "backend/portable/blur.h"

#if REACH > 0

#include "backend/portable/blur_group.h"

KERNEL blur_tiles(IN(T, source), OUT(T, target), BlurPlan plan) {
  SEEK(source), SEEK(target);
  local Shared shared;
  FOR_EACH_GROUP(tile, plan.tile_count) blur_tile(source, target, plan, tile, &shared);
}

#else

KERNEL blur_down(IN(T, source), OUT(Real, target), IN(Real, weights), int radius, long count,
                 Divider by_pitch, Divider by_height) {
  SEEK(source), SEEK(target), SEEK(weights);
  const int pitch = (int)by_pitch.divisor, height = (int)by_height.divisor;
  FOR_EACH_ITEM(index, count) {
    const int y = (int)divide(divide(index, by_pitch).quotient, by_height).remainder;
    global const T* column = source + (index - y * pitch);
    Real sum = weights[0] * widen(source[index]);
    for (int tap = 1; tap <= radius; ++tap) {
      const Real above = widen(column[mirror(y - tap, height) * pitch]);
      sum = fma(weights[tap], above + widen(column[mirror(y + tap, height) * pitch]), sum);
    }
    target[index] = sum;
  }
}

KERNEL blur_across(IN(Real, source), OUT(T, target), IN(Real, weights), int radius, long count,
                   Divider by_channels, Divider by_width) {
  SEEK(source), SEEK(target), SEEK(weights);
  const int channels = (int)by_channels.divisor, width = (int)by_width.divisor;
  FOR_EACH_ITEM(index, count) {
    const int x = (int)divide(divide(index, by_channels).quotient, by_width).remainder;
    global const Real* row = source + (index - x * channels);
    Real sum = weights[0] * source[index];
    for (int tap = 1; tap <= radius; ++tap) {
      const Real before = row[mirror(x - tap, width) * channels];
      sum = fma(weights[tap], before + row[mirror(x + tap, width) * channels], sum);
    }
    target[index] = narrow(sum);
  }
}

#endif
