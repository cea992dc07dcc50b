// backend/common/sample.hpp has the order of these passes, and the portable files below what each
// item does in them.
#include "backend/opencl/footprint.h"

#include "backend/portable/sample_chain.h"
#include "backend/portable/sample_crowd.h"
#include "backend/portable/sample_gather.h"

KERNEL link_scouts(IN(Real, maps), OUT(int, chains), Sampling sampling, ChainPlan plan,
                   Divider by_scouts, int step, long count) {
  SEEK(maps), SEEK(chains);
  FOR_EACH_ITEM(index, count) link_scout(maps, chains, sampling, plan, by_scouts, step, index);
}

KERNEL link_points(IN(T, grad), IN(T, images), IN(Real, maps), OUT(Real, grad_grid),
                   OUT(int, chains), Sampling sampling, ChainPlan plan, TilePlan tiles) {
  SEEK(grad), SEEK(images), SEEK(maps), SEEK(grad_grid), SEEK(chains);
  FOR_EACH_IN_TILES(tile, item, tiles) {
    visit_points(grad, images, maps, grad_grid, chains, sampling, plan, tiles, tile, item);
  }
}

KERNEL gather_pixels(IN(T, grad), IN(Real, maps), OUT(int, chains), IN(uint, tallies),
                     OUT(T, grad_images), Sampling sampling, ChainPlan plan, TilePlan tiles,
                     int is_repeat) {
  SEEK(grad), SEEK(maps), SEEK(chains), SEEK(tallies), SEEK(grad_images);
  local Real staged[kStagedSums];
  const long count = is_repeat && *chains == 0 ? 0 : tiles.count;
  FOR_EACH_GROUP(index, count) {
    const PixelTile tile = pixel_tile(tiles, index, kTaps);
    SYNC();
    FOR_EACH_IN_GROUP(item, kTileThreads) {
      stage_cell(grad, maps, chains, tallies, sampling, plan, tile, item, staged);
    }
    SYNC();
    FOR_EACH_IN_GROUP(item, kTileThreads) collect_pixel(staged, grad_images, sampling, tile, item);
  }
}

// Also clears the tallies.
KERNEL number_cells(OUT(int, chains), OUT(uint, tallies), long words, Sampling sampling,
                    ChainPlan plan) {
  SEEK(chains), SEEK(tallies);
  if (*chains == 0) return;
  FOR_EACH_ITEM(word, words) tallies[word] = 0;
  FOR_EACH_ITEM(cell, plan.cells) number_cell(chains, sampling, plan, cell);
}

KERNEL tally_runs(IN(T, grad), IN(Real, maps), OUT(int, chains), OUT(uint, tallies),
                  Sampling sampling, ChainPlan plan, int is_adding) {
  SEEK(grad), SEEK(maps), SEEK(chains), SEEK(tallies);
  if (*chains == 0) return;
  FOR_EACH_ITEM(index, plan.run_threads) {
    tally_run(grad, maps, chains, tallies, sampling, plan, is_adding, index);
  }
}

KERNEL sum_strips(IN(Real, grad), OUT(Real, parts), StripPlan plan) {
  SEEK(grad), SEEK(parts);
  FOR_EACH_ITEM(strip, plan.count) sum_strip(grad, parts, plan, strip);
}
