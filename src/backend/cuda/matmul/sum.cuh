// The arithmetic of products. Integers are unsigned here, so that they wrap.
#pragma once

#include <cstdint>
#include <type_traits>

#include "backend/cuda/element.cuh"

namespace tercet::impl::cuda::products {

// The type of product_sum_dtype.
template <class T>
using SumFor = std::conditional_t<(sizeof(T) >= 4), T,
                                  std::conditional_t<std::is_integral_v<T>, std::uint32_t, float>>;

template <class Sum>
__device__ Sum add(Sum a, Sum b) {
  return a + b;
}
template <class Part>
__device__ Complex<Part> add(Complex<Part> a, Complex<Part> b) {
  return {a.real + b.real, a.imaginary + b.imaginary};
}

template <class Sum>
__device__ Sum conjugate(Sum value) {
  return value;
}
template <class Part>
__device__ Complex<Part> conjugate(Complex<Part> value) {
  return {value.real, -value.imaginary};
}

template <class Sum>
__device__ Sum multiply_add(Sum a, Sum b, Sum sum) {
  if constexpr (std::is_integral_v<Sum>) {
    return a * b + sum;
  } else {
    return fma(a, b, sum);
  }
}
template <class Part>
__device__ Complex<Part> multiply_add(Complex<Part> a, Complex<Part> b, Complex<Part> sum) {
  return {fma(a.imaginary, -b.imaginary, fma(a.real, b.real, sum.real)),
          fma(a.imaginary, b.real, fma(a.real, b.imaginary, sum.imaginary))};
}

template <class T>
__device__ SumFor<T> to_sum(T value) {
  return widen(value);
}

template <class T>
__device__ void put(T* target, SumFor<T> sum, bool adds) {
  if (adds) sum = add(sum, to_sum(*target));
  if constexpr (std::is_same_v<T, Float16> || std::is_same_v<T, BFloat16>) {
    *target = narrow<T>(sum);
  } else {
    *target = static_cast<T>(sum);
  }
}

}  // namespace tercet::impl::cuda::products
