#include "tercet/c/array.h"

#include <cstddef>
#include <span>

#include "api/operand.hpp"
#include "core/registry.hpp"
#include "ops/copy.hpp"
#include "ops/create.hpp"
#include "ops/index.hpp"

using namespace tercet::impl;

namespace {

template <class Byte>
std::span<Byte> bytes_of(Byte* data, std::size_t count) {
  return {count == 0 ? data : &required("data", data), count};
}

}  // namespace

void tercet_array_retain(tercet_array* array) { retain(array); }
void tercet_array_release(tercet_array* array) { release(array); }

tercet_status tercet_array_get_info(const tercet_array* array, tercet_array_info* info) {
  return guard("array", [&] {
    const Array& x = array_of("the array", array);
    write_info(info, {.struct_size = 0,
                      .device = handle_of(x.device()),
                      .shape = x.shape().begin(),
                      .strides = x.layout().strides.begin(),
                      .size = x.size(),
                      .ndim = x.rank(),
                      .dtype = static_cast<tercet_dtype>(x.dtype())});
  });
}

tercet_status tercet_empty(const int64_t* shape, int32_t ndim, tercet_dtype dtype,
                           const tercet_device* device, tercet_array** result) {
  return return_array("empty", result, [&] {
    return Array(dims_of("shape", shape, ndim), float32_unless(dtype), device_of(device));
  });
}

tercet_status tercet_zeros(const int64_t* shape, int32_t ndim, tercet_dtype dtype,
                           const tercet_device* device, tercet_array** result) {
  return return_array("zeros", result, [&] {
    return zeros(dims_of("shape", shape, ndim), float32_unless(dtype), device_of(device));
  });
}

tercet_status tercet_asarray(const void* data, size_t bytes, const int64_t* shape, int32_t ndim,
                             tercet_dtype dtype, const tercet_device* device,
                             tercet_array** result) {
  return return_array("asarray", result, [&] {
    return from_host(bytes_of(static_cast<const std::byte*>(data), bytes),
                     dims_of("shape", shape, ndim), dtype_of(dtype), device_of(device));
  });
}

tercet_status tercet_wrap_scalar(tercet_scalar scalar, tercet_array** result) {
  return guard("wrap_scalar", [&] {
    tercet_array*& output = required("the output pointer", result);
    const Scalar value = scalar_of("scalar", scalar);
    output = new tercet_array(full({}, value, std::nullopt, host_device()));
    output->scalar = value;
  });
}

tercet_status tercet_to_host(const tercet_array* x, void* data, size_t bytes) {
  return guard("to_host",
               [&] { to_host(array_of("x", x), bytes_of(static_cast<std::byte*>(data), bytes)); });
}

tercet_status tercet_to_device(const tercet_array* x, const tercet_device* device,
                               tercet_array** result) {
  return return_view("to_device", result,
                     [&] { return to_device(array_of("x", x), device_of(device)); });
}

tercet_status tercet_ascontiguousarray(const tercet_array* x, tercet_array** result) {
  return return_view("ascontiguousarray", result, [&] { return contiguous(array_of("x", x)); });
}

tercet_status tercet_astype(const tercet_array* x, tercet_dtype dtype, tercet_array** result) {
  return return_array("astype", result, [&] { return cast(array_of("x", x), dtype_of(dtype)); });
}

tercet_status tercet_copy_into(tercet_array** destination, const tercet_array* source) {
  return guard("copy_into", [&] {
    tercet_array*& handle = required("destination", destination);
    const Array& old = array_of("destination", handle);
    if (std::optional<Array> fresh =
            copy_into(old, is_writable(*handle), array_of("source", source))) {
      release(std::exchange(handle, new tercet_array(*std::move(fresh))));
    }
  });
}
