// The grid's gradient is gathered like the samples. For the image's, the grid is inverted once for
// all channels, by a counting sort; backend/portable/sample_plan.h explains the lists.
#include "backend/opencl/footprint.h"

// Also counts the points in each cell.
KERNEL gather_grid_gradient(IN(T, grad), IN(T, images), IN(Real, grid), OUT(Real, grad_grid),
                            OUT(int, counts), Sampling sampling, TilePlan plan) {
  SEEK(grad), SEEK(images), SEEK(grid), SEEK(grad_grid), SEEK(counts);
  const long pixels = sampling.height * sampling.width;
  FOR_EACH_IN_TILES(tile, item, plan) {
    const TilePlace place = tile_place(plan, tile, item);
    if (place.element >= place.end) continue;
    const long index = place.image * plan.size + place.element;
    const Point point = place_point(grid[2 * index], grid[2 * index + 1], sampling);
    const int cell = cell_of(grid + 2 * index, point.footprint, sampling);
    if (cell >= 0) atomic_add(counts + place.image * cells_in_image(sampling) + cell, 1);

    Real by_x = 0, by_y = 0;
#pragma unroll 4
    for (int channel = 0; channel < sampling.channels; ++channel) {
      const long plane = place.image * sampling.channels + channel;
      const Real incoming = widen(grad[plane * plan.size + place.element]);
      Real corners[4] = {0};
      read_corners(images + plane * pixels, point.footprint, sampling.width, corners);
      by_x = fma(incoming, slope_right(corners, point.down), by_x);
      by_y = fma(incoming, slope_down(corners, point.right), by_y);
    }
    store_pair(grad_grid + 2 * index, by_x * point.slope_x, by_y * point.slope_y);
  }
}

// Each cell's counter comes as the end of its list, and is left as the start.
KERNEL fill_lists(IN(Real, grid), OUT(int, counters), OUT(int, points), Sampling sampling,
                  Divider by_points, long total) {
  SEEK(grid), SEEK(counters), SEEK(points);
  FOR_EACH_ITEM(index, total) {
    global const Real* pair = grid + 2 * index;
    const int cell = cell_of(pair, place_point(pair[0], pair[1], sampling).footprint, sampling);
    if (cell < 0) continue;
    const Division point = divide(index, by_points);
    const int slot = atomic_sub(counters + point.quotient * cells_in_image(sampling) + cell, 1) - 1;
    points[slot] = (int)point.remainder;
  }
}

KERNEL sort_lists(IN(int, starts), OUT(int, points), long cells) {
  SEEK(starts), SEEK(points);
  FOR_EACH_ITEM(cell, cells) sort_short_list(points, starts[cell], starts[cell + 1]);
}

KERNEL gather_pixels(IN(T, grad), IN(Real, grid), IN(int, starts), IN(int, points),
                     OUT(T, grad_images), OUT(int, crowded), OUT(int, crowded_count),
                     Sampling sampling, TilePlan plan) {
  SEEK(grad), SEEK(grid), SEEK(starts), SEEK(points), SEEK(grad_images), SEEK(crowded);
  SEEK(crowded_count);
  const long point_count = sampling.grid_height * sampling.grid_width;
  FOR_EACH_IN_TILES(tile, item, plan) {
    const TilePlace place = tile_place(plan, tile, item);
    if (place.element >= place.end) continue;
    const PixelLists lists =
        pixel_lists(starts + place.image * cells_in_image(sampling), place.element, sampling.width);
    if (lists.is_crowded) {
      if (place.group == 0)
        crowded[atomic_add(crowded_count, 1)] = place.image * plan.size + place.element;
      continue;
    }

    const long plane = place.image * sampling.channels + place.group * CHANNEL_GROUP;
    const int channels = sampling.channels - place.group * CHANNEL_GROUP;
    Real sums[CHANNEL_GROUP] = {0};
    for (int entry = 0; entry < pixel_list_length(lists); ++entry) {
      const int point = points[pixel_list_slot(lists, entry)];
      T incoming[CHANNEL_GROUP];
#pragma unroll
      for (int i = 0; i < CHANNEL_GROUP; ++i) {
        incoming[i] = i < channels ? grad[(plane + i) * point_count + point] : (T)0;
      }
      const Real weight =
          pixel_weight(grid + place.image * point_count * 2, point, lists, sampling);
#pragma unroll
      for (int i = 0; i < CHANNEL_GROUP; ++i) sums[i] = fma(weight, widen(incoming[i]), sums[i]);
    }
#pragma unroll
    for (int i = 0; i < CHANNEL_GROUP; ++i) {
      if (i < channels) grad_images[(plane + i) * plan.size + place.element] = narrow(sums[i]);
    }
  }
}

// What some of a crowded pixel's terms come to.
TERCET_STRUCT(Partial) {
  FixedSum sum;
  Real greatest;
  Real wild;  // Infinities and NaNs add up alike in any order, and outweigh all else.
};

// Gives every item of the group the whole.
TERCET_FUNCTION Partial combine(Partial own, local Partial* partials) {
  const int item = get_local_id(0);
  partials[item] = own;
  SYNC();
  for (int distance = GROUP / 2; distance > 0; distance /= 2) {
    if (item < distance) {
      const Partial other = partials[item + distance];
      partials[item].sum.high += other.sum.high;
      partials[item].sum.low += other.sum.low;
      partials[item].greatest = fmax(partials[item].greatest, other.greatest);
      partials[item].wild += other.wild;
    }
    SYNC();
  }
  const Partial whole = partials[0];
  SYNC();
  return whole;
}

// A group takes one channel of one pixel: first to find the scale of its terms, then to add them.
KERNEL gather_crowded_pixels(IN(T, grad), IN(Real, grid), IN(int, starts), IN(int, points),
                             OUT(T, grad_images), IN(int, crowded), IN(int, crowded_count),
                             Sampling sampling) {
  SEEK(grad), SEEK(grid), SEEK(starts), SEEK(points), SEEK(grad_images), SEEK(crowded);
  SEEK(crowded_count);
  local Partial partials[GROUP];
  const long point_count = sampling.grid_height * sampling.grid_width;
  const int pixels = sampling.height * sampling.width;
  FOR_EACH_GROUP(task, (long)*crowded_count * sampling.channels) {
    const int pixel = crowded[task / sampling.channels] % pixels;
    const long image = crowded[task / sampling.channels] / pixels;
    const long plane = image * sampling.channels + task % sampling.channels;
    const PixelLists lists =
        pixel_lists(starts + image * cells_in_image(sampling), pixel, sampling.width);

    Partial whole = {{0, 0}, 0, 0};
    for (int pass = 0; pass < 2; ++pass) {
      const int exponent = fixed_exponent(whole.greatest);
      Partial own = {{0, 0}, 0, 0};
      FOR_EACH_IN_GROUP(entry, pixel_list_length(lists)) {
        const int point = points[pixel_list_slot(lists, entry)];
        const Real term = pixel_weight(grid + image * point_count * 2, point, lists, sampling) *
                          widen(grad[plane * point_count + point]);
        if (!is_finite(term)) {
          own.wild += term;
          continue;
        }
        own.greatest = fmax(own.greatest, fabs(term));
        if (pass == 1) own.sum = fixed_add(own.sum, term, exponent);
      }
      whole = combine(own, partials);
    }
    Real sum;
    fixed_value(whole.sum, fixed_exponent(whole.greatest), &sum);
    if (get_local_id(0) == 0) grad_images[plane * pixels + pixel] = narrow(sum + whole.wild);
  }
}
