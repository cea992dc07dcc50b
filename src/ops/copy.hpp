// Making arrays, and moving their elements between layouts, dtypes and devices.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/array.hpp"

namespace tercet::impl {

void check_convertible(DType from, DType to);

Array zeros(const Dims& shape, DType dtype, Device& device);

Array from_host(std::span<const std::byte> bytes, const Dims& shape, DType dtype, Device& device);
void to_host(const Array& x, std::span<std::byte> bytes);

// The bytes of x as one T, or as many as they make. Nothing is converted.
template <class T>
T to_item(const Array& x) {
  T item{};
  to_host(x, std::as_writable_bytes(std::span(&item, 1)));
  return item;
}
template <class T>
std::vector<T> to_vector(const Array& x) {
  std::vector<T> items(x.bytes() / sizeof(T));
  to_host(x, std::as_writable_bytes(std::span(items)));
  return items;
}

// Row-major, in new memory.
Array duplicate(const Array& x);

// Each returns x itself if that will do. The first gives an array that is not external.
Array as_value(Array x);
Array contiguous(const Array& x);
Array astype(const Array& x, DType dtype);
Array to_device(const Array& x, Device& device);
Array reshape(const Array& x, const Dims& shape);
inline Array flatten(const Array& x) { return reshape(x, {x.size()}); }

// The forms in which kernels take arrays. The first is dense and of this dtype; the second is
// [planes, H, W] for any [..., H, W].
Array dense(const Array& x, DType dtype);
Array as_planes(const Array& x);

// Writes into the target's memory, whoever shares it. The source broadcasts to the target's shape,
// and may have another dtype or device. The two must not overlap, nor the target be skewed.
void overwrite(const Array& target, const Array& source);

}  // namespace tercet::impl
