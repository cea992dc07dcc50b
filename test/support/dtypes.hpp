// What the tests know about dtypes, worked out without the library.
#pragma once

#include <array>
#include <cstddef>
#include <limits>

#include "tercet/dtype.hpp"

namespace tercet::test {

// Holds every real value of every dtype exactly, so one code path serves them all.
using Number = long double;
static_assert(std::numeric_limits<Number>::digits >= 64);

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

inline constexpr std::array kAllDTypes{bool_,    int8,    int16,   int32,     int64,
                                       uint8,    uint16,  uint32,  uint64,    float16,
                                       bfloat16, float32, float64, complex64, complex128};
inline constexpr std::array kOrderedDTypes{int8,   int16,  int32,   int64,    uint8,   uint16,
                                           uint32, uint64, float16, bfloat16, float32, float64};
inline constexpr std::array kPixelDTypes{uint8, float16, bfloat16, float32, float64};
inline constexpr std::array kFloatDTypes{float16, bfloat16, float32, float64};
inline constexpr std::array kDTypeOfEachWidth{uint8, int16, float32, int64, complex128};

bool is_integer(DType dtype);
bool is_complex(DType dtype);

// The finite range. For a complex dtype, these and the rest describe one of its two parts.
Number lowest(DType dtype);
Number highest(DType dtype);

// The distance between the dtype's values around `value`.
Number spacing(DType dtype, Number value);

// The spacing at 1 of the type in which ops on this dtype compute.
double working_epsilon(DType dtype);

Number decode(DType dtype, const std::byte* bytes);

// Floats round once, to nearest even. Integers truncate and saturate, and NaN gives 0.
void encode(DType dtype, Number value, std::byte* bytes);

}  // namespace tercet::test
