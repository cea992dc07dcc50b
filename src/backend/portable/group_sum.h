// A running sum over the items of a GPU's group, in CUDA and in OpenCL alike. An item adds up its
// team of neighbours, and then the teams, so two barriers do for a group of any size.
#pragma once

#include "backend/portable/group_prelude.h"
#include "backend/portable/unroll.h"

// Starts a function of Addend: a template parameter in CUDA, and in OpenCL the type that the host
// names. PoCL crashes on a call that it has specialised for a local array and not inlined.
#ifdef __OPENCL_C_VERSION__
typedef ADDEND Addend;
#define TERCET_ADDEND_FUNCTION TERCET_GROUP_FUNCTION __attribute__((always_inline))
#else
#define TERCET_ADDEND_FUNCTION \
  template <class Addend>      \
  TERCET_GROUP_FUNCTION
#endif

TERCET_NAMESPACE_BEGIN

enum { kSumTeam = 16 };

// The sum of what the earlier items own. `shares` has room for each item, and is free again on
// return; `teams` has room for each team. A sum of nothing is -0, which changes no other.
TERCET_ADDEND_FUNCTION Addend sum_before(Addend own, int group, TERCET_LOCAL Addend* shares,
                                         TERCET_LOCAL Addend* teams, Addend* total) {
  const int team = TERCET_GROUP_ITEM / kSumTeam, member = TERCET_GROUP_ITEM % kSumTeam;
  shares[TERCET_GROUP_ITEM] = own;
  TERCET_SYNC();
  Addend in_team = (Addend)-0.f;
  TERCET_UNROLL_ON_GPU
  for (int other = 0; other < kSumTeam; ++other) {
    const Addend share = shares[team * kSumTeam + other];
    if (other < member) in_team += share;
  }
  if (member == kSumTeam - 1) teams[team] = in_team + own;
  TERCET_SYNC();
  Addend before = (Addend)-0.f, all = before;
  TERCET_UNROLL_ON_GPU
  for (int other = 0; other < group / kSumTeam; ++other) {
    if (other == team) before = all;
    all += teams[other];
  }
  *total = all;
  return before + in_team;
}

TERCET_NAMESPACE_END
