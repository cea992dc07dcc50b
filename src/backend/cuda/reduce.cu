// A team of threads steps down a tile, several rows at a time. Narrow rows are read as one stream,
// so a long run, a few columns and a wide matrix all load whole packs of neighbours. Each lane
// keeps its own state, and the team halves these in shared memory. Very short runs get a thread
// each.
#include "backend/cuda/element.cuh"
#include "backend/cuda/fold.cuh"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/overlap.cuh"
#include "backend/reduce.hpp"

namespace tercet::impl::cuda {
namespace {

template <class F>
constexpr int kLanesOf = fold_lanes(sizeof(typename F::Word));

// Leaves a state for each of the thread's slots. Alignment changes the loads, but not the order.
template <class F, class Word, class State>
__device__ void fold_slots(const Word* x, const void* centers, const FoldRule& rule,
                           const FoldPlan& plan, const FoldPlace& place, State* folded) {
  constexpr int kLanes = kLanesOf<F>;
  using Words = Pack<Word, kLanes>;
  const FoldTile tile = place.tile;
  FoldSlot slots[kLanes];
  State states[kLanes], center[kLanes];
#pragma unroll
  for (int lane = 0; lane < kLanes; ++lane) {
    slots[lane] = fold_slot(plan, tile, place.member * kLanes + lane);
  }
  wait_for_earlier_kernels();  // Only now, so that the arithmetic above overlaps them.
#pragma unroll
  for (int lane = 0; lane < kLanes; ++lane) {
    states[lane] = center[lane] = F::identity(rule);
    if (slots[lane].rows_left > 0) {
      center[lane] = F::center_at(rule, centers, first_center(plan, tile) + slots[lane].column);
    }
  }

  const std::int64_t step = plan.team_rows * plan.inner;
  const Word* from = x + first_element(plan, tile) + slots[0].row * plan.inner + slots[0].column;
  const bool is_aligned =
      step % kLanes == 0 && reinterpret_cast<std::uintptr_t>(from) % sizeof(Words) == 0;
#pragma unroll 1
  for (int row = 0; row < slots[0].rows_left; row += kFoldLoads * plan.team_rows) {
    Words packs[kFoldLoads] = {};
    if (is_aligned && row + (kFoldLoads - 1) * plan.team_rows < slots[kLanes - 1].rows_left) {
#pragma unroll
      for (int i = 0; i < kFoldLoads; ++i) {
        packs[i] = *reinterpret_cast<const Words*>(from + i * step);
      }
    } else {
#pragma unroll
      for (int i = 0; i < kFoldLoads * kLanes; ++i) {
        if (row + i / kLanes * plan.team_rows < slots[i % kLanes].rows_left) {
          packs[i / kLanes].lanes[i % kLanes] = from[i / kLanes * step + i % kLanes];
        }
      }
    }
#pragma unroll
    for (int i = 0; i < kFoldLoads * kLanes; ++i) {
      const int lane = i % kLanes, down = row + i / kLanes * plan.team_rows;
      const State next = F::term(rule, packs[i / kLanes].lanes[lane], center[lane],
                                 tile.first_row + (slots[lane].row + down));
      if (down < slots[lane].rows_left) states[lane] = F::combine(rule, states[lane], next);
    }
    from += kFoldLoads * step;
  }
#pragma unroll
  for (int lane = 0; lane < kLanes; ++lane) folded[lane] = states[lane];
}

// A block loads nothing while it halves, so it does that several times between barriers.
constexpr int kHalvings = 3;

// What a state would be after the later half of the rows had been added to the earlier, repeatedly.
// No two results read the same state, so they may be written in place.
template <class F, int times, class State>
__device__ __forceinline__ State halved(const FoldRule& rule, const State* states, int rows,
                                        int columns, int at) {
  if constexpr (times == 0) {
    return states[at];
  } else {
    const int before = ((rows - 1) >> (times - 1)) + 1;
    const bool has_partner = at < before / 2 * columns;
    const int partner = has_partner ? at + (before + 1) / 2 * columns : at;
    const State earlier = halved<F, times - 1>(rule, states, rows, columns, at);
    const State later = halved<F, times - 1>(rule, states, rows, columns, partner);
    return has_partner ? F::combine(rule, earlier, later) : earlier;
  }
}

template <class F>
__global__ void __launch_bounds__(kThreads, 4)
    fold_tiles(const typename F::Word* x, const void* centers, void* __restrict__ results,
               FoldRule rule, FoldPlan plan, std::int64_t blocks) {
  using State = typename F::State;
  constexpr int kLanes = kLanesOf<F>;
  __shared__ State folded[kThreads * kLanes];
  const int team_size = plan.team_size.divisor, columns = plan.columns.divisor;
  for (std::int64_t block = blockIdx.x; block < blocks; block += gridDim.x) {
    const FoldPlace place = fold_place(plan, block, threadIdx.x);
    const bool has_tile = place.tile.rows > 0;
    fold_slots<F>(x, centers, rule, plan, place, folded + threadIdx.x * kLanes);
    __syncthreads();
    State* states = folded + place.team * team_size * kLanes;
    for (int rows = plan.team_rows; rows > 1;) {
      const int left = ((rows - 1) >> kHalvings) + 1;
#pragma unroll 1
      for (int at = place.member; at < (has_tile ? left * columns : 0); at += team_size) {
        states[at] = halved<F, kHalvings>(rule, states, rows, columns, at);
      }
      rows = left;
      __syncthreads();
    }
    const std::int64_t first = first_total(plan, place.tile);
#pragma unroll 1
    for (int at = place.member; at < (has_tile ? place.tile.columns : 0); at += team_size) {
      F::store(rule, results, first + at, states[at]);
    }
    __syncthreads();
  }
}

template <class F>
__global__ void __launch_bounds__(kThreads)
    fold_short_runs(const typename F::Word* x, const void* centers, void* __restrict__ results,
                    FoldRule rule, FoldPlan plan, std::int64_t runs) {
  using Word = typename F::Word;
  const int length = plan.length, inner = plan.inner;
  wait_for_earlier_kernels();
#pragma unroll 1
  for (std::int64_t run = thread_number(); run < runs; run += thread_total()) {
    const Division place = divide(run, plan.columns);
    const Word* from = x + place.quotient * (length * inner) + place.remainder;
    const auto center = F::center_at(rule, centers, run);
    Word words[kShortRun];
#pragma unroll
    for (int row = 0; row < kShortRun; ++row)
      words[row] = row < length ? from[row * inner] : Word{};
    auto state = F::term(rule, words[0], center, 0);
#pragma unroll
    for (int row = 1; row < kShortRun; ++row) {
      if (row < length) state = F::combine(rule, state, F::term(rule, words[row], center, row));
    }
    F::store(rule, results, run, state);
  }
}

struct Reduce final : ReduceKernels {
  std::int64_t chunk_for(Launch& /*launch*/, const View& x, const Fold& fold) const override {
    return reduction_chunk(x, fold, kThreads);
  }

  void fold_chunks(Launch& launch, const View& x, const std::optional<View>& centers,
                   const View& results, const Fold& fold, std::int64_t chunk) const override {
    const FoldRule rule = fold_rule(fold, x.dtype, results.dtype);
    const FoldPlan plan = plan_reduction(x, fold, chunk, kThreads);
    const void* center_data = centers ? centers->data<void>() : nullptr;
    const bool is_short = has_short_runs(plan, fold);
    const std::int64_t count = is_short ? results.size() : fold_group_count(plan);
    visit_folding(fold, x.dtype, [&]<class F>() {
      run_overlapped(launch, is_short ? grid_for(count) : Grid{count},
                     is_short ? fold_short_runs<F> : fold_tiles<F>, x.data<typename F::Word>(),
                     center_data, results.data<void>(), rule, plan, count);
    });
  }
};

}  // namespace

const ReduceKernels& reduce_kernels() { return instance<Reduce>(); }

}  // namespace tercet::impl::cuda
