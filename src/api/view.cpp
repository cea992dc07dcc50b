#include "tercet/c/view.h"

#include "api/boundary.hpp"
#include "ops/copy.hpp"
#include "ops/shape.hpp"

using namespace tercet::impl;

namespace {

Dims required_axes(const char* name, tercet_axes axes) {
  const std::optional<Dims> given = optional_axes(name, axes);
  if (!given) fail(Fault::value, "{} must be given", name);
  return *given;
}

}  // namespace

tercet_status tercet_reshape(const tercet_array* x, const int64_t* shape, int32_t ndim,
                             tercet_array** result) {
  return return_view("reshape", result,
                     [&] { return reshape(array_of("x", x), dims_of("shape", shape, ndim)); });
}

tercet_status tercet_permute_dims(const tercet_array* x, const int64_t* axes, int32_t ndim,
                                  tercet_array** result) {
  return return_view("permute_dims", result,
                     [&] { return permute_dims(array_of("x", x), dims_of("axes", axes, ndim)); });
}

tercet_status tercet_broadcast_to(const tercet_array* x, const int64_t* shape, int32_t ndim,
                                  tercet_array** result) {
  return return_view("broadcast_to", result,
                     [&] { return broadcast_to(array_of("x", x), dims_of("shape", shape, ndim)); });
}

tercet_status tercet_slice(const tercet_array* x, int64_t axis, int64_t start, int64_t stop,
                           int64_t step, tercet_array** result) {
  return return_view("slice", result, [&] {
    return slice(array_of("x", x), axis, optional_integer(start), optional_integer(stop), step);
  });
}

tercet_status tercet_moveaxis(const tercet_array* x, tercet_axes source, tercet_axes destination,
                              tercet_array** result) {
  return return_view("moveaxis", result, [&] {
    return moveaxis(array_of("x", x), required_axes("source", source),
                    required_axes("destination", destination));
  });
}

tercet_status tercet_matrix_transpose(const tercet_array* x, tercet_array** result) {
  return return_view("matrix_transpose", result,
                     [&] { return matrix_transpose(array_of("x", x)); });
}

tercet_status tercet_expand_dims(const tercet_array* x, tercet_axes axis, tercet_array** result) {
  return return_view("expand_dims", result,
                     [&] { return expand_dims(array_of("x", x), required_axes("axis", axis)); });
}

tercet_status tercet_squeeze(const tercet_array* x, tercet_axes axis, tercet_array** result) {
  return return_view("squeeze", result,
                     [&] { return squeeze(array_of("x", x), optional_axes("axis", axis)); });
}

tercet_status tercet_flip(const tercet_array* x, tercet_axes axis, tercet_array** result) {
  return return_view("flip", result,
                     [&] { return flip(array_of("x", x), optional_axes("axis", axis)); });
}

tercet_status tercet_broadcast_arrays(const tercet_array* const* arrays, int64_t count,
                                      tercet_array** results) {
  return guard("broadcast_arrays",
               [&] { hand_over(broadcast_arrays(arrays_of("arrays", arrays, count)), results); });
}

tercet_status tercet_unstack(const tercet_array* x, int64_t axis, int64_t count,
                             tercet_array** results) {
  return guard("unstack", [&] {
    const Array& array = array_of("x", x);
    const int64_t extent = array.shape()[checked_axis(axis, array.rank())];
    if (count != extent)
      fail(Fault::value, "count is {}, but the axis has extent {}", count, extent);
    hand_over(unstack(array, axis), results);
  });
}
