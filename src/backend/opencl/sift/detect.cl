// From pixels to keypoints. The search reads each level once: a group climbs through the layers of
// its tile, and keeps the latest differences in local memory.
#include "backend/opencl/element.h"
#include "backend/opencl/list.h"
#include "backend/portable/divider.h"
#include "backend/portable/sift_detect.h"
#include "backend/portable/sift_plan.h"

TERCET_FUNCTION float read_gray(global const T* image, SiftInput input, int y, int x) {
  const long pixels = input.height * input.width;
  global const T* red =
      image + clamped(y, 0, input.height - 1) * input.width + clamped(x, 0, input.width - 1);
  return input.is_color ? sift_gray(red[0], red[pixels], red[2 * pixels], input.range)
                        : red[0] / input.range;
}

// An item takes one pixel of the input, and writes the one or four that it becomes.
KERNEL prepare_gray(IN(T, image), OUT(float, gray), SiftInput input, Divider by_width) {
  SEEK(image), SEEK(gray);
  FOR_EACH_ITEM(pixel, input.height * input.width) {
    const int y = quotient_of(pixel, by_width), x = pixel - y * input.width;
    if (!input.upscale) {
      gray[pixel] = read_gray(image, input, y, x);
      continue;
    }
    float2 rows[3];
#pragma unroll
    for (int row = 0; row < 3; ++row) {
      const float centre = read_gray(image, input, y + row - 1, x);
      rows[row].x = sift_blend(centre, read_gray(image, input, y + row - 1, x - 1));
      rows[row].y = sift_blend(centre, read_gray(image, input, y + row - 1, x + 1));
    }
    global float2* upper = (global float2*)gray + (2 * y * input.width + x);
    upper[0] = (float2)(sift_blend(rows[1].x, rows[0].x), sift_blend(rows[1].y, rows[0].y));
    upper[input.width] =
        (float2)(sift_blend(rows[1].x, rows[2].x), sift_blend(rows[1].y, rows[2].y));
  }
}

enum { kTileSize = kSearchRows * kSearchColumns, kEach = kTileSize / GROUP };

KERNEL search_tiles(IN(float, levels), SiftOctave octave, int octave_index, SiftCriteria criteria,
                    LIST(sites)) {
  SEEK(levels);
  // Three layers are tested while the fourth is written, so one barrier a layer is enough.
  local float differences[4][kTileSize];
  const float threshold = sift_site_threshold(criteria.min_contrast);
  const int across = search_tiles_across(octave);
  const int item = get_local_id(0);

  FOR_EACH_GROUP(tile, search_tile_count(octave)) {
    const int left = kSiftBorder - 1 + (int)tile % across * (kSearchColumns - 2);
    const int top = kSiftBorder - 1 + (int)tile / across * (kSearchRows - 2);
    int pixels[kEach];
    float lower[kEach], upper[kEach];
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      const int at = i * GROUP + item;
      pixels[i] = least(top + at / kSearchColumns, octave.height - 1) * octave.width +
                  least(left + at % kSearchColumns, octave.width - 1);
      lower[i] = levels[sift_level_offset(octave, 0) + pixels[i]];
      upper[i] = levels[sift_level_offset(octave, 1) + pixels[i]];
    }

    for (int newest = 0; newest < criteria.layers + 2; ++newest) {
#pragma unroll
      for (int i = 0; i < kEach; ++i) {
        differences[newest % 4][i * GROUP + item] = upper[i] - lower[i];
        lower[i] = upper[i];
        if (newest <= criteria.layers)
          upper[i] = levels[sift_level_offset(octave, newest + 2) + pixels[i]];
      }
      SYNC();
      FOR_EACH_IN_GROUP(at, newest < 2 ? 0 : kTileSize) {
        const int row = at / kSearchColumns, column = at % kSearchColumns;
        const SiftSite site = {octave_index, newest - 1, top + row, left + column};
        if (row > 0 && row < kSearchRows - 1 && column > 0 && column < kSearchColumns - 1 &&
            site.y < octave.height - kSiftBorder && site.x < octave.width - kSiftBorder &&
            is_tile_extremum(&differences[(newest - 2) % 4][at], &differences[(newest - 1) % 4][at],
                             &differences[newest % 4][at], threshold)) {
          APPEND(SiftSite, sites, site);
        }
      }
    }
    SYNC();
  }
}

KERNEL refine_sites(IN(float, levels), SiftPyramid layout, IN(uchar, mask), LIST(sites),
                    OUT(uint, claims), LIST(keypoints)) {
  SEEK(levels), SEEK(mask), SEEK(claims);
  FOR_EACH_ITEM(index, STORED(sites)) {
    SiftSite site = RECORDS_OF(SiftSite, sites)[index];
    const SiftOctave octave = octave_at(&layout, site.octave);
    SiftKeypoint keypoint;
    if (!sift_refine(levels, octave, layout.criteria, &site, &keypoint) ||
        !sift_is_in_core(site, octave, layout.core) ||
        !sift_passes_mask(keypoint, layout.upscale, mask, layout.mask_width)) {
      continue;
    }
    const long pixel = sift_site_offset(octave, site);
    const uint bit = 1U << (pixel % 32);
    if ((atomic_or(claims + pixel / 32, bit) & bit) == 0) APPEND(SiftKeypoint, keypoints, keypoint);
  }
}
