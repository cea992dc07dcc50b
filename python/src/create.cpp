// New arrays whose values follow from a rule.
#include "tercet/c/create.h"

#include "families.hpp"

namespace tercet::python {
namespace {

template <auto function>
nb::object of_shape(Call& call) {
  const auto [shape, ndim] = call.integers("shape");
  const tercet_dtype dtype = call.dtype();
  return run(function, shape, ndim, dtype, call.device());
}

template <auto function>
nb::object like(Call& call) {
  const auto* x = call.array("x");
  const tercet_dtype dtype = call.dtype();
  return run(function, x, dtype, call.device());
}

nb::object full(Call& call) {
  const auto [shape, ndim] = call.integers("shape");
  const tercet_scalar value = call.scalar("fill_value");
  const tercet_dtype dtype = call.dtype();
  return run(tercet_full, shape, ndim, value, dtype, call.device());
}

nb::object full_like(Call& call) {
  const auto* x = call.array("x");
  const tercet_scalar value = call.scalar("fill_value");
  const tercet_dtype dtype = call.dtype();
  return run(tercet_full_like, x, value, dtype, call.device());
}

nb::object arange(Call& call) {
  const tercet_scalar start = call.scalar("start");
  const tercet_scalar stop = call.scalar("stop");
  const tercet_scalar step = call.scalar("step");
  const tercet_dtype dtype = call.dtype();
  return run(tercet_arange, start, stop, step, dtype, call.device());
}

nb::object linspace(Call& call) {
  const tercet_scalar start = call.scalar("start");
  const tercet_scalar stop = call.scalar("stop");
  const std::int64_t num = call.integer("num");
  const tercet_flag endpoint = call.flag("endpoint");
  const tercet_dtype dtype = call.dtype();
  return run(tercet_linspace, start, stop, num, endpoint, dtype, call.device());
}

nb::object eye(Call& call) {
  const std::int64_t rows = call.integer("n_rows");
  const std::int64_t columns = call.integer("n_cols");
  const std::int64_t k = call.integer("k");
  const tercet_dtype dtype = call.dtype();
  return run(tercet_eye, rows, columns, k, dtype, call.device());
}

template <auto function>
nb::object triangle(Call& call) {
  const auto* x = call.array("x");
  return run(function, x, call.integer("k"));
}

nb::object meshgrid(Call& call) {
  const auto [vectors, count] = call.arrays("the arguments");
  const tercet_indexing indexing = call.choice("indexing", {"xy", "ij"});
  return run_for_tuple(count, tercet_meshgrid, vectors, count, indexing);
}

}  // namespace

void define_create(nb::module_& module) {
  define(module, {
                     {"empty", of_shape<tercet_empty>},
                     {"zeros", of_shape<tercet_zeros>},
                     {"ones", of_shape<tercet_ones>},
                     {"full", full},
                     {"empty_like", like<tercet_empty_like>},
                     {"zeros_like", like<tercet_zeros_like>},
                     {"ones_like", like<tercet_ones_like>},
                     {"full_like", full_like},
                     {"arange", arange},
                     {"linspace", linspace},
                     {"eye", eye},
                     {"tril", triangle<tercet_tril>},
                     {"triu", triangle<tercet_triu>},
                     {"meshgrid", meshgrid},
                 });
}

}  // namespace tercet::python
