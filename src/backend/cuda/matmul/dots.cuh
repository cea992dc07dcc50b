// Products whose elements share too little to be worth tiles: vectors, and tiny matrices. A team of
// threads sums each element. The plan puts neighbouring threads on neighbours in memory, whether
// those are terms of one sum or belong to several.
#pragma once

#include "backend/cuda/matmul/sum.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/portable/matmul_plan.h"

namespace tercet::impl::cuda::products {

// The first member of each team gets the total. Every thread of the block must call this.
template <class Sum>
__device__ __forceinline__ Sum team_total(const DotPlan& plan, int member, Sum sum) {
  __shared__ Sum sums[kThreads];
  for (int distance = plan.members / 2; distance > 0; distance /= 2) {
    if (member >= distance && member < 2 * distance) sums[threadIdx.x] = sum;
    __syncthreads();
    if (member < distance) sum = add(sum, sums[threadIdx.x + (distance << plan.member_shift)]);
  }
  __syncthreads();
  return sum;
}

template <class T>
__global__ void __launch_bounds__(kThreads)
    multiply_dots(const T* __restrict__ a, const T* __restrict__ b, T* __restrict__ c,
                  SumFor<T>* __restrict__ partials, DotPlan plan) {
  for (std::int64_t group = blockIdx.x; group < plan.group_count; group += gridDim.x) {
    const DotShare share = dot_share(&plan, group, threadIdx.x);
    const ProductOffsets at = batch_offsets(&plan.outputs, share.output);
    std::int64_t a_at = at.a + share.begin * plan.a_step, b_at = at.b + share.begin * plan.b_step;
    SumFor<T> sum{};
#pragma unroll 4
    for (int term = 0; term < share.terms; ++term) {
      const SumFor<T> x = to_sum(a[a_at]);
      sum = multiply_add(plan.conjugates ? conjugate(x) : x, to_sum(b[b_at]), sum);
      a_at += plan.members * plan.a_step;
      b_at += plan.members * plan.b_step;
    }
    sum = team_total(plan, share.member, sum);
    if (share.writes && plan.slices.count > 1) partials[share.partial] = sum;
    if (share.writes && plan.slices.count == 1) put(c + at.c, sum, plan.adds);
  }
}

template <class T>
__global__ void __launch_bounds__(kThreads)
    add_slices(const SumFor<T>* __restrict__ partials, T* __restrict__ c, DotPlan plan) {
  for (std::int64_t group = blockIdx.x; group < plan.group_count; group += gridDim.x) {
    const DotShare share = dot_share(&plan, group, threadIdx.x);
    SumFor<T> sum{};
#pragma unroll 4
    for (int term = 0; term < share.terms; ++term) {
      const std::int64_t slice = share.begin + std::int64_t{term} * plan.members;
      sum = add(sum, partials[slice * plan.outputs.count + share.output]);
    }
    sum = team_total(plan, share.member, sum);
    if (share.writes) put(c + batch_offsets(&plan.outputs, share.output).c, sum, plan.adds);
  }
}

}  // namespace tercet::impl::cuda::products
