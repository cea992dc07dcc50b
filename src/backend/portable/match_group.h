// What one group of GPU threads does in a search without tensor cores, in CUDA and OpenCL alike.
//
// Tiles of queries and of candidates pass through local memory, 128 bytes of each descriptor at a
// time. An item sums 4 queries against 8 candidates in registers, and keeps the two nearest of each
// query there. The 8 items that share a query compare notes once, at the end of the task.
#pragma once

#include "backend/portable/group_prelude.h"
#include "backend/portable/match_plan.h"

TERCET_NAMESPACE_BEGIN

#ifdef __OPENCL_C_VERSION__
#define TERCET_MATCH_FUNCTION TERCET_GROUP_FUNCTION __attribute__((always_inline))
enum { kSearchItems = GROUP };
#else
#define TERCET_MATCH_FUNCTION TERCET_GROUP_FUNCTION
enum { kSearchItems = kMatchGroup };
#endif

enum { kOwnQueries = 4, kOwnCandidates = 8 };
enum { kItemsAcross = kMatchTile / (int)kOwnCandidates };
enum { kItemsDown = kSearchItems / (int)kItemsAcross };

// The spare chunk keeps neighbouring rows in different banks.
enum { kStagedChunks = 8, kStagedPitch = kStagedChunks + 1 };

TERCET_STRUCT(MatchStage) {
  uint4 queries[kMatchTile][kStagedPitch];
  uint4 candidates[kMatchTile][kStagedPitch];
  Nearest found[kMatchTile][kItemsAcross];
};

// Adds the four products of two words' bytes.
TERCET_MATCH_FUNCTION uint32_t add_products(uint32_t a, uint32_t b, uint32_t sum) {
#if defined(HAS_DP4A) || (defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 610)
  uint32_t total;
  __asm__("dp4a.u32.u32 %0, %1, %2, %3;" : "=r"(total) : "r"(a), "r"(b), "r"(sum));
  return total;
#else
  return sum + (a & 255) * (b & 255) + (a >> 8 & 255) * (b >> 8 & 255) +
         (a >> 16 & 255) * (b >> 16 & 255) + (a >> 24) * (b >> 24);
#endif
}

// The same for bytes. For floats, it adds their squared difference.
TERCET_MATCH_FUNCTION uint32_t add_word(uint32_t a, uint32_t b, uint32_t sum, bool is_float) {
  if (!is_float) return add_products(a, b, sum);
  const float difference = bits_float(a) - bits_float(b);
  return float_bits(fma(difference, difference, bits_float(sum)));
}

TERCET_MATCH_FUNCTION uint32_t add_chunk(uint4 a, uint4 b, uint32_t sum, bool is_float) {
  sum = add_word(a.y, b.y, add_word(a.x, b.x, sum, is_float), is_float);
  return add_word(a.w, b.w, add_word(a.z, b.z, sum, is_float), is_float);
}

TERCET_MATCH_FUNCTION int squared_norm(TERCET_GLOBAL const uint4* rows, int chunks, int64_t row) {
  uint32_t sum = 0;
#pragma unroll 4
  for (int chunk = 0; chunk < chunks; ++chunk) {
    const uint4 bytes = rows[row * chunks + chunk];
    sum = add_chunk(bytes, bytes, sum, false);
  }
  return (int)sum;
}

// Past the last row and the last chunk, it repeats them. Nothing uses those copies.
TERCET_MATCH_FUNCTION void stage_rows(TERCET_GLOBAL const uint4* rows, int real_rows, int chunks,
                                      int first_chunk, int item, int tile_rows,
                                      TERCET_LOCAL uint4 (*staged)[kStagedPitch]) {
  const int column = item % kStagedChunks;
  const int chunk = least(first_chunk + column, chunks - 1);
  TERCET_UNROLL
  for (int done = 0; done < tile_rows; done += kSearchItems / (int)kStagedChunks) {
    const int row = done + item / kStagedChunks;
    staged[row][column] = rows[least(row, real_rows - 1) * chunks + chunk];
  }
}

