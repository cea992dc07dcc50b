// The search of uint8 descriptors of up to 128 bytes, on tensor cores.
//
// A warp takes a whole task, so there is no shared memory and no barrier. It holds its 64 queries
// in registers and multiplies them by 8 candidates at a time, while it loads the next 8. A key
// packs the rank of a candidate above its place in a run, so that keeping the two nearest takes one
// multiply-add and three minima or maxima for each product.
//
// Lane 4 * line + quarter holds a quarter of queries line, line + 8, ... and of candidate `line`,
// and gets those queries' products with candidates 2 * quarter and 2 * quarter + 1. A dot product
// does not mind the order of its terms, so a quarter is simply chunks `quarter` and `quarter + 4`.
#pragma once

#include <climits>

#include "backend/cuda/runtime.cuh"
#include "backend/portable/match_group.h"

namespace tercet::impl::cuda::matching {

// The first architecture whose tensor cores multiply bytes.
inline constexpr int kTensorArchitecture = 75;

inline constexpr int kLines = 8, kQuarters = 4;
inline constexpr int kMostChunks = 2 * kQuarters;
inline constexpr int kLaneQueries = kMatchTile / kLines;

// A rank lies within 128 * 255^2 of zero, which leaves 8 bits of a key. A lane sees a quarter of a
// run's candidates.
inline constexpr int kPlaceBits = 8;
inline constexpr int kRun = kQuarters << kPlaceBits;
inline constexpr int kNoKey = INT_MAX;

struct Quarter {
  uint4 low, high;
};

// A multiplication takes the words of two queries in alternate registers. One wide load would tie
// a query's words to neighbouring ones, and they would be moved at every step.
template <bool is_query>
__device__ __forceinline__ uint4 load_chunk(const uint4* __restrict__ chunk) {
  if constexpr (is_query) {
    return {__ldg(&chunk->x), __ldg(&chunk->y), __ldg(&chunk->z), __ldg(&chunk->w)};
  } else {
    return *chunk;
  }
}

// What lies past the last row or the last chunk is zero.
template <bool is_query>
__device__ __forceinline__ Quarter load_quarter(const uint4* __restrict__ rows, int chunks, int row,
                                                int end, int quarter) {
  const uint4* start = rows + std::int64_t{row} * chunks + quarter;
  Quarter loaded{};
  if (row < end && quarter < chunks) loaded.low = load_chunk<is_query>(start);
  if (row < end && quarter + kQuarters < chunks)
    loaded.high = load_chunk<is_query>(start + kQuarters);
  return loaded;
}

// Adds the products of 32 bytes of 16 queries and 8 candidates. sums[0] is for `upper`, which is
// query `line`, and sums[1] for `lower`, 8 further on.
__device__ __forceinline__ void multiply(uint2 upper, uint2 lower, uint2 candidate,
                                         std::uint32_t (&sums)[2][2]) {
#if __CUDA_ARCH__ >= 800
  asm volatile(
      "mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+r"(sums[0][0]), "+r"(sums[0][1]), "+r"(sums[1][0]), "+r"(sums[1][1])
      : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(candidate.x), "r"(candidate.y));
#elif __CUDA_ARCH__ >= 750
  const auto add = [](std::uint32_t a, std::uint32_t b, std::uint32_t(&pair)[2]) {
    asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+r"(pair[0]), "+r"(pair[1])
                 : "r"(a), "r"(b));
  };
  add(upper.x, candidate.x, sums[0]);
  add(lower.x, candidate.x, sums[1]);
  add(upper.y, candidate.y, sums[0]);
  add(lower.y, candidate.y, sums[1]);
#else
  __trap();
#endif
}

__device__ __forceinline__ void multiply(uint4 upper, uint4 lower, uint4 candidate,
                                         std::uint32_t (&sums)[2][2]) {
  multiply(uint2{upper.x, upper.y}, {lower.x, lower.y}, {candidate.x, candidate.y}, sums);
  multiply(uint2{upper.z, upper.w}, {lower.z, lower.w}, {candidate.z, candidate.w}, sums);
}

// A lane's share of 8 candidates.
struct Step {
  Quarter bytes;
  int norms[2];
};

