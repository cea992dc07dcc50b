#include "tercet/c/promotion.h"

#include <cmath>

#include "api/boundary.hpp"
#include "ops/promotion.hpp"

using namespace tercet::impl;

static_assert(TERCET_KIND_BOOL == int{kBoolean} && TERCET_KIND_SIGNED_INTEGER == int{kSigned} &&
              TERCET_KIND_UNSIGNED_INTEGER == int{kUnsigned} &&
              TERCET_KIND_REAL_FLOATING == int{kReal} &&
              TERCET_KIND_COMPLEX_FLOATING == int{kComplex});

namespace {

int exponent_bits(DType dtype) {
  if (dtype == DType::float16) return 5;
  return dtype == DType::float64 ? 11 : 8;
}

}  // namespace

tercet_status tercet_finfo(tercet_dtype dtype, tercet_float_info* info) {
  return guard("finfo", [&] {
    check_kinds("the argument", dtype_of(dtype), kFloating);
    const DType part = part_of(dtype_of(dtype));
    const int bits = 8 * size_of(part), highest_exponent = (1 << (exponent_bits(part) - 1)) - 1;
    const double eps = std::ldexp(1, 1 + exponent_bits(part) - bits);
    const double max = std::ldexp(2 - eps, highest_exponent);
    write_info(info, {.struct_size = 0,
                      .eps = eps,
                      .max = max,
                      .min = -max,
                      .smallest_normal = std::ldexp(1, 1 - highest_exponent),
                      .bits = bits,
                      .dtype = static_cast<tercet_dtype>(part)});
  });
}

tercet_status tercet_iinfo(tercet_dtype dtype, tercet_integer_info* info) {
  return guard("iinfo", [&] {
    check_kinds("the argument", dtype_of(dtype), kInteger);
    const int bits = 8 * size_of(dtype_of(dtype));
    const bool is_signed = is(dtype_of(dtype), kSigned);
    const std::uint64_t max = ~std::uint64_t{0} >> (64 - bits + (is_signed ? 1 : 0));
    write_info(info, {.struct_size = 0,
                      .max = max,
                      .min = is_signed ? static_cast<std::int64_t>(~max) : 0,
                      .bits = bits,
                      .dtype = dtype});
  });
}

tercet_status tercet_isdtype(tercet_dtype dtype, tercet_dtype_kind kind, tercet_flag* result) {
  return guard("isdtype", [&] {
    if ((kind & ~int{kAnyKind}) != 0) fail(Fault::value, "{} is not a kind of dtype", kind);
    required("the output pointer", result) = is(dtype_of(dtype), static_cast<Kinds>(kind));
  });
}

tercet_status tercet_result_type(const tercet_dtype* dtypes, int64_t dtype_count,
                                 const tercet_scalar* scalars, int64_t scalar_count,
                                 tercet_dtype* result) {
  return guard("result_type", [&] {
    if (dtype_count < 1) fail(Fault::value, "there must be at least one dtype or array");
    if (scalar_count < 0) fail(Fault::value, "the number of scalars is {}", scalar_count);
    DType promoted = DType::bool_;
    for (const tercet_dtype dtype : std::span(&required("dtypes", dtypes), dtype_count)) {
      promoted = promote(promoted, dtype_of(dtype));
    }
    for (int64_t at = 0; at < scalar_count; ++at) {
      promoted = promote_with_scalar(
          promoted, scalar_of("a scalar", (&required("scalars", scalars))[at]).dtype());
    }
    required("the output pointer", result) = static_cast<tercet_dtype>(promoted);
  });
}

tercet_status tercet_can_cast(tercet_dtype from, tercet_dtype to, tercet_flag* result) {
  return guard("can_cast", [&] {
    required("the output pointer", result) = promote(dtype_of(from), dtype_of(to)) == dtype_of(to);
  });
}