TERCET_MATCH_FUNCTION void add_staged(TERCET_LOCAL const MatchStage* stage, int chunks, int x,
                                      int y, bool is_float,
                                      uint32_t sums[kOwnQueries][kOwnCandidates]) {
  for (int chunk = 0; chunk < chunks; ++chunk) {
    uint4 own[kOwnQueries];
    TERCET_UNROLL
    for (int row = 0; row < kOwnQueries; ++row) {
      own[row] = stage->queries[y + row * kItemsDown][chunk];
    }
    TERCET_UNROLL
    for (int column = 0; column < kOwnCandidates; ++column) {
      const uint4 other = stage->candidates[x + column * kItemsAcross][chunk];
      TERCET_UNROLL
      for (int row = 0; row < kOwnQueries; ++row) {
        sums[row][column] = add_chunk(own[row], other, sums[row][column], is_float);
      }
    }
  }
}

TERCET_MATCH_FUNCTION void rank_sums(uint32_t sums[kOwnQueries][kOwnCandidates],
                                     TERCET_GLOBAL const int* norms, int first, int end,
                                     bool is_float, Nearest* nearest) {
  TERCET_UNROLL
  for (int column = 0; column < kOwnCandidates; ++column) {
    const int candidate = first + column * kItemsAcross;
    if (candidate >= end) continue;
    const uint32_t norm = is_float ? 0 : norms[candidate];
    TERCET_UNROLL
    for (int row = 0; row < kOwnQueries; ++row) {
      const uint32_t sum = sums[row][column];
      const int key = is_float ? distance_key(bits_float(sum)) : (int)(norm - 2 * sum);
      nearest[row] = with_candidate(nearest[row], key, candidate);
    }
  }
}

// `norms` has the squared norms of uint8 candidates, and is not read for floats.
TERCET_MATCH_FUNCTION void search_tile(TERCET_GLOBAL const uint4* queries,
                                       TERCET_GLOBAL const uint4* candidates,
                                       TERCET_GLOBAL const int* norms, int chunks, MatchTask task,
                                       bool is_float, int item, TERCET_LOCAL MatchStage* stage,
                                       TERCET_GLOBAL Nearest* found) {
  const int x = item % kItemsAcross, y = item / kItemsAcross;
  queries += (int64_t)task.first_query * chunks;
  Nearest nearest[kOwnQueries];
  TERCET_UNROLL
  for (int row = 0; row < kOwnQueries; ++row) nearest[row] = nothing_near();

  for (int first = task.begin; first < task.end; first += kMatchTile) {
    uint32_t sums[kOwnQueries][kOwnCandidates] = {{0}};
    for (int chunk = 0; chunk < chunks; chunk += kStagedChunks) {
      TERCET_SYNC();
      if (first == task.begin || chunks > kStagedChunks) {
        stage_rows(queries, task.query_count, chunks, chunk, item, kItemsDown * (int)kOwnQueries,
                   stage->queries);
      }
      stage_rows(candidates + (int64_t)first * chunks, task.end - first, chunks, chunk, item,
                 kMatchTile, stage->candidates);
      TERCET_SYNC();
      add_staged(stage, least(chunks - chunk, kStagedChunks), x, y, is_float, sums);
    }
    rank_sums(sums, norms, first + x, task.end, is_float, nearest);
  }

  TERCET_UNROLL
  for (int row = 0; row < kOwnQueries; ++row) stage->found[y + row * kItemsDown][x] = nearest[row];
  TERCET_SYNC();
  if (item < task.query_count) {
    Nearest all = nothing_near();
    for (int other = 0; other < kItemsAcross; ++other) {
      all = nearest_of_both(all, stage->found[item][other]);
    }
    found[task.output + item] =
        is_float ? all : with_query_norm(all, squared_norm(queries, chunks, item));
  }
}

TERCET_NAMESPACE_END
