// Which windows hold a given pixel. The adjoint of a window op gathers from these, in place of
// scattering from each window, and so adds in one fixed order.
#pragma once

#include "backend/portable/divider.h"
#include "backend/portable/window.h"

TERCET_NAMESPACE_BEGIN

// From one window that holds a pixel to the next, the window's number grows by window_step and the
// pixel's tap falls by tap_step. Without dilation these are 1 and the stride.
TERCET_STRUCT(CoverAxis) {
  WindowAxis axis;
  int window_step, tap_step;
  int inverse;  // Of tap_step, modulo window_step.
  int most;     // No pixel lies in more windows.
  Divider by_stride, by_dilation, by_window_step;
  Divider by_common;  // The greatest divisor of both stride and dilation.
};

// The first window that holds a pixel, which of its taps the pixel is, and how many windows hold
// it. If none does, all three are 0.
TERCET_STRUCT(Cover) { int window, tap, count; };

// For the host.
TERCET_FUNCTION CoverAxis plan_cover(WindowAxis axis) {
  // Euclid's algorithm, which keeps factor * stride equal to common, modulo the dilation.
  int common = axis.stride, factor = 1;
  for (int rest = axis.dilation, rest_factor = 0; rest != 0;) {
    const int times = common / rest;
    const int next = common - times * rest, next_factor = factor - times * rest_factor;
    common = rest;
    factor = rest_factor;
    rest = next;
    rest_factor = next_factor;
  }
  const int window_step = axis.dilation / common, tap_step = axis.stride / common;
  const CoverAxis plan = {axis,
                          window_step,
                          tap_step,
                          (factor + window_step) % window_step,
                          least((axis.size - 1) / tap_step, (axis.count - 1) / window_step) + 1,
                          divider_of(axis.stride),
                          divider_of(axis.dilation),
                          divider_of(window_step),
                          divider_of(common)};
  return plan;
}

// For a pixel of the image. Without dilation this costs two multiplications.
TERCET_FUNCTION Cover cover_of(CoverAxis plan, int pixel) {
  const WindowAxis axis = plan.axis;
  const Cover none = {0, 0, 0};
  const int position = pixel + axis.before;
  const int past_first = position - (axis.size - 1) * axis.dilation - 1;
  int first = past_first < 0 ? 0 : quotient_of(past_first, plan.by_stride) + 1;
  const int last = least(quotient_of(position, plan.by_stride), axis.count - 1);
  if (first > last) return none;
  const int offset = position - first * axis.stride;
  if (axis.dilation == 1) {
    const Cover cover = {first, offset, last - first + 1};
    return cover;
  }

  // These windows span the pixel, but it falls between the taps of most.
  const Division miss = divide(divide(offset, plan.by_dilation).remainder, plan.by_common);
  first += (int)divide(miss.quotient * plan.inverse, plan.by_window_step).remainder;
  if (miss.remainder != 0 || first > last) return none;
  const Cover cover = {first, quotient_of(position - first * axis.stride, plan.by_dilation),
                       quotient_of(last - first, plan.by_window_step) + 1};
  return cover;
}

TERCET_NAMESPACE_END
