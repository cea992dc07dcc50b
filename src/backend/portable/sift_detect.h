// SIFT from pixels to keypoints: the grey image, extrema and their refinement.
#pragma once

#include "backend/portable/sift_math.h"
#include "backend/portable/sift_types.h"

TERCET_NAMESPACE_BEGIN

// Each channel is scaled first, so that 8-bit and 16-bit copies of a photo give the same bits.
TERCET_FUNCTION float sift_gray(float red, float green, float blue, float range) {
  return 0.299f * (red / range) + 0.587f * (green / range) + 0.114f * (blue / range);
}

// Doubling puts two pixels a quarter of a pixel to each side of the old one: first along the rows,
// then down the columns.
TERCET_FUNCTION float sift_blend(float nearer, float farther) {
  return 0.75f * nearer + 0.25f * farther;
}

// Refinement rarely doubles a contrast, so weaker pixels are not worth testing.
TERCET_FUNCTION float sift_site_threshold(float min_contrast) { return 0.5f * min_contrast; }

// The differences of Gaussians around one site.
TERCET_STRUCT(SiftNeighbours) {
  TERCET_GLOBAL const float* centre;
  int64_t level_size;
  int width;
};

TERCET_FUNCTION int64_t sift_site_offset(SiftOctave octave, SiftSite site) {
  return sift_level_offset(octave, site.layer) + (int64_t)site.y * octave.width + site.x;
}

TERCET_FUNCTION SiftNeighbours sift_neighbours(TERCET_GLOBAL const float* levels, SiftOctave octave,
                                               SiftSite site) {
  const SiftNeighbours around = {levels + sift_site_offset(octave, site), sift_level_size(octave),
                                 octave.width};
  return around;
}

TERCET_FUNCTION float sift_difference(SiftNeighbours around, int layer, int y, int x) {
  TERCET_GLOBAL const float* lower =
      around.centre + layer * around.level_size + y * around.width + x;
  return lower[around.level_size] - lower[0];
}

// Whether none of the 26 neighbours lies farther from zero on the site's side. Ties pass.
TERCET_FUNCTION bool sift_is_extremum(SiftNeighbours around) {
  const float centre = sift_difference(around, 0, 0, 0);
  const float side = centre > 0 ? 1 : -1;
  for (int layer = -1; layer <= 1; ++layer) {
    int beaten = 0;
    for (int y = -1; y <= 1; ++y) {
      for (int x = -1; x <= 1; ++x) {
        beaten += side * centre >= side * sift_difference(around, layer, y, x) ? 1 : 0;
      }
    }
    if (beaten < 9) return false;
  }
  return true;
}

// The extremum of the quadratic through a site's neighbours.
TERCET_STRUCT(SiftFit) {
  float layer, y, x;  // From the site. Not finite if the quadratic is flat.
  float value;
  float trace, determinant;  // Of the curvature within the layer.
};

TERCET_FUNCTION float sift_mixed_derivative(SiftNeighbours around, int layer, int y, int x,
                                            int other_y, int other_x) {
  return 0.25f * ((sift_difference(around, layer, y + other_y, x + other_x) -
                   sift_difference(around, layer, y - other_y, x - other_x)) -
                  (sift_difference(around, -layer, other_y - y, other_x - x) -
                   sift_difference(around, -layer, -other_y - y, -other_x - x)));
}

TERCET_FUNCTION SiftFit sift_fit(SiftNeighbours around) {
  const float centre = sift_difference(around, 0, 0, 0);
  const float left = sift_difference(around, 0, 0, -1), right = sift_difference(around, 0, 0, 1);
  const float up = sift_difference(around, 0, -1, 0), down = sift_difference(around, 0, 1, 0);
  const float finer = sift_difference(around, -1, 0, 0), coarser = sift_difference(around, 1, 0, 0);

  // The gradient and the Hessian; s runs across layers.
  const float x = 0.5f * (right - left), y = 0.5f * (down - up), s = 0.5f * (coarser - finer);
  const float xx = (right + left) - 2 * centre;
  const float yy = (down + up) - 2 * centre;
  const float ss = (coarser + finer) - 2 * centre;
  const float xy = sift_mixed_derivative(around, 0, 1, 0, 0, 1);
  const float xs = sift_mixed_derivative(around, 1, 0, 0, 0, 1);
  const float ys = sift_mixed_derivative(around, 1, 0, 0, 1, 0);

  // The Hessian's inverse, by cofactors.
  const float co_xx = yy * ss - ys * ys, co_yy = xx * ss - xs * xs, co_ss = xx * yy - xy * xy;
  const float co_xy = xs * ys - xy * ss, co_xs = xy * ys - xs * yy, co_ys = xy * xs - xx * ys;
  const float factor = -1 / (xx * co_xx + xy * co_xy + xs * co_xs);

  SiftFit fit;
  fit.x = factor * (co_xx * x + co_xy * y + co_xs * s);
  fit.y = factor * (co_xy * x + co_yy * y + co_ys * s);
  fit.layer = factor * (co_xs * x + co_ys * y + co_ss * s);
  fit.value = centre + 0.5f * (x * fit.x + y * fit.y + s * fit.layer);
  fit.trace = xx + yy;
  fit.determinant = co_ss;
  return fit;
}

