// A thread moves a few words, with all its indices read before any word, so that the two waits for
// memory overlap among them.
#include "backend/common/index.hpp"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/runtime.cuh"

namespace tercet::impl::cuda {
namespace {

constexpr int kWordsPerThread = 4;

template <class Word, bool gathers>
__global__ void __launch_bounds__(kThreads)
    look_up(Word* __restrict__ table, const std::int64_t* __restrict__ indices,
            Word* __restrict__ picked, const __grid_constant__ LookupPlan plan) {
  for (std::int64_t first = std::int64_t{blockIdx.x} * kThreads * kWordsPerThread + threadIdx.x;
       first < plan.count; first += thread_total() * kWordsPerThread) {
    LookupPlace places[kWordsPerThread];
    std::int64_t rows[kWordsPerThread];
#pragma unroll
    for (int i = 0; i < kWordsPerThread; ++i) {
      places[i] = lookup_place(&plan, min(first + i * kThreads, plan.count - 1));
      rows[i] = from_start(indices[places[i].index], plan.extent);
    }
    Word words[kWordsPerThread] = {};
#pragma unroll
    for (int i = 0; i < kWordsPerThread; ++i) {
      if (!is_inside(rows[i], plan.extent)) continue;
      words[i] = gathers ? table[places[i].table + rows[i] * plan.step] : picked[places[i].picked];
    }
#pragma unroll
    for (int i = 0; i < kWordsPerThread; ++i) {
      if (first + i * kThreads >= plan.count) break;
      if constexpr (gathers) {
        picked[places[i].picked] = words[i];
      } else if (is_inside(rows[i], plan.extent)) {
        table[places[i].table + rows[i] * plan.step] = words[i];
      }
    }
  }
}

__global__ void __launch_bounds__(kThreads)
    raise_flag(const std::int64_t* indices, std::int64_t count, std::int64_t low, std::int64_t high,
               int* flag) {
  for (std::int64_t at = thread_number(); at < count; at += thread_total()) {
    if (indices[at] < low || indices[at] > high) atomicOr(flag, 1);
  }
}

__global__ void __launch_bounds__(kThreads)
    note_uses(const std::int64_t* indices, std::int64_t count, std::int64_t extent, int* latest,
              std::int64_t slots) {
  for (std::int64_t at = thread_number(); at < count; at += thread_total()) {
    const std::int64_t place = from_start(indices[at], extent);
    const auto use = static_cast<int>(at + 1);
    for (std::int64_t slot = first_slot(place, extent, slots);; slot = next_slot(slot, slots)) {
      const int holder = atomicCAS(&latest[slot], 0, use);
      if (holder != 0 && from_start(indices[holder - 1], extent) != place) continue;
      if (holder != 0) atomicMax(&latest[slot], use);
      break;
    }
  }
}

__global__ void __launch_bounds__(kThreads)
    keep_latest(const std::int64_t* indices, std::int64_t count, std::int64_t extent,
                const int* latest, std::int64_t slots, std::int64_t* kept) {
  for (std::int64_t at = thread_number(); at < count; at += thread_total()) {
    kept[at] = place_if_latest(latest, slots, indices, at, extent);
  }
}

template <bool gathers>
void move_words(Launch& launch, const Lookup& given) {
  const Lookup lookup = with_wide_elements(given);
  const LookupPlan plan = plan_lookup(lookup);
  visit_word(lookup.table.dtype, [&]<class Word>() {
    run(launch, grid_for(divide_up(plan.count, kWordsPerThread)), look_up<Word, gathers>,
        lookup.table.data<Word>(), lookup.indices.data<std::int64_t>(), lookup.picked.data<Word>(),
        plan);
  });
}

struct Indexing final : IndexKernels {
  void gather(Launch& launch, const Lookup& lookup) const override {
    move_words<true>(launch, lookup);
  }
  void scatter(Launch& launch, const Lookup& lookup) const override {
    move_words<false>(launch, lookup);
  }

  void flag_outside(Launch& launch, const View& indices, std::int64_t low, std::int64_t high,
                    const View& flag) const override {
    run(launch, grid_for(indices.size()), raise_flag, indices.data<std::int64_t>(), indices.size(),
        low, high, flag.data<int>());
  }

  void drop_repeats(Launch& launch, const View& indices, std::int64_t extent, const View& latest,
                    const View& kept) const override {
    const Grid grid = grid_for(indices.size());
    run(launch, grid, note_uses, indices.data<std::int64_t>(), indices.size(), extent,
        latest.data<int>(), latest.size());
    run(launch, grid, keep_latest, indices.data<std::int64_t>(), indices.size(), extent,
        latest.data<int>(), latest.size(), kept.data<std::int64_t>());
  }
};

}  // namespace

const IndexKernels& index_kernels() { return instance<Indexing>(); }

}  // namespace tercet::impl::cuda
