// A group takes a tile of a radix sort, as backend/portable/sort_radix_group.h lays it out.
#include "backend/opencl/kernel.h"
#include "backend/portable/sort_radix_group.h"

KERNEL count_tiles(IN(Word, words), OUT(int, counts), RadixPlan plan) {
  SEEK(words), SEEK(counts);
  local int tallies[kRadix];
  FOR_EACH_GROUP(tile, plan.tile_count) count_tile(words, counts, plan, tile, tallies);
}

// Words and positions may lie in one buffer, but never overlap.
KERNEL scatter_tiles(OUT(Word, words), OUT(uint, positions), OUT(Word, new_words),
                     OUT(uint, new_positions), OUT(long, indices), IN(int, sums), RadixPlan plan) {
  SEEK(words), SEEK(positions), SEEK(new_words), SEEK(new_positions), SEEK(indices), SEEK(sums);
  local Room room;
  const Lists source = {words, positions, 0}, target = {new_words, new_positions, indices};
  FOR_EACH_GROUP(tile, plan.tile_count) scatter_tile(source, target, sums, plan, tile, &room);
}
