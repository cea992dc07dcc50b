// Smoothing of [..., H, W] images.
#pragma once

#include <vector>

#include "core/array.hpp"

namespace tercet::impl {

// A normalised Gaussian from its centre outward, as BlurKernels takes it.
std::vector<double> gaussian_weights(double sigma);

Array gaussian_blur(const Array& image, double sigma);

}  // namespace tercet::impl
