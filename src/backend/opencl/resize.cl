// A group resizes a tile in one pass. Its items first weigh source rows straight from memory, four
// lines by four columns each, into local memory. Then each takes a column of the target in four
// lines, which share its weights and lie side by side there.
#include "backend/opencl/element.h"
#include "backend/portable/resize_plan.h"

// The source may be sums that have yet to be rounded to T.
#ifdef FROM_SUMS
typedef Real From;
TERCET_FUNCTION Real real_of(From value) { return value; }
#else
typedef T From;
TERCET_FUNCTION Real real_of(From value) { return widen(value); }
#endif

// One value for each of kResizeLines.
#ifdef ELEMENT_float64
typedef double4 Slot;
#else
typedef float4 Slot;
#endif

KERNEL resize_tables(OUT(int, firsts), OUT(Real, weights), ResizeTablePlan plan) {
  SEEK(firsts), SEEK(weights);
  FOR_EACH_ITEM(index, plan.weights) fill_resize_tables(plan, index, firsts, weights);
}

TERCET_FUNCTION void weigh_down(global const From* source, global const Real* weights,
                                ResizeTilePlan plan, ResizeFiller filler, local Slot* slots) {
  Real sums[kResizeColumns][kResizeLines] = {{0}};
#pragma unroll 1
  for (int tap = 0; tap < plan.down_taps; ++tap, source += plan.source_width) {
    From pixels[kResizeLines][kResizeColumns];
    Real line_weights[kResizeLines];
#pragma unroll
    for (int line = 0; line < kResizeLines; ++line) {
      line_weights[line] = weights[filler.weights[line] + tap];
      global const From* row = source + filler.starts[line];
#pragma unroll
      for (int i = 0; i < kResizeColumns; ++i) pixels[line][i] = row[filler.columns[i]];
    }
#pragma unroll
    for (int line = 0; line < kResizeLines; ++line) {
#pragma unroll
      for (int i = 0; i < kResizeColumns; ++i) {
        sums[i][line] = add_weighted(sums[i][line], line_weights[line], real_of(pixels[line][i]));
      }
    }
  }
#pragma unroll
  for (int i = 0; i < kResizeColumns; ++i) {
    slots[filler.slot + i * (int)plan.by_fillers.divisor] =
        (Slot)(sums[i][0], sums[i][1], sums[i][2], sums[i][3]);
  }
}

TERCET_FUNCTION void weigh_across(local const Slot* slots, global const Real* weights,
                                  ResizeTilePlan plan, global T* to, long lines) {
  Slot sums = 0;
#pragma unroll 2
  for (int tap = 0; tap < plan.across_taps; ++tap, weights += plan.width) {
    const Slot slot = slots[tap];
    const Real weight = *weights;
    sums = (Slot)(add_weighted(sums.x, weight, slot.x), add_weighted(sums.y, weight, slot.y),
                  add_weighted(sums.z, weight, slot.z), add_weighted(sums.w, weight, slot.w));
  }
  const Real results[kResizeLines] = {sums.x, sums.y, sums.z, sums.w};
#pragma unroll
  for (int line = 0; line < kResizeLines; ++line, to += plan.width) {
    if (line < lines) *to = narrow(results[line]);
  }
}

KERNEL resize_tiles(IN(From, source), OUT(T, target), IN(int, firsts), IN(Real, weights),
                    ResizeTilePlan plan) {
  SEEK(source), SEEK(target), SEEK(firsts), SEEK(weights);
  local Slot slots[kResizeSlots];
  global const int* across_firsts = firsts + plan.by_height.divisor;
  global const Real* across_weights = weights + plan.by_height.divisor * plan.down_taps;
  const int fillers = (int)plan.by_fillers.divisor, strip_width = (int)plan.by_strip_width.divisor;

  FOR_EACH_GROUP(number, plan.tiles) {
    const ResizeTile tile = resize_tile(plan, number);
    const int source_left = across_firsts[tile.left];
    SYNC();
    FOR_EACH_IN_GROUP(item, tile.bundles * fillers) {
      weigh_down(source, weights, plan, resize_filler(plan, tile, item, firsts, source_left),
                 slots);
    }
    SYNC();
    FOR_EACH_IN_GROUP(item, tile.bundles * strip_width) {
      const int bundle = quotient_of(item, plan.by_strip_width);
      const int x = tile.left + item - bundle * strip_width;
      if (x >= plan.width) continue;
      const long line = tile.first_line + bundle * kResizeLines;
      weigh_across(slots + (bundle * kResizeColumns * fillers + across_firsts[x] - source_left),
                   across_weights + x, plan, target + line * plan.width + x, plan.lines - line);
    }
  }
}

// Neighbouring items read neighbouring elements, whichever axis is the dense one.
KERNEL resize_parts(IN(T, source), OUT(Real, target), IN(int, firsts), IN(Real, weights),
                    ResizePartPlan plan) {
  SEEK(source), SEEK(target), SEEK(firsts), SEEK(weights);
  const int parts = (int)plan.by_parts.divisor, inner = (int)plan.by_inner.divisor;
  FOR_EACH_ITEM(item, plan.threads) {
    const ResizePart place = resize_part(plan, item, firsts);
    Real sum = 0;
#pragma unroll 8
    for (int tap = place.part; tap < plan.taps; tap += parts) {
      sum = add_weighted(sum, weights[place.weights + tap],
                         widen(source[place.source + tap * inner]));
    }
    target[item] = sum;
  }
}
