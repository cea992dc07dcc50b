// A task of pool_lines.hpp, for one dtype and instruction set.
#if defined(TERCET_CPU_POOL_LINES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_POOL_LINES_INL
#undef TERCET_CPU_POOL_LINES_INL
#else
#define TERCET_CPU_POOL_LINES_INL
#endif

#include <algorithm>
#include <array>
#include <type_traits>

#include "backend/cpu/pool_across-inl.hpp"
#include "backend/cpu/pool_down-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

void transpose_block(DType dtype, const std::byte* from, int rows, int columns,
                     std::int64_t readable, std::byte* to);

template <class Index>
HWY_NOINLINE void write_indices(const LineTask& task, int count) {
  const Index* winners = task.buffer<Index>(LineTask::kResultPixels);
  if (task.index_size == 4) {
    std::copy_n(winners, count, reinterpret_cast<std::int32_t*>(task.indices));
  } else if (task.index_size == 8) {
    std::copy_n(winners, count, reinterpret_cast<std::int64_t*>(task.indices));
  }
}

// Widening and narrowing would not keep the bits of a NaN.
template <class T>
void restore_nans(const LineTask& task, int count) {
  const float* results = task.buffer<float>(LineTask::kResults);
  auto has_nan = hn::FirstN(Tag<float>(), 0);
  for (std::int64_t at = 0; at < count; at += kLanes<float>) {
    has_nan = hn::Or(has_nan, hn::IsNaN(load(results + at)));
  }
  if (hn::AllFalse(Tag<float>(), has_nan)) return;
  const int* winners = task.buffer<int>(LineTask::kResultPixels);
  const int channels = task.plan.channels;
  for (int at = 0; at < count; ++at) {
    reinterpret_cast<T*>(task.values)[at] =
        reinterpret_cast<const T*>(task.image)[winners[at] * channels + at % channels];
  }
}

template <class T, Folding folding>
void fold_task(const LineTask& task) {
  using Value = typename SummaryFor<T, folding>::Value;
  const LinePlan& plan = task.plan;
  fold_down<T, folding>(task);
  const int count = (task.rows.end - task.rows.begin) * plan.channels *
                    (task.tile.targets.end - task.tile.targets.begin);
  const bool is_direct =
      std::is_same_v<T, Value> && task.room >= std::int64_t{count} + kLanes<Value>;
  auto* results = task.buffer<Value>(LineTask::kResults);
  constexpr std::array kAcross{fold_across<0, folding, Value>, fold_across<1, folding, Value>,
                               fold_across<2, folding, Value>};
  kAcross[plan.reach](task, is_direct ? reinterpret_cast<Value*>(task.values) : results);
  if constexpr (std::is_integral_v<Value>) {
    if (!is_direct) store_keys(results, reinterpret_cast<T*>(task.values), count);
  } else {
    if (!is_direct) convert_reals(results, reinterpret_cast<T*>(task.values), count);
  }
  if constexpr (folding == Folding::maxima) {
    if constexpr (std::is_class_v<T>) restore_nans<T>(task, count);
    write_indices<IndexFor<Value>>(task, count);
  }
}

template <class T, Folding folding>
LineWork line_work(const Tiling& tiling, const Tiling& counted) {
  using Value = typename SummaryFor<T, folding>::Value;
  return {folding,
          tiling,
          counted,
          {kLanes<Value>, sizeof(Value), fold_task<T, folding>, transpose_block}};
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
