// Complex functions, in terms of real ones. Branch cuts, signed zeros, infinities and NaN follow
// Annex G of C99, as the array API standard does; products and quotients follow NumPy.
#pragma once

#include "formula/real.hpp"

namespace tercet::impl::formula {

// x + iy.
struct Pair {
  Value x, y;

  Pair like(double number) const { return {x.like(number), x.like(0)}; }
};

// Between a Value of a complex dtype and its parts.
Pair split(Value z);
Value joined(const Pair& z);
inline Value joined(Value a) { return a; }

inline Value real(const Pair& z) { return z.x; }
inline Value imag(const Pair& z) { return z.y; }
inline Value abs(const Pair& z) { return hypot(z.x, z.y); }
inline Pair conj(const Pair& z) { return {z.x, -z.y}; }
inline Pair round(const Pair& z) { return {rint(z.x), rint(z.y)}; }

inline Value isnan(const Pair& z) { return isnan(z.x) | isnan(z.y); }
inline Value isinf(const Pair& z) { return isinf(z.x) | isinf(z.y); }
inline Value isfinite(const Pair& z) { return isfinite(z.x) & isfinite(z.y); }
inline Value operator==(const Pair& z, const Pair& w) { return (z.x == w.x) & (z.y == w.y); }
inline Value operator!=(const Pair& z, const Pair& w) { return (z.x != w.x) | (z.y != w.y); }

inline Pair operator-(const Pair& z) { return {-z.x, -z.y}; }
inline Pair operator+(const Pair& z, const Pair& w) { return {z.x + w.x, z.y + w.y}; }
inline Pair operator-(const Pair& z, const Pair& w) { return {z.x - w.x, z.y - w.y}; }
Pair operator*(const Pair& z, const Pair& w);
Pair operator/(const Pair& z, const Pair& w);

Pair choose(Value condition, const Pair& if_true, const Pair& if_false);
Pair sign(const Pair& z);
Pair sqrt(const Pair& z);
Pair power(const Pair& z, const Pair& w);

Pair exp(const Pair& z);
Pair expm1(const Pair& z);
Pair log(const Pair& z);
Pair log1p(const Pair& z);
Pair log2(const Pair& z);
Pair log10(const Pair& z);

Pair sin(const Pair& z);
Pair cos(const Pair& z);
Pair tan(const Pair& z);
Pair sinh(const Pair& z);
Pair cosh(const Pair& z);
Pair tanh(const Pair& z);

Pair asin(const Pair& z);
Pair acos(const Pair& z);
Pair atan(const Pair& z);
Pair asinh(const Pair& z);
Pair acosh(const Pair& z);
Pair atanh(const Pair& z);

}  // namespace tercet::impl::formula
