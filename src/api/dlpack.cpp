#include "tercet/c/dlpack.h"

#include "api/interop.hpp"
#include "ops/dlpack.hpp"
#include "ops/handover.hpp"

using namespace tercet::impl;

namespace {

constexpr tercet_dlpack_options kDlpackDefaults{
    .struct_size = sizeof kDlpackDefaults, .stream = TERCET_NONE, .copy = 0, .read_only = 0};

template <class Public, class Managed>
tercet_status export_tensor(tercet_array** x, const tercet_dlpack_options* options, Public** tensor,
                            Managed* (*convert)(const Array&, const DlpackRequest&)) {
  return guard("to_dlpack", [&] {
    tercet_array*& handle = required("x", x);
    required("x", handle);
    Public*& output = required("the output pointer", tensor);
    const tercet_dlpack_options chosen = options_of(options, kDlpackDefaults);
    const DlpackRequest request{.stream = optional_integer(chosen.stream),
                                .wants_copy = chosen.copy != 0,
                                .wants_read_only = chosen.read_only != 0};
    if (request.exposes()) unshare(handle);
    output = reinterpret_cast<Public*>(convert(handle->value, request));
  });
}

template <class Managed>
tercet_status import_tensor(Managed* tensor, tercet_array** result) {
  return guard("from_dlpack", [&] {
    // First, so that any failure deletes the tensor.
    Array array = from_dlpack(required("the tensor", tensor));
    tercet_array*& output = required("the output pointer", result);
    output = new tercet_array(std::move(array));
  });
}

}  // namespace

tercet_status tercet_dlpack_options_init(tercet_dlpack_options* options, size_t size) {
  return init_options("dlpack_options_init", options, size, kDlpackDefaults);
}

tercet_status tercet_to_dlpack(tercet_array** x, const tercet_dlpack_options* options,
                               DLManagedTensorVersioned** tensor) {
  return export_tensor(x, options, tensor, to_dlpack);
}

tercet_status tercet_to_dlpack_legacy(tercet_array** x, const tercet_dlpack_options* options,
                                      DLManagedTensor** tensor) {
  return export_tensor(x, options, tensor, to_dlpack_legacy);
}

tercet_status tercet_from_dlpack(DLManagedTensorVersioned* tensor, tercet_array** result) {
  return import_tensor(reinterpret_cast<dlpack::Versioned*>(tensor), result);
}

tercet_status tercet_from_dlpack_legacy(DLManagedTensor* tensor, tercet_array** result) {
  return import_tensor(reinterpret_cast<dlpack::Legacy*>(tensor), result);
}

tercet_status tercet_dlpack_stream(const tercet_device* device, int64_t* stream) {
  return guard("dlpack_stream", [&] {
    required("stream", stream) = dlpack_stream(device_of(device)).value_or(TERCET_NONE);
  });
}

tercet_status tercet_device_to_dlpack(const tercet_device* device, int32_t* type, int32_t* id) {
  return guard("device_to_dlpack", [&] {
    int32_t& type_output = required("type", type);
    int32_t& id_output = required("id", id);
    const dlpack::Place place = place_of(device_of(device));
    type_output = place.type;
    id_output = place.id;
  });
}

tercet_status tercet_device_from_dlpack(int32_t type, int32_t id, const tercet_device** device) {
  return guard("device_from_dlpack",
               [&] { required("device", device) = handle_of(device_at({type, id})); });
}
