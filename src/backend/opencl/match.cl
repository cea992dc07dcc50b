// A group takes one task of a search, as backend/portable/match_group.h lays it out. In the other
// kernels an item takes one output.
#include "backend/opencl/kernel.h"
#include "backend/portable/match_group.h"

#define CHUNKS(rows) ((global const uint4*)(rows))

KERNEL find_norms(IN(Element, rows), int count, int chunks, OUT(int, norms)) {
  SEEK(rows), SEEK(norms);
  FOR_EACH_ITEM(row, count) norms[row] = squared_norm(CHUNKS(rows), chunks, row);
}

KERNEL search_tiles(IN(Element, queries), IN(Element, candidates), IN(int, norms), MatchPlan plan,
                    OUT(Nearest, found)) {
  SEEK(queries), SEEK(candidates), SEEK(norms), SEEK(found);
  local MatchStage stage;
  FOR_EACH_GROUP(task, plan.tiles * plan.parts) {
    search_tile(CHUNKS(queries), CHUNKS(candidates), norms, plan.chunks, match_task(plan, task),
                sizeof(Element) == sizeof(float), get_local_id(0), &stage, found);
  }
}

KERNEL merge_parts(IN(Nearest, found), int parts, int queries, OUT(Nearest, merged), int count) {
  SEEK(found), SEEK(merged);
  FOR_EACH_ITEM(at, count) merged[at] = merge_parts_at(found, parts, queries, at);
}

KERNEL choose_queries(IN(Nearest, nearest), IN(Nearest, reverse), MatchCriteria criteria,
                      OUT(uchar, is_chosen), long count) {
  SEEK(nearest), SEEK(reverse), SEEK(is_chosen);
  FOR_EACH_ITEM(query, count) is_chosen[query] = has_match(nearest, reverse, criteria, query);
}

KERNEL collect_matches(IN(Nearest, nearest), IN(long, chosen), MatchCriteria criteria,
                       OUT(long, pairs), OUT(float, lengths), long count) {
  SEEK(nearest), SEEK(chosen), SEEK(pairs), SEEK(lengths);
  FOR_EACH_ITEM(at, count) write_match(nearest, criteria, chosen[at], pairs + 2 * at, lengths + at);
}
