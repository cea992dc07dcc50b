// What one group of GPU threads does in non-maximum suppression, in CUDA and in OpenCL alike;
// nms_plan.h explains the rounds.
#pragma once

#include "backend/portable/group_prelude.h"
#include "backend/portable/nms_plan.h"

TERCET_NAMESPACE_BEGIN

#ifdef __OPENCL_C_VERSION__
enum { kGroup = GROUP };
#else
template <class Real, int kGroup>
struct NmsGroup {
#endif

typedef struct {
  TERCET_GLOBAL const Real* boxes;
  TERCET_GLOBAL const int64_t* classes;  // Only if the round has them.
  TERCET_GLOBAL const int64_t* order;
  TERCET_GLOBAL int64_t* kept;
  TERCET_GLOBAL int* kept_count;
  TERCET_GLOBAL int* is_dropped;     // By an earlier round; for each place in the order.
  TERCET_GLOBAL uint32_t* overlaps;  // [word, candidate] of the round, up to the candidate's word.
} Arrays;

typedef struct __attribute__((aligned(16))) {
  Real left, top, right, bottom;
  int64_t label;
} Box;

typedef struct {
  uint32_t own_overlaps[kNmsRound];  // Of each candidate, within its own word.
  uint32_t dropped[kNmsWords];
  // The barriers order only local memory, so one item alone uses the global count.
  int kept_before;
} Shared;

TERCET_GROUP_FUNCTION Box read_box(Arrays arrays, NmsRound turn, int64_t index) {
  TERCET_GLOBAL const Real* row = arrays.boxes + 4 * index;
  const Box box = {row[0], row[1], row[2], row[3], turn.has_classes ? arrays.classes[index] : 0};
  return box;
}

TERCET_GROUP_FUNCTION Real area_of(Box box) {
  return (box.right - box.left) * (box.bottom - box.top);
}

// A box that is not finite has no finite area, which makes the ratio 0 or NaN.
TERCET_GROUP_FUNCTION bool overlap(Box a, Box b, Real threshold) {
  const Real width = fmin(a.right, b.right) - fmax(a.left, b.left);
  const Real height = fmin(a.bottom, b.bottom) - fmax(a.top, b.top);
  if (!(width > 0 && height > 0) || a.label != b.label) return false;
  const Real common = width * height;
  return common / (area_of(a) + area_of(b) - common) > threshold;
}

// The first words of rivals are the round's own, and the rest are of boxes that were kept.
TERCET_GROUP_FUNCTION void compare_boxes(Arrays arrays, NmsRound turn, Real threshold, int64_t task,
                                         TERCET_LOCAL Box* rivals) {
  const int item = TERCET_GROUP_ITEM, groups = (turn.count - 1) / kGroup + 1;
  const int word = (int)(task / groups), candidate = (int)(task % groups) * kGroup + item;
  const bool is_own = word < words_for(turn.count);
  const int first = 32 * (is_own ? word : word - words_for(turn.count));
  const int count = least(32, (is_own ? turn.count : *arrays.kept_count) - first);
  TERCET_SYNC();  // The last task is done with the rivals.
  if (item < count) {
    const int at = first + item;
    rivals[item] = read_box(arrays, turn, is_own ? arrays.order[turn.first + at] : arrays.kept[at]);
  }
  TERCET_SYNC();
  if (candidate < turn.count && (!is_own || candidate >= first)) {
    const Box box = read_box(arrays, turn, arrays.order[turn.first + candidate]);
    uint32_t bits = 0;
    for (int rival = 0; rival < count; ++rival) {
      if (overlap(rivals[rival], box, threshold)) bits |= 1U << rival;
    }
    if (is_own) {
      arrays.overlaps[word * kNmsRound + candidate] = bits;
    } else if (bits != 0) {
      arrays.is_dropped[turn.first + candidate] = 1;
    }
  }
}

// The bits of those that are kept. Every item works them out, which saves a barrier.
TERCET_GROUP_FUNCTION uint32_t settle_word(TERCET_LOCAL const Shared* shared, int word) {
  const uint32_t dropped = shared->dropped[word];
  uint32_t kept = 0;
  TERCET_UNROLL
  for (int bit = 0; bit < 32; ++bit) {
    const uint32_t rivals = shared->own_overlaps[32 * word + bit];
    kept |= (rivals & kept) == 0 ? ~dropped & 1U << bit : 0;
  }
  return kept;
}

// For a launch of one group.
TERCET_GROUP_FUNCTION void settle_round(Arrays arrays, NmsRound turn, TERCET_LOCAL Shared* shared) {
  const int item = TERCET_GROUP_ITEM;
  if (item == 0) shared->kept_before = *arrays.kept_count;
  TERCET_SHARE(word, kNmsWords) shared->dropped[word] = 0;
  TERCET_SYNC();
  int total = shared->kept_before;
  const int words = total < turn.most_kept ? words_for(turn.count) : 0;
  TERCET_SHARE(at, 32 * words) {
    const bool is_real = at < turn.count;
    shared->own_overlaps[at] = is_real ? arrays.overlaps[at / 32 * kNmsRound + at] : 0;
    if (!is_real || arrays.is_dropped[turn.first + at] != 0) {
      atomic_or(shared->dropped + at / 32, 1U << at % 32);
    }
  }

  for (int word = 0; word < words && total < turn.most_kept; ++word) {
    // These loads are in flight while the word is settled.
    uint32_t later[kNmsRound / kGroup];
    TERCET_UNROLL
    for (int i = 0; i < kNmsRound / kGroup; ++i) {
      const int at = i * kGroup + item;
      later[i] = at / 32 > word && at < turn.count ? arrays.overlaps[word * kNmsRound + at] : 0;
    }
    const int own = 32 * word + item % 32;
    const int64_t index = own < turn.count ? arrays.order[turn.first + own] : 0;
    TERCET_SYNC();

    const uint32_t kept = settle_word(shared, word);
    TERCET_UNROLL
    for (int i = 0; i < kNmsRound / kGroup; ++i) {
      const int at = i * kGroup + item;
      if ((later[i] & kept) != 0) atomic_or(shared->dropped + at / 32, 1U << at % 32);
    }
    if (item < 32 && (kept >> item & 1) != 0) {
      const int place = total + (int)popcount(kept & ((1U << item) - 1));
      if (place < turn.most_kept) arrays.kept[place] = index;
    }
    total += (int)popcount(kept);
  }
  if (item == 0) *arrays.kept_count = least(total, turn.most_kept);
}

#ifndef __OPENCL_C_VERSION__
}
;
#endif

TERCET_NAMESPACE_END
