// DLPack's capsules. Whoever takes the tensor out of one renames it, and then owns the tensor.
#include "tercet/c/dlpack.h"

#include "families.hpp"

namespace tercet::python {
namespace {

struct Versioned {
  using Tensor = DLManagedTensorVersioned;
  static constexpr const char* kName = "dltensor_versioned";
  static constexpr const char* kUsedName = "used_dltensor_versioned";
  static constexpr auto kExport = tercet_to_dlpack;
  static constexpr auto kImport = tercet_from_dlpack;
};

struct Legacy {
  using Tensor = DLManagedTensor;
  static constexpr const char* kName = "dltensor";
  static constexpr const char* kUsedName = "used_dltensor";
  static constexpr auto kExport = tercet_to_dlpack_legacy;
  static constexpr auto kImport = tercet_from_dlpack_legacy;
};

// Null if the object is no such capsule, or has been used.
template <class Kind>
Kind::Tensor* tensor_in(PyObject* capsule) {
  if (!PyCapsule_IsValid(capsule, Kind::kName)) return nullptr;
  return static_cast<Kind::Tensor*>(PyCapsule_GetPointer(capsule, Kind::kName));
}

// Importing a tensor and dropping the array runs its deleter, and needs no look inside.
template <class Kind>
void discard(typename Kind::Tensor* tensor) {
  Handle dropped;
  if (tensor != nullptr) Kind::kImport(tensor, dropped.address());
}

template <class Kind>
nb::object to_capsule(Call& call) {
  ArrayObject& x = call.destination("x");
  auto options = defaults(tercet_dlpack_options_init);
  options.stream = call.optional_integer("stream");
  options.copy = call.flag("copy");
  typename Kind::Tensor* tensor = nullptr;
  x.write([&](Handle& handle) { check(Kind::kExport(handle.address(), &options, &tensor)); });

  PyObject* capsule = PyCapsule_New(tensor, Kind::kName, [](PyObject* dying) {
    const nb::error_scope pending_exception;
    discard<Kind>(tensor_in<Kind>(dying));
  });
  if (capsule != nullptr) return nb::steal(capsule);
  discard<Kind>(tensor);
  throw nb::python_error();
}

// A null object if the capsule is not of this kind.
template <class Kind>
nb::object consume(nb::handle capsule) {
  auto* tensor = tensor_in<Kind>(capsule.ptr());
  if (tensor == nullptr) return {};
  PyCapsule_SetName(capsule.ptr(), Kind::kUsedName);
  return run(Kind::kImport, tensor);
}

nb::object from_capsule(Call& call) {
  const nb::handle capsule = call.object();
  if (nb::object array = consume<Versioned>(capsule)) return array;
  if (nb::object array = consume<Legacy>(capsule)) return array;
  call.reject("the result of __dlpack__", "an unused DLPack capsule", capsule);
}

nb::object dlpack_stream(Call& call) {
  std::int64_t stream = TERCET_NONE;
  invoke(tercet_dlpack_stream, call.device(), &stream);
  return stream == TERCET_NONE ? nb::none() : nb::cast(stream);
}

nb::object device_to_dlpack(Call& call) {
  std::int32_t type = 0, id = 0;
  invoke(tercet_device_to_dlpack, call.device(), &type, &id);
  return nb::make_tuple(type, id);
}

nb::object device_from_dlpack(Call& call) {
  const std::int32_t type = call.small_integer("the device's type");
  const std::int32_t id = call.small_integer("the device's id");
  const tercet_device* device = nullptr;
  invoke(tercet_device_from_dlpack, type, id, &device);
  return id_of(device);
}

}  // namespace

void define_dlpack(nb::module_& module) {
  define(module, {
                     {"to_dlpack", to_capsule<Versioned>},
                     {"to_dlpack_legacy", to_capsule<Legacy>},
                     {"from_dlpack", from_capsule},
                     {"dlpack_stream", dlpack_stream},
                     {"device_to_dlpack", device_to_dlpack},
                     {"device_from_dlpack", device_from_dlpack},
                 });
}

}  // namespace tercet::python
