// From a box to the pixels of its bins, by the float32 rule that trained models depend on.
#pragma once

#include "backend/portable/window.h"

TERCET_NAMESPACE_BEGIN

// The pixels that a box spans along one axis. They may lie far outside the image.
TERCET_STRUCT(RoiSpan) {
  int64_t start;
  float bin_size;
};

TERCET_STRUCT(RoiShape) {
  int64_t batch;
  int height;
  int width;
  int channels;
  int bin_rows;
  int bin_columns;
};

// The image that a row of five numbers names, or -1 if the row is padding.
TERCET_REAL_FUNCTION int64_t roi_image(TERCET_GLOBAL const Real* box, int64_t batch) {
  const bool is_box = box[0] >= 0 && box[0] < (Real)0x1p62f && is_finite(box[1]) &&
                      is_finite(box[2]) && is_finite(box[3]) && is_finite(box[4]);
  return is_box && (int64_t)box[0] < batch ? (int64_t)box[0] : -1;
}

TERCET_REAL_FUNCTION int64_t roi_corner(Real coordinate, Real scale) {
  const Real limit = (Real)0x1p60f;
  const Real pixel = round(coordinate * scale);
  return (int64_t)(fabs(pixel) < limit ? pixel : (pixel > 0 ? limit : -limit));
}

TERCET_REAL_FUNCTION RoiSpan roi_span(Real first, Real last, Real scale, int bins) {
  const int64_t start = roi_corner(first, scale);
  const int64_t length = roi_corner(last, scale) - start + 1;
  const RoiSpan span = {start, (float)(length > 1 ? length : 1) / (float)bins};
  return span;
}

TERCET_FUNCTION int roi_clip(int64_t pixel, int length) {
  return pixel < 0 ? 0 : (pixel > length ? length : (int)pixel);
}

TERCET_FUNCTION Range roi_bin(RoiSpan span, int bin, int length) {
  const Range pixels = {
      roi_clip(span.start + (int64_t)floor((float)bin * span.bin_size), length),
      roi_clip(span.start + (int64_t)ceil((float)(bin + 1) * span.bin_size), length)};
  return pixels;
}

TERCET_NAMESPACE_END
