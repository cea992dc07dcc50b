// backend/common/sample.hpp has the order of these passes, and the portable files below what each
// item does in them.
#include "backend/opencl/footprint.h"

#include "backend/portable/sample_chain.h"
#include "backend/portable/sample_crowd.h"
#include "backend/portable/sample_gather.h"
#include "backend/portable/sample_slope.h"

KERNEL derive_points(IN(T, grad), IN(T, images), IN(Real, maps), OUT(Real, grad_grid),
                     Sampling sampling, TilePlan tiles) {
  SEEK(grad), SEEK(images), SEEK(maps), SEEK(grad_grid);
  FOR_EACH_IN_TILES(tile, item, tiles) {
    derive_tile(grad, images, maps, grad_grid, sampling, tiles, tile, item);
  }
}

KERNEL link_chains(IN(Real, maps), OUT(int, chains), Sampling sampling, ChainPlan plan,
                   LinkPass pass) {
  SEEK(maps), SEEK(chains);
  FOR_EACH_ITEM(index, pass.threads) link_points(maps, chains, sampling, plan, pass, index);
}

KERNEL gather_pixels(IN(T, grad), IN(Real, maps), OUT(int, chains), IN(uint, tallies),
                     OUT(T, grad_images), Sampling sampling, ChainPlan plan, PixelPlan tiles,
                     int is_repeat) {
  SEEK(grad), SEEK(maps), SEEK(chains), SEEK(tallies), SEEK(grad_images);
  local Stage stage;
  const long count = needs_gathering(*chains, is_repeat) ? tiles.count : 0;
  FOR_EACH_GROUP(series, count) {
    const int length = tiles_in_series(tiles, series);
    SYNC();
    FOR_EACH_IN_GROUP(turn, length) {
      place_tile(stage.tiles + turn, grad, maps, chains, grad_images, sampling, plan, tiles,
                 series * tiles.series_length + turn);
    }
    SYNC();
    FOR_EACH_IN_GROUP(item, kTileThreads) stage_heads(&stage, length, sampling, item);
    for (int turn = 0; turn < length; ++turn) {
      SYNC();
      FOR_EACH_IN_GROUP(item, kTileThreads) stage_cell(&stage, turn, tallies, sampling, plan, item);
      SYNC();
      FOR_EACH_IN_GROUP(item, kTileThreads) collect_pixel(&stage, turn, sampling, item);
    }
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
