// The kernels that maxima and means share. pool_group.h and unpool_group.h say how they work.
#pragma once

#include "backend/common/pool.hpp"
#include "backend/cuda/element.cuh"
#include "backend/cuda/overlap.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/portable/pool_group.h"
#include "backend/portable/unpool_group.h"

namespace tercet::impl::cuda {

// Asking for only 1024 threads at a time lets the compiler spend registers on starting a strip's
// loads together. Small blocks make room for the next sooner.
inline constexpr int kStripThreads = 128, kStripBlocks = 1024 / kStripThreads;

inline Grid strip_grid(const PoolStrips& strips) {
  return {divide_up(strips.threads, kStripThreads), kStripThreads};
}

// Without indices, the compiler drops the work of tracking where a maximum is.
template <class Group, int form, bool may_index, class T>
__global__ void __launch_bounds__(kStripThreads, kStripBlocks)
    pool_strips(const T* images, typename Group::Outputs outputs, PoolPlan plan) {
  wait_for_earlier_kernels();
  if constexpr (!may_index) outputs = {outputs.values, nullptr, nullptr};
  for (std::int64_t thread = thread_number(); thread < plan.strips.threads;
       thread += thread_total()) {
    Group::pool_strip(images, outputs, plan, thread, form);
  }
}

template <class Group, class T>
__global__ void __launch_bounds__(kThreads)
    pool_teams(const T* __restrict__ images, typename Group::Outputs outputs,
               typename Group::Summary* parts, PoolPlan plan, bool is_merging,
               std::int64_t groups) {
  __shared__ typename Group::Summary shared[kThreads];
  for (std::int64_t group = blockIdx.x; group < groups; group += gridDim.x) {
    Group::pool_in_teams(images, outputs, parts, plan, is_merging, group, threadIdx.x, shared);
  }
}

template <class Group, int form, class T, class Index>
__global__ void __launch_bounds__(kStripThreads, kStripBlocks)
    spread_strips(const T* __restrict__ grads, const Index* __restrict__ indices,
                  T* __restrict__ images, SpreadPlan plan) {
  for (std::int64_t thread = thread_number(); thread < plan.strips.threads;
       thread += thread_total()) {
    Group::spread_strip(grads, indices, images, plan, thread, form);
  }
}

template <class T, class Body>
void visit_form(int form, const Body& body) {
  if constexpr (is_unrolled(kDTypeOf<T>)) {
    switch (form) {
      case 22: return body(std::integral_constant<int, 22>());
      case 31: return body(std::integral_constant<int, 31>());
      case 32: return body(std::integral_constant<int, 32>());
      case 51: return body(std::integral_constant<int, 51>());
      case 52: return body(std::integral_constant<int, 52>());
      default: break;
    }
  }
  body(std::integral_constant<int, 0>());
}

template <class T, bool averages>
void pool(Launch& launch, const View& images,
          typename PoolGroup<T, averages, kThreads>::Outputs outputs, const Tiling& tiling,
          const Tiling& counted) {
  using Group = PoolGroup<T, averages, kThreads>;
  const int form = is_unrolled(images.dtype) ? forward_form(tiling) : 0;
  const PoolPlan plan =
      plan_pool(tiling, counted, images.shape[0], channels_of(images), averages, form, kThreads);
  const T* pixels = images.data<T>();
  if (plan.team_shift == 0) {
    const auto start = [&](auto known) {
      constexpr int kForm = decltype(known)::value;
      auto kernel = pool_strips<Group, kForm, !averages, T>;
      if constexpr (kForm > kRowForm) {
        if (!outputs.narrow_indices && !outputs.wide_indices)
          kernel = pool_strips<Group, kForm, false, T>;
      }
      run_overlapped(launch, strip_grid(plan.strips), kernel, pixels, outputs, plan);
    };
    if constexpr (is_unrolled(kDTypeOf<T>)) {
      if (form == kRowForm) return start(std::integral_constant<int, kRowForm>());
    }
    return visit_form<T>(form, start);
  }
  using Summary = typename Group::Summary;
  const std::int64_t count = part_count(plan);
  Summary* parts = nullptr;
  if (count > 1)
    parts = launch.scratch({plan.outputs, count, 2}, DType::int64).template data<Summary>();
  const auto start = [&](bool is_merging) {
    const std::int64_t groups = team_groups(plan, is_merging, kThreads);
    run(launch, {groups}, pool_teams<Group, T>, pixels, outputs, parts, plan, is_merging, groups);
  };
  start(false);
  if (count > 1) start(true);
}

template <class T, bool averages, class Index>
void spread(Launch& launch, const View& grads, const Index* indices, const View& images,
            const Tiling& tiling, const Tiling& counted) {
  const int form = is_unrolled(grads.dtype) ? unrolled_form(tiling) : 0;
  const SpreadPlan plan = plan_spread(tiling, counted, images.shape[0], channels_of(images), form);
  visit_form<T>(form, [&](auto known) {
    run(launch, strip_grid(plan.strips),
        spread_strips<SpreadGroup<T, Index, averages>, decltype(known)::value, T, Index>,
        grads.data<T>(), indices, images.data<T>(), plan);
  });
}

}  // namespace tercet::impl::cuda
