// SIFT from keypoints to features: angles, order and descriptors.
//
// Histograms are added up in integers, so the order of the additions does not matter, and each
// backend may choose its own.
#pragma once

#include "backend/portable/sift_math.h"
#include "backend/portable/sift_types.h"

TERCET_NAMESPACE_BEGIN

// The pixels that vote in one keypoint's histogram, measured in its octave's window.
TERCET_STRUCT(SiftPatch) {
  TERCET_GLOBAL const float* level;
  int width;  // Of the level.
  int top, left, rows, columns;
  float y, x;
  float max_gradient;
  float unit;  // Takes a gradient's magnitude to the histogram's integers.
};

// `area` bounds the sum of the weights that any one bin gets.
TERCET_FUNCTION SiftPatch sift_patch(TERCET_GLOBAL const float* levels, SiftOctave octave,
                                     SiftKeypoint keypoint, float radius, float area) {
  SiftPatch patch;
  patch.level = levels + sift_level_offset(octave, keypoint.level);
  patch.width = octave.width;

  // The window's corner comes off only where that is exact, so it changes no rounding.
  patch.y = keypoint.y - (float)octave.top;
  patch.x = keypoint.x - (float)octave.left;
  patch.top = greatest((int)ceil(keypoint.y - radius) - octave.top, 1);
  patch.left = greatest((int)ceil(keypoint.x - radius) - octave.left, 1);
  const int bottom = least((int)floor(keypoint.y + radius) - octave.top, octave.height - 2);
  const int right = least((int)floor(keypoint.x + radius) - octave.left, octave.width - 2);
  patch.rows = bottom - patch.top + 1;
  patch.columns = right - patch.left + 1;

  // With pixels in 0..1 and the usual threshold, no gradient reaches this cap. It keeps each bin
  // under 2^28 whatever the image holds, and the sum of their squares within 64 bits.
  patch.max_gradient = 256 * (keypoint.response + 1e-12f);
  patch.unit = 0x1p28f / (patch.max_gradient * area);
  return patch;
}

TERCET_STRUCT(SiftGradient) {
  float strength;   // In the histogram's units; 0 where the gradient is 0 or not finite.
  float direction;  // In turns.
};

TERCET_FUNCTION SiftGradient sift_gradient(SiftPatch patch, int y, int x) {
  TERCET_GLOBAL const float* pixel = patch.level + (y * patch.width + x);
  const float across = pixel[1] - pixel[-1];
  const float down = pixel[patch.width] - pixel[-patch.width];
  const float magnitude = sqrt(fma(across, across, down * down));
  SiftGradient gradient = {0, 0};
  if (magnitude > 0 && magnitude < INFINITY) {
    gradient.strength =
        (magnitude < patch.max_gradient ? magnitude : patch.max_gradient) * patch.unit;
    gradient.direction = sift_direction(down, across);
  }
  return gradient;
}

// Angles: a Gaussian window of 1.5 times the keypoint's scale, cut off at three deviations.

#define TERCET_SIFT_ANGLE_WINDOW 1.5f

TERCET_FUNCTION SiftPatch sift_angle_patch(TERCET_GLOBAL const float* levels, SiftOctave octave,
                                           SiftKeypoint keypoint) {
  const float deviation = TERCET_SIFT_ANGLE_WINDOW * keypoint.sigma;
  return sift_patch(levels, octave, keypoint, 3 * deviation, 7 * deviation * deviation + 4);
}

// Times a squared distance, this is the argument of sift_exp8.
TERCET_FUNCTION float sift_angle_falloff(SiftKeypoint keypoint) {
  const float deviation = TERCET_SIFT_ANGLE_WINDOW * keypoint.sigma;
  return -1 / (16 * deviation * deviation);
}

#define TERCET_SIFT_ANGLE_CUTOFF (-9.f / 16)

// One pixel's share of two neighbouring bins. The second may be one past the last, as may the
// first: see sift_angle_bin.
TERCET_STRUCT(SiftAngleVote) {
  int bin;
  int first, second;
};

