// A group takes a tile of points. backend/portable/sample_forward.h has what each item does.
#include "backend/opencl/footprint.h"

#include "backend/portable/sample_forward.h"

KERNEL sample_points(IN(T, images), IN(Real, maps), OUT(T, samples), Sampling sampling,
                     TilePlan plan) {
  SEEK(images), SEEK(maps), SEEK(samples);
  sampling.map = MAP;
  FOR_EACH_IN_TILES(tile, item, plan) {
    sample_tile(images, maps, samples, sampling, plan, tile, item);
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
