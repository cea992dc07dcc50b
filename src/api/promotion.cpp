#include "tercet/c/promotion.h"

#include "api/boundary.hpp"
#include "ops/float_format.hpp"
#include "ops/promotion.hpp"

using namespace tercet::impl;

static_assert(TERCET_KIND_BOOL == int{kBoolean} && TERCET_KIND_SIGNED_INTEGER == int{kSigned} &&
              TERCET_KIND_UNSIGNED_INTEGER == int{kUnsigned} &&
              TERCET_KIND_REAL_FLOATING == int{kReal} &&
              TERCET_KIND_COMPLEX_FLOATING == int{kComplex});

tercet_status tercet_finfo(tercet_dtype dtype, tercet_float_info* info) {
  return guard("finfo", [&] {
    check_kinds("the argument", dtype_of(dtype), kFloating);
    const DType part = part_of(dtype_of(dtype));
    const FloatFormat format = float_format(part);
    write_info(info, {.struct_size = 0,
                      .eps = format.epsilon(),
                      .max = format.greatest(),
                      .min = -format.greatest(),
                      .smallest_normal = format.smallest_normal(),
                      .bits = static_cast<int32_t>(8 * size_of(part)),
                      .dtype = static_cast<tercet_dtype>(part)});
  });
}

tercet_status tercet_iinfo(tercet_dtype dtype, tercet_integer_info* info) {
  return guard("iinfo", [&] {
    const DType integer = dtype_of(dtype);
    check_kinds("the argument", integer, kInteger);
    write_info(info, {.struct_size = 0,
                      .max = static_cast<uint64_t>(highest_of(integer)),
                      .min = static_cast<int64_t>(lowest_of(integer)),
                      .bits = static_cast<int32_t>(8 * size_of(integer)),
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
    if (dtype_count < 0) fail(Fault::value, "the number of dtypes is {}", dtype_count);
    if (dtype_count == 0) fail(Fault::value, "there must be at least one dtype or array");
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
