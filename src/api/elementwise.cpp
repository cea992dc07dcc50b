#include "tercet/c/elementwise.h"

#include "api/operand.hpp"
#include "ops/expression.hpp"

using namespace tercet::impl;

namespace {

tercet_status call(const char* name, Function function, const tercet_array* x,
                   tercet_array** result) {
  return return_array(name, result, [&] { return apply(function, {operand_of("x", x)}); });
}

tercet_status call(const char* name, Function function, const tercet_array* x1,
                   const tercet_array* x2, tercet_array** result) {
  return return_array(
      name, result, [&] { return apply(function, {operand_of("x1", x1), operand_of("x2", x2)}); });
}

tercet_status call(const char* name, Function function, const tercet_array* condition,
                   const tercet_array* x1, const tercet_array* x2, tercet_array** result) {
  return return_array(name, result, [&] {
    return apply(function,
                 {operand_of("condition", condition), operand_of("x1", x1), operand_of("x2", x2)});
  });
}

std::optional<Operand> limit_of(const tercet_array* handle) {
  return handle == nullptr ? std::nullopt : std::optional(operand_of("", handle));
}

}  // namespace

#define TERCET_PARAMETERS_1 const tercet_array* x
#define TERCET_PARAMETERS_2 const tercet_array *x1, const tercet_array *x2
#define TERCET_PARAMETERS_3 const tercet_array *condition, TERCET_PARAMETERS_2
#define TERCET_ARGUMENTS_1 x
#define TERCET_ARGUMENTS_2 x1, x2
#define TERCET_ARGUMENTS_3 condition, x1, x2
#define TERCET_ROW(name, arity, ...)                                              \
  tercet_status tercet_##name(TERCET_PARAMETERS_##arity, tercet_array** result) { \
    return call(#name, Function::name, TERCET_ARGUMENTS_##arity, result);         \
  }
TERCET_FUNCTIONS(TERCET_ROW)
#undef TERCET_ROW

tercet_status tercet_clip(const tercet_array* x, const tercet_array* min, const tercet_array* max,
                          tercet_array** result) {
  return return_array("clip", result,
                      [&] { return clip(array_of("x", x), limit_of(min), limit_of(max)); });
}

tercet_status tercet_eval(const tercet_array* const* arrays, int64_t count) {
  return guard("eval", [&] { evaluate(arrays_of("arrays", arrays, count)); });
}

tercet_status tercet_set_fusion(tercet_flag enabled) {
  return guard("set_fusion", [&] { set_fusing(enabled != 0); });
}

tercet_status tercet_fusion_enabled(tercet_flag* enabled) {
  return guard("fusion_enabled", [&] { required("the output pointer", enabled) = is_fusing(); });
}