__device__ __forceinline__ Step load_step(const uint4* __restrict__ candidates,
                                          const int* __restrict__ norms, int chunks, int first,
                                          int end, int line, int quarter) {
  const int own = first + 2 * quarter;
  return {load_quarter<false>(candidates, chunks, first + line, end, quarter),
          {own < end ? norms[own] : 0, own + 1 < end ? norms[own + 1] : 0}};
}

struct Keys {
  int best = kNoKey, second = kNoKey;
};

// `bases` are the keys that the lane's two candidates have if their products are 0.
__device__ __forceinline__ void rank_step(const Quarter (&queries)[kLaneQueries],
                                          const Quarter& candidates, const int (&bases)[2],
                                          Keys (&keys)[kLaneQueries]) {
#pragma unroll
  for (int row = 0; row < kLaneQueries; row += 2) {
    std::uint32_t sums[2][2] = {};
    multiply(queries[row].low, queries[row + 1].low, candidates.low, sums);
    multiply(queries[row].high, queries[row + 1].high, candidates.high, sums);
#pragma unroll
    for (int at = 0; at < 4; ++at) {
      const auto key = static_cast<int>(bases[at % 2] - sums[at / 2][at % 2] * (2U << kPlaceBits));
      Keys& seen = keys[row + at / 2];
      seen = {min(seen.best, key), min(seen.second, max(seen.best, key))};
    }
  }
}

// Unpacks the keys of the run that starts at `first`, and joins those of a line's four lanes.
__device__ __forceinline__ Nearest nearest_in_run(Keys keys, int first, int quarter) {
  const auto rank = [](int key) { return key == kNoKey ? int{kFar} : key >> kPlaceBits; };
  const int place = keys.best & ((1 << kPlaceBits) - 1);
  Nearest own{rank(keys.best), rank(keys.second),
              first + place / 2 * kLines + 2 * quarter + place % 2};
#pragma unroll
  for (int gap = 1; gap < kQuarters; gap *= 2) {
    const auto other = [gap](int value) { return __shfl_xor_sync(~0U, value, gap); };
    own = nearest_of_both(own, {other(own.best), other(own.second), other(own.index)});
  }
  return own;
}

__device__ __forceinline__ void search_task(const uint4* __restrict__ queries,
                                            const uint4* __restrict__ candidates,
                                            const int* __restrict__ norms, int chunks,
                                            MatchTask task, Nearest* __restrict__ found) {
  const int line = threadIdx.x % kWarp / kQuarters, quarter = threadIdx.x % kQuarters;
  queries += std::int64_t{task.first_query} * chunks;
  Quarter own[kLaneQueries];
#pragma unroll
  for (int row = 0; row < kLaneQueries; ++row) {
    own[row] = load_quarter<true>(queries, chunks, row * kLines + line, task.query_count, quarter);
  }

  // Between runs, the four lanes of a line take turns to remember its queries.
  Nearest kept[] = {nothing_near(), nothing_near()};
  Step next = load_step(candidates, norms, chunks, task.begin, task.end, line, quarter);
  for (int run = task.begin; run < task.end; run += kRun) {
    Keys keys[kLaneQueries];
    for (int first = run, place = 0; first < min(run + kRun, task.end);
         first += kLines, place += 2) {
      const Step step = next;
      next = load_step(candidates, norms, chunks, first + kLines, task.end, line, quarter);
      const auto base = [&](int at) {
        const bool is_real = first + 2 * quarter + at < task.end;
        return is_real ? (step.norms[at] << kPlaceBits) + place + at : kNoKey;
      };
      rank_step(own, step.bytes, {base(0), base(1)}, keys);
    }
#pragma unroll
    for (int row = 0; row < kLaneQueries; ++row) {
      const Nearest nearest = nearest_in_run(keys[row], run, quarter);
      Nearest& earlier = kept[row / kQuarters];
      if (row % kQuarters == quarter) earlier = nearest_of_both(earlier, nearest);
    }
  }

#pragma unroll
  for (int turn = 0; turn < kLaneQueries / kQuarters; ++turn) {
    const int query = (turn * kQuarters + quarter) * kLines + line;
    if (query >= task.query_count) continue;
    found[task.output + query] = with_query_norm(kept[turn], squared_norm(queries, chunks, query));
  }
}

}  // namespace tercet::impl::cuda::matching
