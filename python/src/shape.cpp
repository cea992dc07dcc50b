// Views, and arrays that are put together from the elements of others.
#include "families.hpp"
#include "tercet/c/arrange.h"
#include "tercet/c/view.h"

namespace tercet::python {
namespace {

template <auto function>
nb::object with_integers(Call& call, const char* name) {
  const auto* x = call.array("x");
  const auto [values, count] = call.integers(name);
  return run(function, x, values, count);
}

nb::object reshape(Call& call) { return with_integers<tercet_reshape>(call, "shape"); }
nb::object broadcast_to(Call& call) { return with_integers<tercet_broadcast_to>(call, "shape"); }
nb::object permute_dims(Call& call) { return with_integers<tercet_permute_dims>(call, "axes"); }
nb::object tile(Call& call) { return with_integers<tercet_tile>(call, "repetitions"); }

template <auto function>
nb::object along_axes(Call& call) {
  const auto* x = call.array("x");
  return run(function, x, call.axes("axis"));
}

nb::object moveaxis(Call& call) {
  const auto* x = call.array("x");
  const tercet_axes source = call.axes("source");
  return run(tercet_moveaxis, x, source, call.axes("destination"));
}

nb::object broadcast_arrays(Call& call) {
  const auto [arrays, count] = call.arrays("the arguments");
  return run_for_tuple(count, tercet_broadcast_arrays, arrays, count);
}

nb::object unstack(Call& call) {
  const auto* x = call.array("x");
  const std::int64_t axis = call.integer("axis");
  const tercet_array_info info = info_of(x);
  const bool exists = -info.ndim <= axis && axis < info.ndim;  // If not, the library says so.
  const std::int64_t count = exists ? info.shape[(axis + info.ndim) % info.ndim] : 0;
  return run_for_tuple(count, tercet_unstack, x, axis, count);
}

nb::object concat(Call& call) {
  const auto [arrays, count] = call.arrays("arrays");
  return run(tercet_concat, arrays, count, call.optional_integer("axis"));
}

nb::object stack(Call& call) {
  const auto [arrays, count] = call.arrays("arrays");
  return run(tercet_stack, arrays, count, call.integer("axis"));
}

nb::object repeat(Call& call) {
  const auto* x = call.array("x");
  const auto* repeats = call.operand("repeats");
  return run(tercet_repeat, x, repeats, call.optional_integer("axis"));
}

nb::object roll(Call& call) {
  const auto* x = call.array("x");
  const auto [shifts, count] = call.integers("shift");
  return run(tercet_roll, x, shifts, count, call.axes("axis"));
}

nb::object pad(Call& call) {
  const auto* x = call.array("x");
  const auto before = call.integers("pad_width");
  const auto after = call.integers("pad_width");
  if (before.count != after.count) call.fail(ErrorKind::value, "each axis needs two widths");
  auto options = defaults(tercet_pad_options_init);
  options.mode = call.choice("mode", {"constant", "edge", "reflect", "symmetric", "wrap"});
  options.constant_values = call.scalar("constant_values");
  return run(tercet_pad, x, before.data, after.data, before.count, &options);
}

nb::object diff(Call& call) {
  const auto* x = call.array("x");
  auto options = defaults(tercet_diff_options_init);
  options.axis = call.integer("axis");
  options.n = call.integer("n");
  options.prepend = call.optional_array("prepend");
  options.append = call.optional_array("append");
  return run(tercet_diff, x, &options);
}

}  // namespace

void define_shape(nb::module_& module) {
  define(module, {
                     {"reshape", reshape},
                     {"broadcast_to", broadcast_to},
                     {"permute_dims", permute_dims},
                     {"matrix_transpose", of_array<tercet_matrix_transpose>},
                     {"expand_dims", along_axes<tercet_expand_dims>},
                     {"squeeze", along_axes<tercet_squeeze>},
                     {"flip", along_axes<tercet_flip>},
                     {"moveaxis", moveaxis},
                     {"broadcast_arrays", broadcast_arrays},
                     {"unstack", unstack},
                     {"concat", concat},
                     {"stack", stack},
                     {"tile", tile},
                     {"repeat", repeat},
                     {"roll", roll},
                     {"pad", pad},
                     {"diff", diff},
                 });
}

}  // namespace tercet::python
