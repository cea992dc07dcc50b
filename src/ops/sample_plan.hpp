// The checks and plans that the sampling ops share with their backward passes.
#pragma once

#include <cstdint>
#include <string_view>

#include "backend/portable/sample_matrix.h"
#include "ops/sample.hpp"

namespace tercet::impl {

void check_batch(std::string_view name, std::int64_t batch, std::string_view other_name,
                 std::int64_t other);

// Both return the size of the grid.
Size2 check_size(const Dims& size, const Array& theta);
Size2 check_grid(std::string_view name, const Array& grid);

// The image is [N, C, H, W], and the grid's size has been checked.
Sampling plan_sampling(const Array& image, int map, Size2 grid, const SampleOptions& options);

// These check all but the image's dtype.
Sampling plan_for_grid(const Array& image, const Array& grid, const SampleOptions& options);
Sampling plan_for_theta(const Array& image, const Array& theta, const Dims& size,
                        const SampleOptions& options);

StripPlan strips_of(const Array& grid, int rows, bool align_corners);

Dims sampled_shape(const Array& image, const Sampling& sampling);

// Whether kernels take the image as it lies, channels-last. They then index it in 32 bits.
bool reads_pixels(const Array& image, const Sampling& sampling);

}  // namespace tercet::impl
