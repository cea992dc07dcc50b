// What dtypes hold, and which one a mixture of them gives.
#include "tercet/c/promotion.h"
#include "families.hpp"

namespace tercet::python {
namespace {

nb::object finfo(Call& call) {
  const auto info = detail::query(tercet_finfo, call.dtype("type"));
  return nb::make_tuple(info.bits, info.eps, info.max, info.min, info.smallest_normal, info.dtype);
}

nb::object iinfo(Call& call) {
  const auto info = detail::query(tercet_iinfo, call.dtype("type"));
  return nb::make_tuple(info.bits, info.max, info.min, info.dtype);
}

nb::object can_cast(Call& call) {
  const tercet_dtype from = call.dtype("from_");
  return nb::bool_(detail::ask(tercet_can_cast, from, call.dtype("to")));
}

// Takes the number of dtypes and of scalars, and then each of them.
nb::object result_type(Call& call) {
  std::int64_t dtype_count = call.integer("the number of dtypes");
  std::int64_t scalar_count = call.integer("the number of scalars");
  std::vector<tercet_dtype> dtypes;
  std::vector<tercet_scalar> scalars;
  while (dtype_count-- > 0) dtypes.push_back(call.dtype());
  while (scalar_count-- > 0) scalars.push_back(call.scalar("what is not an array or a dtype"));
  tercet_dtype result = TERCET_AUTO_DTYPE;
  check(tercet_result_type(dtypes.data(), std::ssize(dtypes), scalars.data(), std::ssize(scalars),
                           &result));
  return nb::int_(result);
}

}  // namespace

void define_promotion(nb::module_& module) {
  define(module, {
                     {"finfo", finfo},
                     {"iinfo", iinfo},
                     {"can_cast", can_cast},
                     {"result_type", result_type},
                 });
}

}  // namespace tercet::python
