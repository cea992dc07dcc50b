// A GPU's resize that only picks pixels, in CUDA and in OpenCL alike. It moves words of any width.
//
// A group finds the source row of each line of its tile. Each item then finds one column, and
// copies it in eight lines. These lie far apart, so that neighbours run on through narrow rows.
#pragma once

#include "backend/portable/advance.h"
#include "backend/portable/group_prelude.h"
#include "backend/portable/resize_plan.h"

TERCET_NAMESPACE_BEGIN

#ifdef __OPENCL_C_VERSION__
enum { kGroup = GROUP };
#else
template <class Word, int kGroup>
#endif
TERCET_GROUP_FUNCTION void pick_tile(TERCET_GLOBAL const Word* source, TERCET_GLOBAL Word* target,
                                     ResizePickPlan plan, int64_t number,
                                     TERCET_LOCAL int64_t* row_starts) {
  const int channels = (int)plan.by_channels.divisor, width = plan.across.count * channels;
  const int strip_width = (int)plan.by_strip_width.divisor, most = plan.bundles * kResizeLines;
  const Division strip = divide(number, plan.by_strips);
  const int64_t first_line = strip.quotient * most;
  const int lines = plan.lines - first_line < most ? (int)(plan.lines - first_line) : most;

  TERCET_SYNC();
  TERCET_SHARE(line, most) {
    const Division row = divide(first_line + least(line, lines - 1), plan.by_height);
    const int y = least(band_of(plan.down, (int)row.remainder).begin, plan.down.length - 1);
    row_starts[line] = (row.quotient * plan.down.length + y) * (plan.across.length * channels);
  }
  TERCET_SYNC();
  TERCET_SHARE(item, plan.bundles * strip_width) {
    const int bundle = quotient_of(item, plan.by_strip_width);
    const int column = (int)strip.remainder * strip_width + (item - bundle * strip_width);
    if (column >= width) continue;
    const int position = quotient_of(column, plan.by_channels);
    const int x = least(band_of(plan.across, position).begin, plan.across.length - 1);
    TERCET_GLOBAL const Word* from =
        TERCET_ADVANCED(const Word, source, column + (x - position) * channels);
    TERCET_GLOBAL Word* to = TERCET_ADVANCED(Word, target, (first_line + bundle) * width + column);
    Word words[kResizeLines];
    TERCET_UNROLL
    for (int i = 0; i < kResizeLines; ++i) words[i] = from[row_starts[bundle + i * plan.bundles]];
    TERCET_UNROLL
    for (int i = 0; i < kResizeLines; ++i) {
      if (bundle + i * plan.bundles < lines) to[(int64_t)(i * plan.bundles) * width] = words[i];
    }
  }
}

TERCET_NAMESPACE_END