enum { kSiftAngleSlots = kSiftAngleBins + 2 };

TERCET_FUNCTION SiftAngleVote sift_angle_vote(SiftPatch patch, float falloff, int y, int x) {
  const float dy = (float)y - patch.y, dx = (float)x - patch.x;
  const float exponent = fma(dx, dx, dy * dy) * falloff;
  const SiftGradient gradient = sift_gradient(patch, y, x);
  const float weight =
      exponent >= TERCET_SIFT_ANGLE_CUTOFF ? gradient.strength * sift_exp8(exponent) : 0;
  const float position = gradient.direction * (float)kSiftAngleBins;
  const float share = position - floor(position);
  const SiftAngleVote vote = {(int)position, (int)(weight * (1 - share)), (int)(weight * share)};
  return vote;
}

// Reads kSiftAngleSlots integers as a circle. `bin` may be up to one turn out of range.
TERCET_FUNCTION float sift_angle_bin(TERCET_LOCAL const int* slots, int bin) {
  if (bin < 0) bin += kSiftAngleBins;
  if (bin >= kSiftAngleBins) bin -= kSiftAngleBins;
  return (float)(slots[bin] + (bin < 2 ? slots[bin + kSiftAngleBins] : 0));
}

TERCET_FUNCTION float sift_smoothed_bin(TERCET_LOCAL const int* slots, int bin) {
  return (sift_angle_bin(slots, bin - 2) + sift_angle_bin(slots, bin + 2)) +
         4 * (sift_angle_bin(slots, bin - 1) + sift_angle_bin(slots, bin + 1)) +
         6 * sift_angle_bin(slots, bin);
}

// The angle of a smoothed bin that is a peak of at least 80% of the highest; else negative.
TERCET_FUNCTION float sift_peak_angle(TERCET_LOCAL const float* smoothed, int bin) {
  const float before = smoothed[bin == 0 ? kSiftAngleBins - 1 : bin - 1];
  const float after = smoothed[bin == kSiftAngleBins - 1 ? 0 : bin + 1];
  const float here = smoothed[bin];
  if (here <= before || here < after) return -1;
  for (int other = 0; other < kSiftAngleBins; ++other) {
    if (here < 0.8f * smoothed[other]) return -1;
  }
  const float position = (float)bin + 0.5f * (after - before) / ((here - before) + (here - after));
  const float angle = (position < 0 ? position + (float)kSiftAngleBins : position) *
                      (TERCET_TAU / (float)kSiftAngleBins);
  return angle < TERCET_TAU ? angle : 0;
}

// Strongest first. Keypoints that tie here are the same in every field.
TERCET_FUNCTION bool sift_precedes(TERCET_GLOBAL const SiftKeypoint* a,
                                   TERCET_GLOBAL const SiftKeypoint* b) {
  if (a->response != b->response) return a->response > b->response;
  if (a->octave != b->octave) return a->octave < b->octave;
  if (a->level != b->level) return a->level < b->level;
  if (a->y != b->y) return a->y < b->y;
  if (a->x != b->x) return a->x < b->x;
  if (a->sigma != b->sigma) return a->sigma < b->sigma;
  return a->angle < b->angle;
}

// Descriptors: 4 x 4 cells, which grow with the keypoint's scale and turn with its angle.

TERCET_STRUCT(SiftFrame) {
  SiftPatch patch;
  float cosine, sine;  // Divided by the width of a cell.
  float turn;          // The angle in turns.
};

// A pixel votes if it is within this many cells of the centre: half a cell past the outer ones.
#define TERCET_SIFT_REACH 2.5f

TERCET_FUNCTION SiftFrame sift_frame(TERCET_GLOBAL const float* levels, SiftOctave octave,
                                     SiftKeypoint keypoint, SiftStyle style) {
  const float cell = style.cell * keypoint.sigma;
  SiftFrame frame;
  sift_sincos(keypoint.angle, &frame.sine, &frame.cosine);
  const float radius = TERCET_SIFT_REACH * cell * (fabs(frame.sine) + fabs(frame.cosine));
  frame.patch = sift_patch(levels, octave, keypoint, radius, (cell + 2) * (cell + 2));
  frame.sine /= cell;
  frame.cosine /= cell;
  frame.turn = keypoint.angle * (1 / TERCET_TAU);
  return frame;
}

