#include "tercet/c/reduce.h"

#include "api/boundary.hpp"
#include "ops/reduce.hpp"

using namespace tercet::impl;

namespace {

constexpr tercet_axes kAllAxes{nullptr, TERCET_NONE};

constexpr tercet_reduce_options kReduceDefaults{
    .struct_size = sizeof kReduceDefaults, .axis = kAllAxes, .keepdims = 0, .reserved = 0};

constexpr tercet_sum_options kSumDefaults{.struct_size = sizeof kSumDefaults,
                                          .axis = kAllAxes,
                                          .dtype = TERCET_AUTO_DTYPE,
                                          .keepdims = 0};

constexpr tercet_var_options kVarDefaults{.struct_size = sizeof kVarDefaults,
                                          .axis = kAllAxes,
                                          .correction = 0,
                                          .keepdims = 0,
                                          .reserved = 0};

constexpr tercet_argmax_options kArgmaxDefaults{
    .struct_size = sizeof kArgmaxDefaults, .axis = TERCET_NONE, .keepdims = 0, .reserved = 0};

template <class Options>
ReducedAxes axes_of(const Options& options) {
  return {optional_axes("axis", options.axis), options.keepdims != 0};
}

Array call(decltype(mean) op, const tercet_array* x, const tercet_reduce_options* options) {
  return op(array_of("x", x), axes_of(options_of(options, kReduceDefaults)));
}

Array call(decltype(sum) op, const tercet_array* x, const tercet_sum_options* options) {
  const tercet_sum_options chosen = options_of(options, kSumDefaults);
  return op(array_of("x", x), axes_of(chosen), optional_dtype(chosen.dtype));
}

Array call(decltype(variance) op, const tercet_array* x, const tercet_var_options* options) {
  const tercet_var_options chosen = options_of(options, kVarDefaults);
  return op(array_of("x", x), axes_of(chosen), chosen.correction);
}

Array call(decltype(argmax) op, const tercet_array* x, const tercet_argmax_options* options) {
  const tercet_argmax_options chosen = options_of(options, kArgmaxDefaults);
  return op(array_of("x", x), optional_integer(chosen.axis), chosen.keepdims != 0);
}

}  // namespace

tercet_status tercet_reduce_options_init(tercet_reduce_options* options, size_t size) {
  return init_options("reduce_options_init", options, size, kReduceDefaults);
}

tercet_status tercet_sum_options_init(tercet_sum_options* options, size_t size) {
  return init_options("sum_options_init", options, size, kSumDefaults);
}

tercet_status tercet_var_options_init(tercet_var_options* options, size_t size) {
  return init_options("var_options_init", options, size, kVarDefaults);
}

tercet_status tercet_argmax_options_init(tercet_argmax_options* options, size_t size) {
  return init_options("argmax_options_init", options, size, kArgmaxDefaults);
}

tercet_status tercet_sum(const tercet_array* x, const tercet_sum_options* options,
                         tercet_array** result) {
  return return_array("sum", result, [&] { return call(sum, x, options); });
}

tercet_status tercet_prod(const tercet_array* x, const tercet_sum_options* options,
                          tercet_array** result) {
  return return_array("prod", result, [&] { return call(prod, x, options); });
}

tercet_status tercet_mean(const tercet_array* x, const tercet_reduce_options* options,
                          tercet_array** result) {
  return return_array("mean", result, [&] { return call(mean, x, options); });
}

tercet_status tercet_var(const tercet_array* x, const tercet_var_options* options,
                         tercet_array** result) {
  return return_array("var", result, [&] { return call(variance, x, options); });
}

tercet_status tercet_std(const tercet_array* x, const tercet_var_options* options,
                         tercet_array** result) {
  return return_array("std", result, [&] { return call(standard_deviation, x, options); });
}

tercet_status tercet_min(const tercet_array* x, const tercet_reduce_options* options,
                         tercet_array** result) {
  return return_array("min", result, [&] { return call(min, x, options); });
}

tercet_status tercet_max(const tercet_array* x, const tercet_reduce_options* options,
                         tercet_array** result) {
  return return_array("max", result, [&] { return call(max, x, options); });
}

tercet_status tercet_argmin(const tercet_array* x, const tercet_argmax_options* options,
                            tercet_array** result) {
  return return_array("argmin", result, [&] { return call(argmin, x, options); });
}

tercet_status tercet_argmax(const tercet_array* x, const tercet_argmax_options* options,
                            tercet_array** result) {
  return return_array("argmax", result, [&] { return call(argmax, x, options); });
}

tercet_status tercet_any(const tercet_array* x, const tercet_reduce_options* options,
                         tercet_array** result) {
  return return_array("any", result, [&] { return call(any, x, options); });
}

tercet_status tercet_all(const tercet_array* x, const tercet_reduce_options* options,
                         tercet_array** result) {
  return return_array("all", result, [&] { return call(all, x, options); });
}

tercet_status tercet_count_nonzero(const tercet_array* x, const tercet_reduce_options* options,
                                   tercet_array** result) {
  return return_array("count_nonzero", result, [&] { return call(count_nonzero, x, options); });
}
