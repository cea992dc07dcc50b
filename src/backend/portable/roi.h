// From a box to the pixels of its bins, by the float32 rule that trained models depend on.
#pragma once

#include "backend/portable/window.h"

// These declare and name a struct that holds a Real.
#ifdef __OPENCL_C_VERSION__
#define TERCET_REAL_STRUCT(name) TERCET_STRUCT(name)
#define TERCET_REAL(name) name
#else
#define TERCET_REAL_STRUCT(name) \
  template <class Real>          \
  struct name
#define TERCET_REAL(name) name<Real>
#endif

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

TERCET_STRUCT(RoiAxis) {
  int corner;  // Where in a box's row its first coordinate is.
  int bins;
  int length;  // Of the image.
};

// How boxes map to pixels.
TERCET_REAL_STRUCT(RoiRule) {
  Real scale;
  Real ratio;  // Samples along a bin; if not positive, about one for each pixel.
  int is_aligned;
  int has_float32_boxes;  // They may have been widened since.
};

TERCET_FUNCTION RoiAxis roi_axis(RoiShape shape, bool is_vertical) {
  const RoiAxis axis = {is_vertical ? 2 : 1, is_vertical ? shape.bin_rows : shape.bin_columns,
                        is_vertical ? shape.height : shape.width};
  return axis;
}

TERCET_FUNCTION Range common_part(Range a, Range b) {
  const Range both = {greatest(a.begin, b.begin), least(a.end, b.end)};
  return both;
}

TERCET_FUNCTION bool holds(Range range, int at) { return at >= range.begin && at < range.end; }

TERCET_FUNCTION bool ranges_meet(Range a, Range b) {
  return greatest(a.begin, b.begin) < least(a.end, b.end);
}

// One of the runs of `size` that 0..length-1 is cut into.
TERCET_FUNCTION Range nth_run(int index, int size, int length) {
  const Range run = {index * size, least(index * size + size, length)};
  return run;
}

// The size of the fewest equal runs of at most `most` that cover a length.
TERCET_FUNCTION int even_run(int length, int most) {
  return (length - 1) / ((length - 1) / most + 1) + 1;
}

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

TERCET_REAL_FUNCTION Real scaled_corner(Real coordinate, TERCET_REAL(RoiRule) rule) {
  return rule.has_float32_boxes ? (Real)((float)coordinate * (float)rule.scale)
                                : coordinate * rule.scale;
}

// The span that the forward pass used, which computes in the boxes' own precision.
TERCET_REAL_FUNCTION RoiSpan pooled_span(TERCET_GLOBAL const Real* box, TERCET_REAL(RoiRule) rule,
                                         RoiAxis axis) {
  return roi_span(scaled_corner(box[axis.corner], rule), scaled_corner(box[axis.corner + 2], rule),
                  (Real)1, axis.bins);
}

TERCET_NAMESPACE_END
