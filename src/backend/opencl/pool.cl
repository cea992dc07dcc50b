// An item takes one window position, in several planes if there are many. Small square windows,
// whose SIDE is not 0, are unrolled so that all their loads are in flight at once: a tap in the
// padding reads the nearest real tap instead, and a repeat never wins.
#include "backend/opencl/element.h"
#include "backend/portable/window_plan.h"

TERCET_STRUCT(Maximum) {
  Key key;
  int pixel;
};

TERCET_FUNCTION Maximum visit(Maximum best, global const T* image, int pixel) {
  const Key key = key_of(image[pixel]);
  const bool wins = beats(key, best.key);
  const Maximum result = {wins ? key : best.key, wins ? pixel : best.pixel};
  return result;
}

TERCET_FUNCTION Maximum window_maximum(global const T* image, Tiling tiling, RealPixels ys,
                                       RealPixels xs) {
  const WindowAxis rows = tiling.rows, columns = tiling.columns;
  const int first = ys.first * columns.length + xs.first;
  Maximum best = {key_of(image[first]), first};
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
  return best;
}

// An index has 4 or 8 bytes, or 0 if none is wanted.
KERNEL max_pool_windows(IN(T, images), OUT(T, values), OUT(void, indices), int index_size,
                        WindowPlan plan, int planes_per_item, long items) {
  SEEK(images), SEEK(values);
  const Tiling tiling = plan.tiling;
  FOR_EACH_ITEM(item, items) {
    const WindowPlace place = window_place(plan, item);
    const RealPixels ys = real_pixels(tiling.rows, place.row),
                     xs = real_pixels(tiling.columns, place.column);
    const long first_plane = place.plane * planes_per_item;
    const int planes = min(plan.planes - first_plane, (long)planes_per_item);
    global const T* image = images + first_plane * plane_size(tiling);
    long window =
        first_plane * window_count(tiling) + (place.row * tiling.columns.count + place.column);
#pragma unroll 1
    for (int plane = 0; plane < planes; ++plane) {
      const Maximum best = window_maximum(image, tiling, ys, xs);
      values[window] = sizeof(Key) == sizeof(T) ? (T)best.key : image[best.pixel];
      if (index_size == 4) ((global int*)indices)[indices_offset + window] = best.pixel;
      if (index_size == 8) ((global long*)indices)[indices_offset + window] = best.pixel;
      image += plane_size(tiling);
      window += window_count(tiling);
    }
  }
}
