// What dtypes hold, and which one a mixture of them gives.
#pragma once

#include <concepts>
#include <cstdint>
#include <vector>

#include "tercet/array.hpp"
#include "tercet/c/promotion.h"
#include "tercet/scalar.hpp"

namespace tercet {

enum class DTypeKind : std::int32_t {
  bool_ = TERCET_KIND_BOOL,
  signed_integer = TERCET_KIND_SIGNED_INTEGER,
  unsigned_integer = TERCET_KIND_UNSIGNED_INTEGER,
  real_floating = TERCET_KIND_REAL_FLOATING,
  complex_floating = TERCET_KIND_COMPLEX_FLOATING,
  integral = TERCET_KIND_INTEGRAL,
  numeric = TERCET_KIND_NUMERIC,
};

/// For a complex dtype, this describes its parts.
struct FloatInfo {
  int bits;
  double eps, max, min, smallest_normal;
  DType dtype;
};

struct IntegerInfo {
  int bits;
  std::uint64_t max;
  std::int64_t min;
  DType dtype;
};

inline FloatInfo finfo(DType dtype) {
  const tercet_float_info info = detail::query(tercet_finfo, static_cast<tercet_dtype>(dtype));
  return {info.bits,
          info.eps,
          info.max,
          info.min,
          info.smallest_normal,
          static_cast<DType>(info.dtype)};
}

inline IntegerInfo iinfo(DType dtype) {
  const tercet_integer_info info = detail::query(tercet_iinfo, static_cast<tercet_dtype>(dtype));
  return {info.bits, info.max, info.min, static_cast<DType>(info.dtype)};
}

inline bool isdtype(DType dtype, DTypeKind kind) {
  return detail::ask(tercet_isdtype, static_cast<tercet_dtype>(dtype),
                     static_cast<tercet_dtype_kind>(kind));
}

/// Takes dtypes, arrays and scalars, but not scalars alone.
template <class... Arguments>
DType result_type(const Arguments&... arguments) {
  std::vector<tercet_dtype> dtypes;
  std::vector<tercet_scalar> scalars;
  const auto add = [&]<class Argument>(const Argument& argument) {
    if constexpr (std::same_as<Argument, DType>) {
      dtypes.push_back(static_cast<tercet_dtype>(argument));
    } else if constexpr (std::same_as<Argument, Array>) {
      dtypes.push_back(static_cast<tercet_dtype>(argument.dtype()));
    } else {
      scalars.push_back(Scalar(argument).raw());
    }
  };
  (add(arguments), ...);
  tercet_dtype result = 0;
  detail::check(tercet_result_type(dtypes.data(), std::ssize(dtypes), scalars.data(),
                                   std::ssize(scalars), &result));
  return static_cast<DType>(result);
}

/// Whether the two promote to the second.
inline bool can_cast(DType from, DType to) {
  return detail::ask(tercet_can_cast, static_cast<tercet_dtype>(from),
                     static_cast<tercet_dtype>(to));
}

}  // namespace tercet
