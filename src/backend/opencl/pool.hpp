// The launches that maxima and means share.
#pragma once

#include <optional>

#include "backend/launch.hpp"
#include "backend/portable/window.h"

namespace tercet::impl::opencl {

// Finds means if given the tiling whose taps they count, and else maxima.
void pool(Launch& launch, const View& images, const View& values,
          const std::optional<View>& indices, const Tiling& tiling, const Tiling* counted);

// The gradient of maxima if given their indices, and else of means.
void spread(Launch& launch, const View& grads, const View* indices, const View& images,
            const Tiling& tiling, const Tiling& counted);

}  // namespace tercet::impl::opencl
