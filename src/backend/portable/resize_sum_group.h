// The long bands of a GPU's resize, in CUDA and in OpenCL alike. The backend's own element header
// comes first.
//
// Each item of a team adds up every runs-th tap of a chunk, and the first then adds up the team.
// Neighbouring items read neighbouring elements, whichever axis is the dense one.
#pragma once

#include "backend/portable/resize_element.h"

TERCET_NAMESPACE_BEGIN

#ifndef __OPENCL_C_VERSION__
template <class From, class To, int kGroup>
struct ResizeSumGroup : ResizeElement<From, To> {
  using Real = RealFor<To>;
  using ResizeElement<From, To>::real_of;
  using ResizeElement<From, To>::rounded;
#endif

  typedef struct {
    Real weights[kMostChunkTaps];
    Real sums[kGroup];
  } SumShared;

  // Taps are added in batches, which keeps many loads in flight and rounds less. Loads past the end
  // repeat the last tap.
  TERCET_GROUP_FUNCTION Real sum_run(TERCET_GLOBAL const From* column, ResizeSumPlan plan, int run,
                                     int taps, TERCET_LOCAL const Real* weights) {
    enum { kBatch = 16 };
    const uint32_t inner = (uint32_t)plan.by_inner.divisor;
    Real total = 0;
#pragma unroll 1
    for (int tap = run; tap < taps; tap += kBatch * plan.runs) {
      From pixels[kBatch];
      TERCET_UNROLL
      for (int i = 0; i < kBatch; ++i)
        pixels[i] = column[least(tap + i * plan.runs, taps - 1) * inner];
      Real sum = 0;
      if (is_mean(plan.axis)) {
        TERCET_UNROLL
        for (int i = 0; i < kBatch; ++i) sum += tap + i * plan.runs < taps ? real_of(pixels[i]) : 0;
      } else {
        TERCET_UNROLL
        for (int i = 0; i < kBatch; ++i) {
          const Real weight = tap + i * plan.runs < taps ? weights[tap + i * plan.runs] : 0;
          sum = weight != 0 ? fma(weight, real_of(pixels[i]), sum) : sum;
        }
      }
      total += sum;
    }
    return total;
  }

  TERCET_GROUP_FUNCTION void sum_chunks(TERCET_GLOBAL const From* source, TERCET_GLOBAL To* target,
                                        ResizeSumPlan plan, int64_t task,
                                        TERCET_LOCAL SumShared* shared) {
    const int item = TERCET_GROUP_ITEM, teams = kGroup / plan.runs;
    const int slow = quotient_of(item, plan.by_neighbours);
    const int fast = item - slow * (int)plan.by_neighbours.divisor;
    const bool is_dense = plan.by_inner.divisor == 1;
    const int team = is_dense ? slow : fast, run = is_dense ? fast : slow;
    const int64_t first_team = task * (plan.rounds * teams), chunks = plan.by_chunks.divisor;

    TERCET_SYNC();
    if (!is_mean(plan.axis)) {
      const ResizeChunk chunk = chunk_of(plan.axis.bands, plan.by_chunks, plan.chunk,
                                         divide(first_team, plan.by_padded_columns).quotient);
      const int share = (chunk.taps + kGroup - 1) / kGroup, tap = item * share;
      fill_weights(plan.axis, chunk.position, chunk.first + tap, least(chunk.taps - tap, share),
                   shared->weights + least(tap, chunk.taps), 1);
    }
    for (int round = 0; round < plan.rounds; ++round) {
      const Division place = divide(first_team + round * teams + team, plan.by_padded_columns);
      const bool is_real =
          place.remainder < plan.columns && place.quotient < plan.axis.bands.count * chunks;
      const ResizeChunk chunk =
          chunk_of(plan.axis.bands, plan.by_chunks, plan.chunk, is_real ? place.quotient : 0);
      const Division column = divide(is_real ? place.remainder : 0, plan.by_inner);
      const int64_t row = column.quotient * plan.axis.bands.length + chunk.first;
      TERCET_SYNC();
      shared->sums[item] = sum_run(
          TERCET_ADVANCED(const From, source, row* plan.by_inner.divisor + column.remainder), plan,
          run, is_real ? chunk.taps : 0, shared->weights);
      TERCET_SYNC();
      if (run == 0 && is_real) {
        Real sum = 0;
        for (int i = 0; i < plan.runs; ++i) sum += shared->sums[item + i * (is_dense ? 1 : teams)];
        if (is_mean(plan.axis)) sum /= (Real)chunk.band_taps;
        const int64_t at = column.quotient * (plan.axis.bands.count * chunks) + place.quotient;
        target[at * plan.by_inner.divisor + column.remainder] = rounded(sum * (Real)chunks);
      }
    }
  }

#ifndef __OPENCL_C_VERSION__
};
#endif

TERCET_NAMESPACE_END
