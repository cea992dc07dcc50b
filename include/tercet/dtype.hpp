// Element types.
#pragma once

#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "tercet/base.hpp"

namespace tercet {

enum class DType : std::int32_t {
  bool_ = TERCET_BOOL,
  int8 = TERCET_INT8,
  int16 = TERCET_INT16,
  int32 = TERCET_INT32,
  int64 = TERCET_INT64,
  uint8 = TERCET_UINT8,
  uint16 = TERCET_UINT16,
  uint32 = TERCET_UINT32,
  uint64 = TERCET_UINT64,
  float16 = TERCET_FLOAT16,
  bfloat16 = TERCET_BFLOAT16,
  float32 = TERCET_FLOAT32,
  float64 = TERCET_FLOAT64,
  complex64 = TERCET_COMPLEX64,
  complex128 = TERCET_COMPLEX128,
};
using enum DType;

inline std::string_view dtype_name(DType dtype) {
  const char* name = nullptr;
  detail::check(tercet_dtype_name(static_cast<tercet_dtype>(dtype), &name));
  return name;
}

/// The size of one element in bytes.
inline std::size_t dtype_size(DType dtype) {
  std::size_t size = 0;
  detail::check(tercet_dtype_size(static_cast<tercet_dtype>(dtype), &size));
  return size;
}

namespace detail {

inline tercet_dtype dtype_or_auto(std::optional<DType> dtype) {
  return dtype ? static_cast<tercet_dtype>(*dtype) : TERCET_AUTO_DTYPE;
}

}  // namespace detail

/// A C++ type that is the element of some dtype. The 16-bit floats have none: convert them with
/// astype, or move their bytes.
template <class T>
concept Element =
    (std::integral<T> && sizeof(T) <= 8) || std::same_as<T, float> || std::same_as<T, double> ||
    std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

template <Element T>
inline constexpr DType dtype_of = [] {
  constexpr std::size_t size = sizeof(T);
  if (std::same_as<T, bool>) return bool_;
  if (std::floating_point<T>) return size == 4 ? float32 : float64;
  if (!std::integral<T>) return size == 8 ? complex64 : complex128;
  if (size == 1) return std::signed_integral<T> ? int8 : uint8;
  if (size == 2) return std::signed_integral<T> ? int16 : uint16;
  if (size == 4) return std::signed_integral<T> ? int32 : uint32;
  return std::signed_integral<T> ? int64 : uint64;
}();

}  // namespace tercet
