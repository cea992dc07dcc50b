#include "tercet/c/create.h"

#include "api/boundary.hpp"
#include "ops/create.hpp"

using namespace tercet::impl;

namespace {

struct Likeness {
  Likeness(const Array& x, tercet_dtype given_dtype, const tercet_device* given_device)
      : shape(x.shape()),
        dtype(optional_dtype(given_dtype).value_or(x.dtype())),
        device(given_device != nullptr ? device_of(given_device) : x.device()) {}

  Array filled_with(const Scalar& value) const { return full(shape, value, dtype, device); }

  Dims shape;
  DType dtype;
  Device& device;
};

}  // namespace

tercet_status tercet_ones(const int64_t* shape, int32_t ndim, tercet_dtype dtype,
                          const tercet_device* device, tercet_array** result) {
  return return_array("ones", result, [&] {
    return full(dims_of("shape", shape, ndim), 1, float32_unless(dtype), device_of(device));
  });
}

tercet_status tercet_full(const int64_t* shape, int32_t ndim, tercet_scalar fill_value,
                          tercet_dtype dtype, const tercet_device* device, tercet_array** result) {
  return return_array("full", result, [&] {
    return full(dims_of("shape", shape, ndim), scalar_of("fill_value", fill_value),
                optional_dtype(dtype), device_of(device));
  });
}

tercet_status tercet_empty_like(const tercet_array* x, tercet_dtype dtype,
                                const tercet_device* device, tercet_array** result) {
  return return_array("empty_like", result, [&] {
    const Likeness like(array_of("x", x), dtype, device);
    return Array(like.shape, like.dtype, like.device);
  });
}

tercet_status tercet_zeros_like(const tercet_array* x, tercet_dtype dtype,
                                const tercet_device* device, tercet_array** result) {
  return return_array("zeros_like", result,
                      [&] { return Likeness(array_of("x", x), dtype, device).filled_with(0); });
}

tercet_status tercet_ones_like(const tercet_array* x, tercet_dtype dtype,
                               const tercet_device* device, tercet_array** result) {
  return return_array("ones_like", result,
                      [&] { return Likeness(array_of("x", x), dtype, device).filled_with(1); });
}

tercet_status tercet_full_like(const tercet_array* x, tercet_scalar fill_value, tercet_dtype dtype,
                               const tercet_device* device, tercet_array** result) {
  return return_array("full_like", result, [&] {
    return Likeness(array_of("x", x), dtype, device)
        .filled_with(scalar_of("fill_value", fill_value));
  });
}

tercet_status tercet_arange(tercet_scalar start, tercet_scalar stop, tercet_scalar step,
                            tercet_dtype dtype, const tercet_device* device,
                            tercet_array** result) {
  return return_array("arange", result, [&] {
    return arange(scalar_of("start", start), scalar_of("stop", stop), scalar_of("step", step),
                  optional_dtype(dtype), device_of(device));
  });
}

tercet_status tercet_linspace(tercet_scalar start, tercet_scalar stop, int64_t num,
                              tercet_flag endpoint, tercet_dtype dtype, const tercet_device* device,
                              tercet_array** result) {
  return return_array("linspace", result, [&] {
    return linspace(scalar_of("start", start), scalar_of("stop", stop), num, endpoint != 0,
                    optional_dtype(dtype), device_of(device));
  });
}

tercet_status tercet_eye(int64_t n_rows, int64_t n_cols, int64_t k, tercet_dtype dtype,
                         const tercet_device* device, tercet_array** result) {
  return return_array("eye", result, [&] {
    return eye(n_rows, n_cols, k, float32_unless(dtype), device_of(device));
  });
}

tercet_status tercet_tril(const tercet_array* x, int64_t k, tercet_array** result) {
  return return_array("tril", result, [&] { return tril(array_of("x", x), k); });
}

tercet_status tercet_triu(const tercet_array* x, int64_t k, tercet_array** result) {
  return return_array("triu", result, [&] { return triu(array_of("x", x), k); });
}

tercet_status tercet_meshgrid(const tercet_array* const* arrays, int64_t count,
                              tercet_indexing indexing, tercet_array** results) {
  return guard("meshgrid", [&] {
    if (indexing != TERCET_INDEXING_XY && indexing != TERCET_INDEXING_IJ) {
      fail(Fault::value, "{} is not a kind of indexing", indexing);
    }
    std::vector<Array> values = arrays_of("arrays", arrays, count);
    for (Array& vector : values) vector = as_value(vector);
    hand_over(meshgrid(values, indexing == TERCET_INDEXING_XY), results);
  });
}
