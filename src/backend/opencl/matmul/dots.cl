// Products whose elements share too little to be worth tiles: vectors, and tiny matrices. A team of
// items sums each element. The plan puts neighbouring items on neighbours in memory, whether those
// are terms of one sum or belong to several.
#include "backend/opencl/matmul.h"

// The first member of each team gets the total. Every item of the group must call this.
TERCET_FUNCTION Sum team_total(const DotPlan* plan, int member, Sum sum, local Sum* sums) {
  const int item = get_local_id(0);
  for (int distance = plan->members / 2; distance > 0; distance /= 2) {
    if (member >= distance && member < 2 * distance) sums[item] = sum;
    SYNC();
    if (member < distance) sum += sums[item + (distance << plan->member_shift)];
  }
  SYNC();
  return sum;
}

TERCET_FUNCTION void put(global T* target, Sum sum, int adds) {
  *target = narrow(adds ? sum + widen(*target) : sum);
}

KERNEL multiply_dots(IN(T, a), IN(T, b), OUT(T, c), OUT(Sum, partials), DotPlan plan) {
  SEEK(a), SEEK(b), SEEK(c), SEEK(partials);
  local Sum sums[GROUP];
  FOR_EACH_GROUP(group, plan.group_count) {
    const DotShare share = dot_share(&plan, group, get_local_id(0));
    const ProductOffsets at = batch_offsets(&plan.outputs, share.output);
    long a_at = at.a + share.begin * plan.a_step, b_at = at.b + share.begin * plan.b_step;
    Sum sum = 0;
#pragma unroll 4
    for (int term = 0; term < share.terms; ++term) {
      const Sum x = widen(a[a_at]);
      sum = multiply_add(plan.conjugates ? conjugate(x) : x, widen(b[b_at]), sum);
      a_at += plan.members * plan.a_step;
      b_at += plan.members * plan.b_step;
    }
    sum = team_total(&plan, share.member, sum, sums);
    if (share.writes && plan.slices.count > 1) partials[share.partial] = sum;
    if (share.writes && plan.slices.count == 1) put(c + at.c, sum, plan.adds);
  }
}

KERNEL add_slices(IN(Sum, partials), OUT(T, c), DotPlan plan) {
  SEEK(partials), SEEK(c);
  local Sum sums[GROUP];
  FOR_EACH_GROUP(group, plan.group_count) {
    const DotShare share = dot_share(&plan, group, get_local_id(0));
    Sum sum = 0;
#pragma unroll 4
    for (int term = 0; term < share.terms; ++term) {
      sum +=
          partials[(share.begin + (long)term * plan.members) * plan.outputs.count + share.output];
    }
    sum = team_total(&plan, share.member, sum, sums);
    if (share.writes) put(c + batch_offsets(&plan.outputs, share.output).c, sum, plan.adds);
  }
}
