// Making, inspecting, copying and converting arrays.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tercet/base.hpp"
#include "tercet/c/array.h"
#include "tercet/device.hpp"
#include "tercet/dtype.hpp"
#include "tercet/size.hpp"

namespace tercet {

class Array;
class Operand;
class Subscripts;

namespace detail {

/// For the C functions that may replace a reference.
inline tercet_array** address_of(Array& x) noexcept;

}  // namespace detail

/// A strided array on one device. Arrays are values: copies and views are cheap because they share
/// memory, yet a write to one never shows in another. Memory that another library has too is the
/// exception: see tercet/interop.hpp.
class Array {
 public:
  /// Holds no array until one is assigned; any other use throws.
  Array() = default;

  /// Takes over one reference.
  explicit Array(tercet_array* adopted) noexcept : reference_(adopted) {}

  Array(const Array&) = default;
  Array(Array&&) noexcept = default;
  ~Array() = default;

  /// Only a named array can be assigned to, so that `x[0] = y`, which would be lost, does not
  /// compile.
  Array& operator=(const Array&) & = default;
  Array& operator=(Array&&) & noexcept = default;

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
  /// The size of the elements in bytes, as if they were stored densely.
  std::size_t nbytes() const { return static_cast<std::size_t>(size()) * dtype_size(dtype()); }
  DType dtype() const { return static_cast<DType>(info().dtype); }
  Device device() const { return Device(info().device); }

  /// Copies nothing if the array is there already.
  Array to_device(Device device) const;

  /// A row-major copy in memory of its own, which no other library can change.
  Array copy() const;

  /// These come with tercet/index.hpp. The value is broadcast and converted.
  inline Array operator[](const Subscripts& subscripts) const&;
  inline Array operator[](const Subscripts& subscripts) &&;
  inline void set(const Subscripts& subscripts, const Operand& value) &;

  /// The only element, converted as astype does. It waits for the array.
  template <Element T>
  T item() const;

  /// The truth of the only element, not whether this holds an array.
  explicit operator bool() const;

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

  /// Borrowed, for the C ABI. Null if this holds no array.
  tercet_array* handle() const noexcept { return reference_.get(); }

 private:
  friend tercet_array** detail::address_of(Array& x) noexcept;

  tercet_array_info info() const { return detail::query(tercet_array_get_info, handle()); }

  detail::Reference<tercet_array, tercet_array_retain, tercet_array_release> reference_;
};

namespace detail {

inline tercet_array** address_of(Array& x) noexcept { return x.reference_.address(); }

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

/// Calls a C function whose last parameter receives that many arrays.
template <class Function, class... Arguments>
std::vector<Array> make_list(std::size_t count, Function function, Arguments... arguments) {
  std::vector<tercet_array*> results(count);
  std::vector<Array> arrays;
  arrays.reserve(count);
  check(function(arguments..., results.data()));
  for (tercet_array* result : results) arrays.emplace_back(result);
  return arrays;
}

inline std::vector<const tercet_array*> handles(const std::vector<Array>& arrays) {
  std::vector<const tercet_array*> list;
  list.reserve(arrays.size());
  for (const Array& array : arrays) list.push_back(array.handle());
  return list;
}

inline const tercet_array* or_null(const std::optional<Array>& given) {
  return given ? given->handle() : nullptr;
}

/// A value that is given must not read as TERCET_NONE. Its neighbour is as far out of range.
inline std::int64_t or_none(std::optional<std::int64_t> given) {
  return given ? std::max<std::int64_t>(*given, TERCET_NONE + 1) : TERCET_NONE;
}

inline std::int32_t length(const Shape& shape) { return static_cast<std::int32_t>(shape.size()); }

}  // namespace detail

inline Array Array::to_device(Device device) const {
  return detail::make_array(tercet_to_device, handle(), device.handle());
}

/// An array whose values are not set. Without a dtype it is float32, as are zeros and ones.
inline Array empty(const Shape& shape, std::optional<DType> dtype = {}, Device device = {}) {
  return detail::make_array(tercet_empty, shape.data(), detail::length(shape),
                            detail::dtype_or_auto(dtype), device.handle());
}

inline Array zeros(const Shape& shape, std::optional<DType> dtype = {}, Device device = {}) {
  return detail::make_array(tercet_zeros, shape.data(), detail::length(shape),
                            detail::dtype_or_auto(dtype), device.handle());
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

/// The array in row-major order, copied only if it is not so already.
inline Array ascontiguousarray(const Array& x) {
  return detail::make_array(tercet_ascontiguousarray, x.handle());
}

/// Integers wrap. Floats round once, to nearest even; on the way to an integer they truncate and
/// saturate, and NaN gives 0. A complex number converts only to complex or bool.
inline Array astype(Array x, DType dtype) {
  const Array released_on_return = std::move(x);
  return detail::make_array(tercet_astype, released_on_return.handle(),
                            static_cast<tercet_dtype>(dtype));
}

template <Element T>
T Array::item() const {
  if (size() != 1) {
    throw Error(ErrorKind::value,
                "item: the array has " + std::to_string(size()) + " elements, not 1");
  }
  // The CPU has every dtype.
  return astype(to_device("cpu"), dtype_of<T>).template to_vector<T>().front();
}

inline Array::operator bool() const { return item<bool>(); }

/// Gives destination the values of source, broadcast to its shape, converted to its dtype and moved
/// to its device. Its memory is reused if it is external, or if no other array shares it.
inline void copy_into(Array& destination, const Array& source) {
  detail::check(tercet_copy_into(detail::address_of(destination), source.handle()));
}

inline Array Array::copy() const {
  Array result = empty(shape(), dtype(), device());
  copy_into(result, *this);
  return result;
}

}  // namespace tercet
