// Making, inspecting, copying and converting arrays.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include "tercet/base.hpp"
#include "tercet/c/array.h"
#include "tercet/device.hpp"
#include "tercet/dtype.hpp"
#include "tercet/size.hpp"

namespace tercet {

/// A strided array on one device. Arrays are values: copies and views are cheap because they share
/// memory, yet a write to one never shows in another.
class Array {
 public:
  /// Holds no array until one is assigned; any other use throws.
  Array() = default;

  /// Takes over one reference.
  explicit Array(tercet_array* adopted) noexcept : reference_(adopted) {}

  Shape shape() const {
    const tercet_array_info about = info();
    return {about.shape, about.shape + about.ndim};
  }

  /// In elements, and possibly zero or negative.
  Shape strides() const {
    const tercet_array_info about = info();
    return {about.strides, about.strides + about.ndim};
  }

  int ndim() const { return info().ndim; }
  std::int64_t size() const { return info().size; }
  DType dtype() const { return static_cast<DType>(info().dtype); }
  Device device() const { return Device(info().device); }

  Array to_device(Device device) const;

  /// Waits for the array and copies it to host memory of exactly its size, in row-major order.
  void to_host(std::span<std::byte> bytes) const {
    detail::check(tercet_to_host(handle(), bytes.data(), bytes.size()));
  }

  /// The elements in row-major order. T must match the dtype.
  template <Element T>
  std::vector<T> to_vector() const {
    if (dtype() != dtype_of<T>) {
      throw Error(ErrorKind::type, "to_vector: the array holds " +
                                       std::string(dtype_name(dtype())) + ", not " +
                                       std::string(dtype_name(dtype_of<T>)));
    }
    // std::vector<bool> is packed, so it cannot be filled as bytes.
    using Stored = std::conditional_t<std::same_as<T, bool>, std::uint8_t, T>;
    std::vector<Stored> values(static_cast<std::size_t>(size()));
    to_host(std::as_writable_bytes(std::span(values)));
    if constexpr (std::same_as<T, bool>) {
      return std::vector<bool>(values.begin(), values.end());
    } else {
      return values;
    }
  }

  tercet_array* handle() const noexcept { return reference_.get(); }

 private:
  friend void copy_into(Array& destination, const Array& source);

  tercet_array_info info() const { return detail::query(tercet_array_get_info, handle()); }

  detail::Reference<tercet_array, tercet_array_retain, tercet_array_release> reference_;
};

namespace detail {

/// Calls a C function whose last parameter receives an array.
template <class Function, class... Arguments>
Array make_array(Function function, Arguments... arguments) {
  tercet_array* result = nullptr;
  check(function(arguments..., &result));
  return Array(result);
}

/// Calls a C function whose last two parameters receive arrays.
template <class Pair, class Function, class... Arguments>
Pair make_arrays(Function function, Arguments... arguments) {
  tercet_array* first = nullptr;
  tercet_array* second = nullptr;
  check(function(arguments..., &first, &second));
  return {Array(first), Array(second)};
}

inline std::int32_t length(const Shape& shape) { return static_cast<std::int32_t>(shape.size()); }

}  // namespace detail

inline Array Array::to_device(Device device) const {
  return detail::make_array(tercet_to_device, handle(), device.handle());
}

/// An array whose values are not set.
inline Array empty(const Shape& shape, DType dtype = float32, Device device = {}) {
  return detail::make_array(tercet_empty, shape.data(), detail::length(shape),
                            static_cast<tercet_dtype>(dtype), device.handle());
}

inline Array zeros(const Shape& shape, DType dtype = float32, Device device = {}) {
  return detail::make_array(tercet_zeros, shape.data(), detail::length(shape),
                            static_cast<tercet_dtype>(dtype), device.handle());
}

/// Copies the bytes of row-major host data.
inline Array asarray(std::span<const std::byte> bytes, const Shape& shape, DType dtype,
                     Device device = {}) {
  return detail::make_array(tercet_asarray, bytes.data(), bytes.size(), shape.data(),
                            detail::length(shape), static_cast<tercet_dtype>(dtype),
                            device.handle());
}

/// Copies row-major host data.
template <std::ranges::contiguous_range Values>
  requires Element<std::ranges::range_value_t<Values>>
Array asarray(const Values& values, const Shape& shape, Device device = {}) {
  return asarray(std::as_bytes(std::span(values)), shape,
                 dtype_of<std::ranges::range_value_t<Values>>, device);
}

template <Element T>
Array asarray(std::initializer_list<T> values, const Shape& shape, Device device = {}) {
  return asarray(std::span(values.begin(), values.size()), shape, device);
}

inline Array ascontiguousarray(const Array& x) {
  return detail::make_array(tercet_ascontiguousarray, x.handle());
}

/// Integers wrap. Floats round once, to nearest even; on the way to an integer they truncate and
/// saturate, and NaN gives 0. A complex number converts only to complex or bool.
inline Array astype(const Array& x, DType dtype) {
  return detail::make_array(tercet_astype, x.handle(), static_cast<tercet_dtype>(dtype));
}

/// Gives destination the values of source, broadcast to its shape, converted to its dtype and moved
/// to its device. Its memory is reused unless another array shares it.
inline void copy_into(Array& destination, const Array& source) {
  detail::check(tercet_copy_into(destination.reference_.address(), source.handle()));
}

}  // namespace tercet
