// The table of element types, and the ways from a run-time dtype to a C++ type.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "base/error.hpp"
#include "tercet/c/base.h"

namespace tercet::impl {

// Storage only: each backend has its own conversions for these.
struct Float16 {
  std::uint16_t bits;
};
struct BFloat16 {
  std::uint16_t bits;
};
template <class Part>
struct alignas(2 * sizeof(Part)) Complex {
  Part real, imaginary;
};

// Bits, so that a value can name several kinds.
enum Kinds : std::uint8_t {
  kBoolean = 1,
  kSigned = 2,
  kUnsigned = 4,
  kReal = 8,
  kComplex = 16,
  kInteger = kSigned | kUnsigned,
  kWhole = kBoolean | kInteger,
  kOrdered = kInteger | kReal,
  kNotComplex = kBoolean | kOrdered,
  kFloating = kReal | kComplex,
  kNumeric = kOrdered | kComplex,
  kAnyKind = kBoolean | kOrdered | kComplex,
};

// In the order of the C ABI's numbers.
#define TERCET_DTYPES(ROW)                                                \
  ROW(bool_, "bool", TERCET_BOOL, bool, kBoolean)                         \
  ROW(int8, "int8", TERCET_INT8, std::int8_t, kSigned)                    \
  ROW(int16, "int16", TERCET_INT16, std::int16_t, kSigned)                \
  ROW(int32, "int32", TERCET_INT32, std::int32_t, kSigned)                \
  ROW(int64, "int64", TERCET_INT64, std::int64_t, kSigned)                \
  ROW(uint8, "uint8", TERCET_UINT8, std::uint8_t, kUnsigned)              \
  ROW(uint16, "uint16", TERCET_UINT16, std::uint16_t, kUnsigned)          \
  ROW(uint32, "uint32", TERCET_UINT32, std::uint32_t, kUnsigned)          \
  ROW(uint64, "uint64", TERCET_UINT64, std::uint64_t, kUnsigned)          \
  ROW(float16, "float16", TERCET_FLOAT16, Float16, kReal)                 \
  ROW(bfloat16, "bfloat16", TERCET_BFLOAT16, BFloat16, kReal)             \
  ROW(float32, "float32", TERCET_FLOAT32, float, kReal)                   \
  ROW(float64, "float64", TERCET_FLOAT64, double, kReal)                  \
  ROW(complex64, "complex64", TERCET_COMPLEX64, Complex<float>, kComplex) \
  ROW(complex128, "complex128", TERCET_COMPLEX128, Complex<double>, kComplex)

enum class DType : std::int32_t {
#define TERCET_ROW(id, name, number, type, kind) id = (number),
  TERCET_DTYPES(TERCET_ROW)
#undef TERCET_ROW
};

template <class T>
inline constexpr DType kDTypeOf = T::kIsNotAnElement;
#define TERCET_ROW(id, name, number, type, kind) \
  template <>                                    \
  inline constexpr DType kDTypeOf<type> = DType::id;
TERCET_DTYPES(TERCET_ROW)
#undef TERCET_ROW

struct DTypeInfo {
  const char* name;
  std::int64_t size;
  Kinds kind;
};

inline constexpr std::array kDTypes{
#define TERCET_ROW(id, name, number, type, kind) DTypeInfo{name, sizeof(type), kind},
    TERCET_DTYPES(TERCET_ROW)
#undef TERCET_ROW
};

constexpr const DTypeInfo& about(DType dtype) { return kDTypes[static_cast<std::size_t>(dtype)]; }
constexpr std::int64_t size_of(DType dtype) { return about(dtype).size; }
constexpr bool is(DType dtype, Kinds kinds) { return (about(dtype).kind & kinds) != 0; }

// Coordinates and sums are computed in at least float32.
template <class T>
using RealFor = std::conditional_t<std::is_same_v<T, double>, double, float>;

constexpr DType real_for(DType dtype) { return dtype == DType::float64 ? dtype : DType::float32; }

// The dtype of each part of a complex number; any other dtype stays as it is.
constexpr DType part_of(DType dtype) {
  if (!is(dtype, kComplex)) return dtype;
  return dtype == DType::complex64 ? DType::float32 : DType::float64;
}

constexpr DType complex_for(DType dtype) {
  return part_of(dtype) == DType::float64 ? DType::complex128 : DType::complex64;
}

// Calls body.operator()<T>() with the type of a dtype that the caller knows to be of these kinds.
template <Kinds kinds, class Body>
void visit_dtype(DType dtype, Body&& body) {
#define TERCET_ROW(id, name, number, type, kind)                     \
  if constexpr ((kinds & (kind)) != 0) {                             \
    if (dtype == DType::id) return body.template operator()<type>(); \
  }
  TERCET_DTYPES(TERCET_ROW)
#undef TERCET_ROW
  throw Error(Fault::type, "no kernel takes this dtype");
}

// The dtypes of images that are filtered or resampled.
constexpr bool is_pixel(DType dtype) { return dtype == DType::uint8 || is(dtype, kReal); }

template <class Body>
void visit_pixel(DType dtype, Body&& body) {
  if (dtype == DType::uint8) return body.template operator()<std::uint8_t>();
  visit_dtype<kReal>(dtype, body);
}

// Kernels that only move data need one instantiation for each element width.
template <class Body>
void visit_word(DType dtype, Body&& body) {
  switch (size_of(dtype)) {
    case 1: return body.template operator()<std::uint8_t>();
    case 2: return body.template operator()<std::uint16_t>();
    case 4: return body.template operator()<std::uint32_t>();
    case 8: return body.template operator()<std::uint64_t>();
    default: return body.template operator()<Complex<std::uint64_t>>();
  }
}

}  // namespace tercet::impl
