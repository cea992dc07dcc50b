// A team of threads takes a tile. Each thread scans a few rows of one column in its registers, and
// the team then scans the threads' totals in shared memory. Results pass through shared memory too,
// so that neighbouring threads write neighbouring elements whatever the shape.
#include "backend/common/scan.hpp"
#include "backend/cuda/fold.cuh"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/portable/scan_group.h"

namespace tercet::impl::cuda {
namespace {

template <class F>
constexpr int kRowsOf = scan_rows_per_thread(sizeof(typename F::State));

// Combines the totals of the threads above this one in its column.
template <class F, class State>
__device__ State total_above(const FoldRule& rule, State total, int row, int rows, int columns,
                             State* totals) {
  const int thread = threadIdx.x;
  totals[thread] = total;
  __syncthreads();
  for (int distance = 1; distance < rows; distance *= 2) {
    if (row >= distance) total = F::combine(rule, totals[thread - distance * columns], total);
    __syncthreads();
    totals[thread] = total;
    __syncthreads();
  }
  return row > 0 ? totals[thread - columns] : F::identity(rule);
}

template <class F>
__global__ void __launch_bounds__(kThreads, 4)
    scan_tiles(const typename F::Word* __restrict__ x,
               const typename F::State* __restrict__ carries, void* __restrict__ results,
               FoldRule rule, FoldPlan plan, int lead, std::int64_t blocks) {
  using Word = typename F::Word;
  using State = typename F::State;
  constexpr int kRows = kRowsOf<F>, kStaged = kThreads * (kRows + 1);
  __shared__ State totals[kThreads];
  __shared__ State staged[kStaged + kStaged / 32];
  const int columns = plan.columns.divisor;
  for (std::int64_t block = blockIdx.x; block < blocks; block += gridDim.x) {
    const FoldPlace place = fold_place(plan, block, threadIdx.x);
    const FoldTile tile = place.tile;
    const FoldSlot slot = fold_slot(plan, tile, place.member);
    const bool has_column = tile.rows > 0 && slot.column < tile.columns;
    const int top = slot.row * kRows, rows = has_column ? tile.rows - top : 0;

    const Word* from = x + first_element(plan, tile) + top * plan.inner + slot.column;
    Word words[kRows];
#pragma unroll
    for (int i = 0; i < kRows; ++i) words[i] = i < rows ? from[i * plan.inner] : Word{};
    State carry = F::identity(rule);
    if (has_column && tile.chunk > 0) {
      carry = carries[first_total(plan, tile) - plan.inner + slot.column];
    }
    State states[kRows];
    states[0] = F::term(rule, words[0], {}, 0);
#pragma unroll
    for (int i = 1; i < kRows; ++i) {
      states[i] = F::combine(rule, states[i - 1], F::term(rule, words[i], {}, 0));
    }
    const State above =
        total_above<F>(rule, states[kRows - 1], slot.row, plan.team_rows, columns, totals);

    // The tiles of whole rows are staged as they will lie in the results.
    const std::int64_t origin = first_scanned(plan, fold_tile(plan, block * plan.teams), lead);
    const std::int64_t first = first_scanned(plan, tile, lead);
    const int initial_rows = tile.chunk == 0 ? lead : 0;
    const int column =
        slot.column + (has_whole_rows(plan) ? static_cast<int>(first - origin)
                                            : place.team * (plan.team_rows * kRows + 1) * columns);
    if (has_column && slot.row < initial_rows) {
      staged[bank_spread(column)] = rule.is_product ? F::identity(rule) : State{};
    }
#pragma unroll
    for (int i = 0; i < kRows; ++i) {
      if (i < rows) {
        staged[bank_spread(column + (initial_rows + top + i) * columns)] =
            F::combine(rule, carry, F::combine(rule, above, states[i]));
      }
    }
    __syncthreads();

    if (has_whole_rows(plan)) {
      const int count =
          first_scanned(plan, fold_tile(plan, (block + 1) * plan.teams), lead) - origin;
#pragma unroll 1
      for (int at = threadIdx.x; at < count; at += kThreads) {
        F::store(rule, results, origin + at, staged[bank_spread(at)]);
      }
    } else if (has_column) {
#pragma unroll 1
      for (int row = slot.row; row < initial_rows + tile.rows; row += plan.team_rows) {
        F::store(rule, results, first + row * plan.inner + slot.column,
                 staged[bank_spread(column + row * columns)]);
      }
    }
    __syncthreads();
  }
}

// A block takes a tile of a long run, as backend/portable/scan_group.h lays it out.
template <class T>
__global__ void __launch_bounds__(kThreads, 4)
    sum_tiles(const T* __restrict__ x, T* __restrict__ results, std::uint64_t* board,
              ScanChainPlan plan, std::int64_t tiles) {
  __shared__ typename ScanGroup<T, kThreads>::Room room;
  for (std::int64_t turn = blockIdx.x; turn < tiles; turn += gridDim.x) {
    ScanGroup<T, kThreads>::scan_next_tile(x, results, board, plan, &room);
  }
}

template <class T>
void sum_chain(Launch& launch, const View& x, const View& results) {
  const Chain chain(launch, x, results, kThreads);
  run(launch, Grid{chain.tiles}, sum_tiles<T>, x.data<T>(), results.data<T>(),
      chain.board.data<std::uint64_t>(), chain.plan, chain.tiles);
}

// A block takes a chunk, and packs the places of its true elements in shared memory.
__global__ void __launch_bounds__(kThreads)
    list_true_chunks(const std::uint8_t* __restrict__ mask, const std::int64_t* __restrict__ counts,
                     std::int64_t* __restrict__ coordinates, FlatAxis axis, std::int64_t size,
                     std::int64_t chunks) {
  using Sum = Integers<std::uint8_t>;
  constexpr int kRows = kRowsOf<Sum>;
  __shared__ Sum::State totals[kThreads];
  __shared__ std::uint16_t places[kThreads * kRows];
  const int top = threadIdx.x * kRows;
  for (std::int64_t chunk = blockIdx.x; chunk < chunks; chunk += gridDim.x) {
    const std::int64_t start = chunk * kThreads * kRows, first = chunk > 0 ? counts[chunk - 1] : 0;
    const int count = counts[chunk] - first;
    unsigned bits = 0;
#pragma unroll
    for (int i = 0; i < kRows; ++i) {
      if (start + top + i < size) bits |= unsigned{mask[start + top + i]} << i;
    }
    int next = total_above<Sum, Sum::State>({}, __popc(bits), threadIdx.x, kThreads, 1, totals);
#pragma unroll
    for (int i = 0; i < kRows; ++i) {
      if ((bits >> i & 1) != 0) places[next++] = top + i;
    }
    __syncthreads();
    for (int at = threadIdx.x; at < count; at += kThreads) {
      coordinates[first + at] = coordinate_on(axis, start + places[at]);
    }
    __syncthreads();
  }
}

struct Scan final : ScanKernels {
  std::int64_t chunk_for(Launch& /*launch*/, const View& x, const Fold& fold) const override {
    return plan_scan(x, fold.state, kThreads).chunk;
  }

