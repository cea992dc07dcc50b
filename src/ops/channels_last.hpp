// Images that show [..., C, H, W] and are stored as a dense [..., H, W, C]. Ops with kernels for
// that order take them as they lie, and give results in the same order.
#pragma once

#include "core/array.hpp"

namespace tercet::impl {

// False for an array that is row-major as well, such as one with a single channel.
bool is_channels_last(const Array& x);

// With values that are not set. The shape has three axes or more.
Array empty_channels_last(const Dims& shape, DType dtype, Device& device);

// Returns x itself if that will do.
Array to_channels_last(const Array& x);

// The form in which kernels take such images: a dense [images, H, W, C]. It shows x's memory if x
// is stored in that order, and a copy if not.
Array as_pixels(const Array& x);

// The way back: shows a dense [images, H, W, C] with this shape, which is [..., C, H, W].
Array from_pixels(const Array& pixels, const Dims& shape);

}  // namespace tercet::impl
