#include "tercet/c/view.h"

#include "api/boundary.hpp"
#include "ops/copy.hpp"

using namespace tercet::impl;

tercet_status tercet_reshape(const tercet_array* x, const int64_t* shape, int32_t ndim,
                             tercet_array** result) {
  return return_array("reshape", result,
                      [&] { return reshape(array_of("x", x), dims_of("shape", shape, ndim)); });
}

tercet_status tercet_permute_dims(const tercet_array* x, const int64_t* axes, int32_t ndim,
                                  tercet_array** result) {
  return return_array("permute_dims", result, [&] {
    const Array& array = array_of("x", x);
    return array.with_layout(array.layout().permuted(dims_of("axes", axes, ndim)));
  });
}

tercet_status tercet_broadcast_to(const tercet_array* x, const int64_t* shape, int32_t ndim,
                                  tercet_array** result) {
  return return_array("broadcast_to", result, [&] {
    const Array& array = array_of("x", x);
    return array.with_layout(array.layout().broadcast(dims_of("shape", shape, ndim)));
  });
}

tercet_status tercet_slice(const tercet_array* x, int64_t axis, int64_t start, int64_t stop,
                           int64_t step, tercet_array** result) {
  return return_array("slice", result, [&] {
    const Array& array = array_of("x", x);
    return array.with_layout(
        array.layout().sliced(axis, optional_integer(start), optional_integer(stop), step));
  });
}
