// The interpolation mode that sampling and resizing take.
#pragma once

#include "backend/portable/interpolation.h"
#include "core/fail.hpp"
#include "tercet/c/sample.h"

namespace tercet::impl {

inline int interpolation_of(tercet_interpolation mode) {
  switch (mode) {
    case TERCET_INTERPOLATION_BILINEAR: return kBilinear;
    case TERCET_INTERPOLATION_NEAREST: return kNearest;
    case TERCET_INTERPOLATION_BICUBIC: return kBicubic;
    default: fail(Fault::value, "mode must be bilinear, nearest or bicubic, not {}", mode);
  }
}

}  // namespace tercet::impl
