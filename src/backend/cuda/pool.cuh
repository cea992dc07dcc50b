// The kernels that maxima and means share. pool_group.h and unpool_group.h say how they work.
#pragma once

#include "backend/cuda/element.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/portable/pool_group.h"
#include "backend/portable/unpool_group.h"

namespace tercet::impl::cuda {

// Asking for only four blocks at a time lets the compiler spend registers on starting a strip's
// loads together.
template <class Group, int form, class T>
__global__ void __launch_bounds__(kThreads, 4)
    pool_strips(const T* __restrict__ images, typename Group::Outputs outputs, PoolPlan plan) {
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
__global__ void __launch_bounds__(kThreads, 4)
    spread_strips(const T* __restrict__ grads, const Index* __restrict__ indices,
                  T* __restrict__ images, SpreadPlan plan) {
  for (std::int64_t thread = thread_number(); thread < plan.strips.threads;
       thread += thread_total()) {
    Group::spread_strip(grads, indices, images, plan, thread, form);
  }
}

template <class Body>
void visit_form(const Tiling& tiling, const Body& body) {
  switch (unrolled_form(tiling)) {
    case 22: return body(std::integral_constant<int, 22>());
    case 31: return body(std::integral_constant<int, 31>());
    case 32: return body(std::integral_constant<int, 32>());
    default: return body(std::integral_constant<int, 0>());
  }
}

template <class T, bool averages>
void pool(Launch& launch, const View& images,
          typename PoolGroup<T, averages, kThreads>::Outputs outputs, const Tiling& tiling,
          const Tiling& counted) {
  using Group = PoolGroup<T, averages, kThreads>;
  const PoolPlan plan = plan_pool(tiling, counted, images.shape[0], kThreads);
  const T* pixels = images.data<T>();
  if (plan.team_shift == 0) {
    return visit_form(tiling, [&](auto form) {
      run(launch, grid_for(plan.strips.threads), pool_strips<Group, decltype(form)::value, T>,
          pixels, outputs, plan);
    });
  }
  using Summary = typename Group::Summary;
  const std::int64_t count = plan.by_parts.divisor;
  Summary* parts = nullptr;
  if (count > 1)
    parts = launch.scratch({plan.window_total, count, 2}, DType::int64).template data<Summary>();
  const auto start = [&](std::int64_t groups, bool is_merging) {
    run(launch, {groups}, pool_teams<Group, T>, pixels, outputs, parts, plan, is_merging, groups);
  };
  start(team_groups(plan, count, kThreads), false);
  if (count > 1) start(team_groups(plan, 1, kThreads), true);
}

template <class T, bool averages, class Index>
void spread(Launch& launch, const View& grads, const Index* indices, const View& images,
            const Tiling& tiling, const Tiling& counted) {
  const SpreadPlan plan = plan_spread(tiling, counted, images.shape[0]);
  visit_form(tiling, [&](auto form) {
    run(launch, grid_for(plan.strips.threads),
        spread_strips<SpreadGroup<T, Index, averages>, decltype(form)::value, T, Index>,
        grads.data<T>(), indices, images.data<T>(), plan);
  });
}

}  // namespace tercet::impl::cuda
