// A group takes a tile of a long run, as backend/portable/scan_group.h lays it out.
#include "backend/opencl/kernel.h"
#include "backend/portable/scan_group.h"

KERNEL sum_tiles(IN(Addend, x), OUT(Addend, results), global ulong* board, long board_offset,
                 ScanChainPlan plan, long tiles) {
  SEEK(x), SEEK(results), SEEK(board);
  local Room room;
  FOR_EACH_GROUP(turn, tiles) scan_next_tile(x, results, board, plan, &room);
}
