#pragma once

#include "backend/launch.hpp"
#include "backend/portable/roi.h"

namespace tercet::impl {

// From channels-last features and their [K, C, rows, columns] result.
inline RoiShape roi_shape(const View& features, const View& values) {
  return {.batch = features.shape[0],
          .height = static_cast<int>(features.shape[1]),
          .width = static_cast<int>(features.shape[2]),
          .channels = static_cast<int>(features.shape[3]),
          .bin_rows = static_cast<int>(values.shape[2]),
          .bin_columns = static_cast<int>(values.shape[3])};
}

}  // namespace tercet::impl
