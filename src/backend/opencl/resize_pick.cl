// A group copies a tile of picked pixels; see backend/portable/resize_pick_group.h.
#include "backend/opencl/kernel.h"
#include "backend/portable/resize_pick_group.h"

KERNEL pick_tiles(IN(Word, source), OUT(Word, target), ResizePickPlan plan) {
  SEEK(source), SEEK(target);
  local long row_starts[kPickedLines];
  FOR_EACH_GROUP(tile, plan.tiles) pick_tile(source, target, plan, tile, row_starts);
}
