// Elements as kernels compute with them, compare them and move them.
#pragma once

#include <cuda_fp16.h>

#include <cstdint>
#include <type_traits>

#include "backend/launch.hpp"
#include "backend/portable/half.h"

namespace tercet::impl::cuda {

// The 16-bit floats become float; every other type stays as it is.
template <class T>
__device__ T widen(T value) {
  return value;
}
__device__ inline float widen(Float16 value) { return __half2float(__ushort_as_half(value.bits)); }
__device__ inline float widen(BFloat16 value) { return bfloat16_to_float(value.bits); }

template <class T>
__device__ T narrow(RealFor<T> value) {
  if constexpr (std::is_same_v<T, Float16>) {
    return {__half_as_ushort(__float2half_rn(value))};
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return {float_to_bfloat16(value)};
  } else if constexpr (std::is_same_v<T, std::uint8_t>) {
    return round_to_byte(value);
  } else {
    return value;
  }
}

// Whether a later element takes the maximum from an earlier one. NaN is the greatest value.
template <class T>
__device__ bool beats(T later, T earlier) {
  const auto challenger = widen(later), holder = widen(earlier);
  if constexpr (std::is_integral_v<T>) {
    return challenger > holder;
  } else {
    return !(challenger <= holder) & (holder == holder);
  }
}

// Neighbours that one instruction moves.
template <class T, int count>
struct alignas(sizeof(T) * count) Pack {
  T lanes[count];
};

// Whether every row of the view starts on a boundary of `count` elements.
inline bool has_packed_rows(const View& view, int count) {
  return view.shape[-1] % count == 0 &&
         reinterpret_cast<std::uintptr_t>(view.data<void>()) % (count * size_of(view.dtype)) == 0;
}

}  // namespace tercet::impl::cuda