  void scan_chunks(Launch& launch, const View& x, const std::optional<View>& carries,
                   const View& results, const Fold& fold) const override {
    const FoldPlan plan = plan_scan(x, fold.state, kThreads);
    const auto lead = static_cast<int>(results.shape[1] - x.shape[1]);
    const std::int64_t blocks = fold_group_count(plan);
    visit_arithmetic(fold, x.dtype, [&]<class F>() {
      run(launch, Grid{blocks}, scan_tiles<F>, x.data<typename F::Word>(),
          carries ? carries->data<typename F::State>() : nullptr, results.data<void>(),
          fold_rule(fold, x.dtype, results.dtype), plan, lead, blocks);
    });
  }

  bool sum_in_one_pass(Launch& launch, const View& x, const View& results) const override {
    switch (x.dtype) {
      case DType::float32: sum_chain<float>(launch, x, results); break;
      case DType::float64: sum_chain<double>(launch, x, results); break;
      default: sum_chain<std::uint64_t>(launch, x, results);
    }
    return true;
  }

  void list_true(Launch& launch, const View& mask, const View& counts, const FlatAxis& axis,
                 const View& coordinates) const override {
    run(launch, Grid{counts.size()}, list_true_chunks, mask.data<std::uint8_t>(),
        counts.data<std::int64_t>(), coordinates.data<std::int64_t>(), axis, mask.size(),
        counts.size());
  }
};

}  // namespace

const ScanKernels& scan_kernels() { return instance<Scan>(); }

}  // namespace tercet::impl::cuda
