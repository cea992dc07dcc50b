// Argument checks that several ops share. Each names the argument that it refuses.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/array.hpp"

namespace tercet::impl {

struct Size2 {
  std::int64_t height, width;
};

// Kernels index within a plane in 32 bits; the number of planes has no limit.
inline constexpr std::int64_t kMaxSide = (std::int64_t{1} << 30) - 1;
inline constexpr std::int64_t kMaxPlane = (std::int64_t{1} << 31) - (std::int64_t{1} << 16);

// Past this, float32 cannot name every pixel.
inline constexpr std::int64_t kMaxSampledSide = (std::int64_t{1} << 24) - 2;

void check_plane(std::string_view what, Size2 size);
void check_channels(std::int64_t channels);

// Returns the size of the planes of [..., H, W].
Size2 check_image(std::string_view name, const Array& image);

// The same for the shape that a backward pass is to give, which some need to be (N, C, H, W).
Size2 check_input_shape(const Dims& shape, bool needs_four_axes = false);

// In `pattern`, a negative extent stands for any. `form` is how the message spells it.
void check_shape(std::string_view name, const Array& array, const Dims& pattern,
                 std::string_view form);

void check_matrices(std::string_view name, const Array& array);

void check_same_device(std::string_view name, const Array& array, std::string_view other_name,
                       const Array& other);

// In device and dtype.
void check_matches_x(std::string_view name, const Array& array, const Array& x);

void check_kinds(std::string_view name, DType dtype, Kinds kinds);
void check_real(std::string_view name, const Array& array);
void check_ordered(std::string_view name, const Array& array);
void check_pixels(std::string_view name, const Array& array);

// Coordinates are float32, or of the float dtype of the data that they point into.
void check_coordinates(std::string_view name, const Array& coordinates, const Array& data);

void check_range(std::string_view name, double value, double low, double high);

}  // namespace tercet::impl
