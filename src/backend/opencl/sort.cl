// A group takes a tile of a merge sort, as backend/portable/sort_group.h lays it out. In a search,
// and in the later stages of a selection, an item takes one output.
#include "backend/opencl/kernel.h"
#include "backend/portable/sort_group.h"

KERNEL sort_tiles(IN(Word, x), OUT(Entry, target), OUT(Word, values), OUT(long, indices),
                  MergePlan plan, int tiles) {
  SEEK(x), SEEK(target), SEEK(values), SEEK(indices);
  local Entry staged[kStagedEntries];
  const Outputs outputs = {target, values, indices};
  FOR_EACH_GROUP(tile, tiles) sort_tile(x, outputs, plan, tile, get_local_id(0), staged);
}

KERNEL find_splits(IN(Entry, source), OUT(int, splits), MergePlan plan, int run, int tiles) {
  SEEK(source), SEEK(splits);
  FOR_EACH_ITEM(tile, tiles) splits[tile] = find_split(source, plan, run, tile);
}

KERNEL merge_tiles(IN(Word, x), IN(Entry, source), IN(int, splits), OUT(Entry, target),
                   OUT(Word, values), OUT(long, indices), MergePlan plan, int run, int tiles) {
  SEEK(x), SEEK(source), SEEK(splits), SEEK(target), SEEK(values), SEEK(indices);
  local Entry staged[kStagedEntries];
  const Outputs outputs = {target, values, indices};
  FOR_EACH_GROUP(tile, tiles) {
    merge_tile(x, source, splits, outputs, plan, run, tile, get_local_id(0), staged);
  }
}

KERNEL find_ranks(IN(Word, sorted), IN(long, sorter), IN(Word, values), OUT(long, ranks),
                  Search search, long count) {
  SEEK(sorted), SEEK(sorter), SEEK(values), SEEK(ranks);
  FOR_EACH_ITEM(at, count) ranks[at] = find_rank(values[at], sorted, sorter, search);
}

KERNEL scan_chunks(IN(Word, x), OUT(Word, keys), Chunking chunking, long count, long groups) {
  SEEK(x), SEEK(keys);
  local Key shares[GROUP];
  FOR_EACH_GROUP(group, groups) {
    find_least_keys(x, keys, count, chunking, group, get_local_id(0), shares);
  }
}

KERNEL gather_chunks(IN(Word, x), IN(long, chosen), OUT(Word, keys), Chunking chunking,
                     long count) {
  SEEK(x), SEEK(chosen), SEEK(keys);
  FOR_EACH_ITEM(at, count) keys[at] = key_of_candidate(at, x, chosen, chunking);
}

KERNEL trace_indices(IN(Word, x), IN(long, chosen), OUT(Word, values), OUT(long, indices),
                     Chunking chunking, long count) {
  SEEK(x), SEEK(chosen), SEEK(values), SEEK(indices);
  FOR_EACH_ITEM(at, count) trace_winner(at, x, chosen, values, indices, chunking);
}