TERCET_FUNCTION bool sift_is_searched(SiftSite site, SiftOctave octave, int layers) {
  return site.layer >= 1 && site.layer <= layers && site.y >= kSiftBorder &&
         site.y < octave.height - kSiftBorder && site.x >= kSiftBorder &&
         site.x < octave.width - kSiftBorder;
}

TERCET_FUNCTION bool sift_is_near(SiftSite site, SiftSite start) {
  return greatest(site.y - start.y, start.y - site.y) <= kSiftMaxDrift &&
         greatest(site.x - start.x, start.x - site.x) <= kSiftMaxDrift;
}

TERCET_FUNCTION bool sift_is_within(SiftFit fit, float reach) {
  return fabs(fit.x) <= reach && fabs(fit.y) <= reach && fabs(fit.layer) <= reach;
}

TERCET_FUNCTION bool sift_is_distinct(SiftFit fit, SiftCriteria criteria) {
  const float ratio = criteria.edge_ratio;
  return fabs(fit.value) >= criteria.min_contrast && fit.determinant > 0 &&
         fit.trace * fit.trace * ratio < (ratio + 1) * (ratio + 1) * fit.determinant;
}

// Moves the site until the fit settles on it, and says whether that gives a keypoint. The keypoint
// depends only on where the site ends, so sites that end alike are duplicates.
TERCET_FUNCTION bool sift_refine(TERCET_GLOBAL const float* levels, SiftOctave octave,
                                 SiftCriteria criteria, SiftSite* site, SiftKeypoint* keypoint) {
  const int max_steps = 5;
  const SiftSite start = *site;
  for (int step = 0; step < max_steps; ++step) {
    const SiftFit fit = sift_fit(sift_neighbours(levels, octave, *site));
    if (sift_is_within(fit, 0.5f)) {
      const float doublings = ((float)site->layer + fit.layer) / (float)criteria.layers;
      keypoint->response = fabs(fit.value);
      keypoint->octave = site->octave;
      keypoint->level = site->layer;
      keypoint->y = (float)(octave.top + site->y) + fit.y;
      keypoint->x = (float)(octave.left + site->x) + fit.x;
      keypoint->sigma = criteria.sigma * sift_exp8(doublings * (0.69314718f / 8));
      keypoint->angle = 0;
      keypoint->tag = 0;
      return sift_is_distinct(fit, criteria);
    }
    if (!sift_is_within(fit, 0x1p24f)) return false;
    site->layer += (int)round(fit.layer);
    site->y += (int)round(fit.y);
    site->x += (int)round(fit.x);
    if (!sift_is_searched(*site, octave, criteria.layers) || !sift_is_near(*site, start)) break;
  }
  return false;
}

// For a refined site. Cores do not overlap, so only one tile keeps it.
TERCET_FUNCTION bool sift_is_in_core(SiftSite site, SiftOctave octave, SiftBox core) {
  const int y = (octave.top + site.y) << site.octave, x = (octave.left + site.x) << site.octave;
  return y >= core.top && y < core.bottom && x >= core.left && x < core.right;
}

// Reads the pixel that is nearest to the keypoint, which the border keeps inside the image.
TERCET_FUNCTION bool sift_passes_mask(SiftKeypoint keypoint, int upscale,
                                      TERCET_GLOBAL const uint8_t* mask, int width) {
  if (width == 0) return true;
  const int y = (int)round(sift_in_input(keypoint.y, keypoint.octave, upscale));
  const int x = (int)round(sift_in_input(keypoint.x, keypoint.octave, upscale));
  return mask[y * width + x] != 0;
}

TERCET_NAMESPACE_END