// One pixel's vote for the 2 x 2 x 2 elements from (row, column, bin) on. The row and the column
// run from -1 to 3, and bins wrap around.
TERCET_STRUCT(SiftVote) {
  int row, column, bin;
  float weight;
  float row_share, column_share, bin_share;  // Of the second element along each axis.
};

TERCET_FUNCTION bool sift_vote(SiftFrame frame, int y, int x, SiftVote* vote) {
  const float dy = (float)y - frame.patch.y, dx = (float)x - frame.patch.x;
  const float u = fma(dx, frame.cosine, dy * frame.sine);
  const float v = fma(dx, -frame.sine, dy * frame.cosine);
  const float column = u + 1.5f, row = v + 1.5f;
  if (column <= -1 || column >= 4 || row <= -1 || row >= 4) return false;

  const SiftGradient gradient = sift_gradient(frame.patch, y, x);
  const float bin = (frame.turn - gradient.direction) * 8;
  vote->row = (int)floor(row);
  vote->column = (int)floor(column);
  vote->bin = (int)floor(bin) & 7;
  vote->weight = gradient.strength * sift_exp8(fma(u, u, v * v) * (-1.f / 64));
  vote->row_share = row - floor(row);
  vote->column_share = column - floor(column);
  vote->bin_share = bin - floor(bin);
  return true;
}

// The element that one of a vote's eight parts goes to, or -1 if it falls outside.
TERCET_FUNCTION int sift_vote_element(SiftVote vote, int part) {
  const int row = vote.row + part / 4, column = vote.column + part / 2 % 2;
  const bool is_cell = (uint32_t)row < 4 && (uint32_t)column < 4;
  return is_cell ? (row * 4 + column) * 8 + ((vote.bin + part % 2) & 7) : -1;
}

TERCET_FUNCTION int sift_vote_part(SiftVote vote, int part) {
  return (int)(vote.weight * (part / 4 == 1 ? vote.row_share : 1 - vote.row_share) *
               (part / 2 % 2 == 1 ? vote.column_share : 1 - vote.column_share) *
               (part % 2 == 1 ? vote.bin_share : 1 - vote.bin_share));
}

// The square of an element, or of its root.
TERCET_FUNCTION uint64_t sift_square(int element, bool of_root) {
  return (uint64_t)element * (uint64_t)(of_root ? 1 : element);
}

// Elements are clipped at a fifth of the descriptor's length. Then they, or their roots, are scaled
// to a length of 512.
TERCET_FUNCTION int sift_clip_level(uint64_t squares) { return (int)(0.2f * sqrt((float)squares)); }
TERCET_FUNCTION float sift_byte_scale(uint64_t squares) {
  return squares > 0 ? 512 / sqrt((float)squares) : 0;
}

TERCET_FUNCTION uint8_t sift_byte(int clipped, float scale, bool of_root) {
  return round_to_byte((of_root ? sqrt((float)clipped) : (float)clipped) * scale);
}

// Writes all of one feature but its descriptor, in the input's pixels.
TERCET_FUNCTION void sift_write_geometry(SiftKeypoint keypoint, int upscale, int64_t index,
                                         TERCET_GLOBAL float* xy, TERCET_GLOBAL float* scale,
                                         TERCET_GLOBAL float* angle,
                                         TERCET_GLOBAL float* response) {
  xy[2 * index] = sift_in_input(keypoint.x, keypoint.octave, upscale);
  xy[2 * index + 1] = sift_in_input(keypoint.y, keypoint.octave, upscale);
  scale[index] = keypoint.sigma * sift_spacing(keypoint.octave, upscale);
  angle[index] = keypoint.angle;
  response[index] = keypoint.response;
}

TERCET_NAMESPACE_END
