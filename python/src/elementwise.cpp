// Elementwise functions, and the in-place operators.
#include "tercet/c/elementwise.h"

#include <algorithm>

#include "families.hpp"
#include "tercet/c/interop.h"
#include "tercet/c/matmul.h"
#include "tercet/c/promotion.h"

namespace tercet::python {
namespace {

using Binary = tercet_status (*)(const tercet_array*, const tercet_array*, tercet_array**);

template <Binary function>
nb::object binary(Call& call) {
  const auto* x1 = call.operand("x1");
  return run(function, x1, call.operand("x2"));
}

std::string name_of(tercet_dtype dtype) {
  const char* name = nullptr;
  check(tercet_dtype_name(dtype, &name));
  return name;
}

tercet_dtype_kind kind_of(tercet_dtype dtype) {
  for (tercet_dtype_kind kind = TERCET_KIND_BOOL;; kind <<= 1) {
    if (detail::ask(tercet_isdtype, dtype, kind)) return kind;
  }
}

// As in NumPy, a result may be narrowed to the array's dtype, but only within its kind.
void check_fits(const Call& call, const tercet_array_info& result, const tercet_array_info& x) {
  if (kind_of(result.dtype) != kind_of(x.dtype)) {
    call.fail(ErrorKind::type, "the result is " + name_of(result.dtype) +
                                   ", which cannot be stored in " + name_of(x.dtype));
  }
  if (!std::ranges::equal(std::span(result.shape, result.ndim), std::span(x.shape, x.ndim))) {
    call.fail(ErrorKind::value, "the result does not have the shape of the array that it replaces");
  }
}

// The read and the write happen under one lock, so threads lose none of each other's updates.
nb::object update(Call& call, Binary function) {
  ArrayObject& x = call.destination("x1");
  const auto* other = call.operand("x2");
  x.write([&](Handle& handle) {
    Handle result;
    check(function(handle.get(), other, result.address()));
    const tercet_array_info info = info_of(handle.get());
    check_fits(call, info_of(result.get()), info);
    if (detail::ask(tercet_is_external, handle.get())) {
      return check(tercet_copy_into(handle.address(), result.get()));
    }

    // Nobody else can see the memory, so the result stays pending and fuses with what follows.
    Handle narrowed;
    check(tercet_astype(result.get(), info.dtype, narrowed.address()));
    handle = std::move(narrowed);
  });
  return nb::none();
}

template <Binary function>
nb::object in_place(Call& call) {
  return update(call, function);
}

nb::object where(Call& call) {
  const auto* condition = call.array("condition");
  const auto* x1 = call.operand("x1");
  return run(tercet_where, condition, x1, call.operand("x2"));
}

nb::object clip(Call& call) {
  const auto* x = call.array("x");
  const auto* min = call.skip_none() ? nullptr : call.operand("min");
  const auto* max = call.skip_none() ? nullptr : call.operand("max");
  return run(tercet_clip, x, min, max);
}

nb::object eval(Call& call) {
  const auto [arrays, count] = call.arrays("the arguments");
  return run(tercet_eval, arrays, count);
}

nb::object set_fusion(Call& call) { return run(tercet_set_fusion, call.flag("enabled")); }

nb::object fusion_enabled(Call& /*call*/) { return nb::bool_(detail::ask(tercet_fusion_enabled)); }

}  // namespace

void define_elementwise(nb::module_& module) {
  define(module, {
                     {"negative", of_array<tercet_negative>},
                     {"positive", of_array<tercet_positive>},
                     {"reciprocal", of_array<tercet_reciprocal>},
                     {"square", of_array<tercet_square>},
                     {"abs", of_array<tercet_abs>},
                     {"sign", of_array<tercet_sign>},
                     {"ceil", of_array<tercet_ceil>},
                     {"floor", of_array<tercet_floor>},
                     {"trunc", of_array<tercet_trunc>},
                     {"round", of_array<tercet_round>},
                     {"sqrt", of_array<tercet_sqrt>},
                     {"exp", of_array<tercet_exp>},
                     {"expm1", of_array<tercet_expm1>},
                     {"log", of_array<tercet_log>},
                     {"log1p", of_array<tercet_log1p>},
                     {"log2", of_array<tercet_log2>},
                     {"log10", of_array<tercet_log10>},
                     {"sin", of_array<tercet_sin>},
                     {"cos", of_array<tercet_cos>},
                     {"tan", of_array<tercet_tan>},
                     {"asin", of_array<tercet_asin>},
                     {"acos", of_array<tercet_acos>},
                     {"atan", of_array<tercet_atan>},
                     {"sinh", of_array<tercet_sinh>},
                     {"cosh", of_array<tercet_cosh>},
                     {"tanh", of_array<tercet_tanh>},
                     {"asinh", of_array<tercet_asinh>},
                     {"acosh", of_array<tercet_acosh>},
                     {"atanh", of_array<tercet_atanh>},
                     {"real", of_array<tercet_real>},
                     {"imag", of_array<tercet_imag>},
                     {"conj", of_array<tercet_conj>},
                     {"isfinite", of_array<tercet_isfinite>},
                     {"isinf", of_array<tercet_isinf>},
                     {"isnan", of_array<tercet_isnan>},
                     {"signbit", of_array<tercet_signbit>},
                     {"logical_not", of_array<tercet_logical_not>},
                     {"bitwise_invert", of_array<tercet_bitwise_invert>},
                     {"add", binary<tercet_add>},
                     {"subtract", binary<tercet_subtract>},
                     {"multiply", binary<tercet_multiply>},
                     {"divide", binary<tercet_divide>},
                     {"floor_divide", binary<tercet_floor_divide>},
                     {"remainder", binary<tercet_remainder>},
                     {"pow", binary<tercet_pow>},
                     {"bitwise_and", binary<tercet_bitwise_and>},
                     {"bitwise_or", binary<tercet_bitwise_or>},
                     {"bitwise_xor", binary<tercet_bitwise_xor>},
                     {"bitwise_left_shift", binary<tercet_bitwise_left_shift>},
                     {"bitwise_right_shift", binary<tercet_bitwise_right_shift>},
                     {"maximum", binary<tercet_maximum>},
                     {"minimum", binary<tercet_minimum>},
                     {"hypot", binary<tercet_hypot>},
                     {"logaddexp", binary<tercet_logaddexp>},
                     {"atan2", binary<tercet_atan2>},
                     {"copysign", binary<tercet_copysign>},
                     {"nextafter", binary<tercet_nextafter>},
                     {"equal", binary<tercet_equal>},
                     {"not_equal", binary<tercet_not_equal>},
                     {"less", binary<tercet_less>},
                     {"less_equal", binary<tercet_less_equal>},
                     {"greater", binary<tercet_greater>},
                     {"greater_equal", binary<tercet_greater_equal>},
                     {"logical_and", binary<tercet_logical_and>},
                     {"logical_or", binary<tercet_logical_or>},
                     {"logical_xor", binary<tercet_logical_xor>},
                     {"add_in_place", in_place<tercet_add>},
                     {"subtract_in_place", in_place<tercet_subtract>},
                     {"multiply_in_place", in_place<tercet_multiply>},
                     {"divide_in_place", in_place<tercet_divide>},
                     {"floor_divide_in_place", in_place<tercet_floor_divide>},
                     {"remainder_in_place", in_place<tercet_remainder>},
                     {"pow_in_place", in_place<tercet_pow>},
                     {"bitwise_and_in_place", in_place<tercet_bitwise_and>},
                     {"bitwise_or_in_place", in_place<tercet_bitwise_or>},
                     {"bitwise_xor_in_place", in_place<tercet_bitwise_xor>},
                     {"bitwise_left_shift_in_place", in_place<tercet_bitwise_left_shift>},
                     {"bitwise_right_shift_in_place", in_place<tercet_bitwise_right_shift>},
                     {"matmul_in_place", in_place<tercet_matmul>},
                     {"where", where},
                     {"clip", clip},
                     {"eval", eval},
                     {"set_fusion", set_fusion},
                     {"fusion_enabled", fusion_enabled},
                 });
}

}  // namespace tercet::python
