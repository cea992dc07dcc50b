// A group takes a tile of points. backend/portable/sample_forward.h has what each item does.
#include "backend/opencl/footprint.h"
#include "backend/portable/sample_forward_plan.h"

#include "backend/portable/sample_forward.h"

KERNEL sample_points(IN(T, images), IN(char, maps), OUT(T, samples), Sampling sampling,
                     SamplePlan plan) {
  SEEK(images), SEEK(samples);
  maps += maps_offset * (plan.is_narrow ? sizeof(T) : sizeof(Real));
  sampling.map = MAP;
  // A group that is smaller than a tile goes over it in several rounds.
  for (int round = 0; round < kTileThreads; round += GROUP) {
    sample_tile(images, maps, samples, sampling, plan, IS_INTERLEAVED, (int)get_group_id(0),
                round + (int)get_local_id(0));
  }
}

KERNEL fill_strips(IN(Real, theta), OUT(Real, grid), StripPlan plan) {
  SEEK(theta), SEEK(grid);
  FOR_EACH_ITEM(strip, plan.count) fill_strip(theta, grid, plan, strip);
}

KERNEL invert_matrices(IN(Real, matrices), OUT(Real, inverses), long count) {
  SEEK(matrices), SEEK(inverses);
  FOR_EACH_ITEM(at, count) invert_homography(matrices + 9 * at, inverses + 9 * at);
}
