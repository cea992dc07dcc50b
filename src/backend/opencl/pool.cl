// An item takes one window. Small square windows, whose SIDE is not 0, are unrolled so that all
// their loads are in flight at once: a tap in the padding reads the nearest real tap instead, and a
// repeat never wins.
#include "backend/opencl/element.h"
#include "backend/portable/window_plan.h"

TERCET_STRUCT(Maximum) {
  T value;
  int pixel;
};

TERCET_FUNCTION Maximum visit(Maximum best, global const T* image, int pixel) {
  const Maximum challenger = {image[pixel], pixel};
  return beats(challenger.value, best.value) ? challenger : best;
}

// An index has 4 or 8 bytes, or 0 if none is wanted.
KERNEL max_pool_windows(IN(T, images), OUT(T, values), OUT(void, indices), int index_size,
                        WindowPlan plan) {
  SEEK(images), SEEK(values);
  const WindowAxis rows = plan.tiling.rows, columns = plan.tiling.columns;
  FOR_EACH_ITEM(window, plan.planes * window_count(plan.tiling)) {
    const WindowPlace place = window_place(plan, window);
    global const T* image = images + place.plane * plane_size(plan.tiling);
    const RealPixels ys = real_pixels(rows, place.row), xs = real_pixels(columns, place.column);
    const int first = ys.first * columns.length + xs.first;
    Maximum best = {image[first], first};
#if SIDE > 0
#pragma unroll
    for (int tap = 1; tap < SIDE * SIDE; ++tap) {
      best = visit(best, image,
                   least(ys.first + tap / SIDE * rows.dilation, ys.last) * columns.length +
                       least(xs.first + tap % SIDE * columns.dilation, xs.last));
    }
#else
    for (int y = ys.first; y <= ys.last; y += rows.dilation) {
      for (int x = xs.first; x <= xs.last; x += columns.dilation) {
        best = visit(best, image, y * columns.length + x);
      }
    }
#endif
    values[window] = best.value;
    if (index_size == 4) ((global int*)indices)[indices_offset + window] = best.pixel;
    if (index_size == 8) ((global long*)indices)[indices_offset + window] = best.pixel;
  }
}
