// Devices, their memory and their streams. Python names a device by its id.
#include "families.hpp"
#include "tercet/c/interop.h"

namespace tercet::python {
namespace {

using Stream = detail::Reference<tercet_stream, tercet_stream_retain, tercet_stream_release>;

// Drivers do not promise UTF-8.
nb::object lenient_string(const char* text) {
  return text == nullptr ? nb::none() : nb::bytes(text).attr("decode")("utf-8", "replace");
}

nb::object device_info(Call& call) {
  tercet_device_info info{};
  info.struct_size = sizeof info;
  invoke(tercet_device_get_info, call.device(), &info);
  return nb::make_tuple(info.id, info.backend, info.index, lenient_string(info.name),
                        info.total_memory, info.has_float64 != 0, info.is_gpu != 0);
}

nb::object devices(Call& /*call*/) {
  std::int32_t count = 0;
  invoke(tercet_device_count, &count);
  nb::list ids;
  for (std::int32_t at = 0; at < count; ++at) {
    const tercet_device* device = nullptr;
    check(tercet_device_at(at, &device));
    ids.append(id_of(device));
  }
  return ids;
}

nb::object backends(Call& /*call*/) {
  std::int32_t count = 0;
  invoke(tercet_backend_count, &count);
  nb::list pairs;
  for (std::int32_t at = 0; at < count; ++at) {
    tercet_backend_info info{};
    info.struct_size = sizeof info;
    invoke(tercet_backend_get_info, at, &info);
    pairs.append(nb::make_tuple(info.name, lenient_string(info.problem)));
  }
  return pairs;
}

nb::object memory_info(Call& call) {
  tercet_memory_usage usage{};
  usage.struct_size = sizeof usage;
  invoke(tercet_memory_info, call.device(), &usage);
  return nb::make_tuple(usage.in_use, usage.cached, usage.peak);
}

template <auto function>
nb::object of_device(Call& call) {
  return run(function, call.device());
}

template <auto function>
nb::object get_stream(Call& call) {
  Stream stream;
  invoke(function, call.device(), stream.address());
  return nb::cast(std::move(stream));
}

const tercet_stream* stream_argument(Call& call) {
  const nb::handle value = call.object();
  if (!nb::isinstance<Stream>(value) || !nb::inst_ready(value)) {
    call.reject("stream", "a stream", value);
  }
  return nb::inst_ptr<Stream>(value)->get();
}

nb::object stream_from_native(Call& call) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): Python passes a handle as a number.
  auto* const native = reinterpret_cast<void*>(call.integer("native"));
  Stream stream;
  invoke(tercet_stream_from_native, native, call.device(), stream.address());
  return nb::cast(std::move(stream));
}

nb::object native_stream(Call& call) {
  void* native = nullptr;
  check(tercet_native_stream(stream_argument(call), &native));
  return nb::cast(reinterpret_cast<std::uintptr_t>(native));
}

template <auto function>
nb::object of_stream(Call& call) {
  return run(function, stream_argument(call));
}

}  // namespace

void define_device(nb::module_& module) {
  const nb::class_<Stream> stream(module, "StreamHandle");
  define(module, {
                     {"Device", device_info},
                     {"devices", devices},
                     {"backends", backends},
                     {"memory_info", memory_info},
                     {"set_default_device", of_device<tercet_set_default_device>},
                     {"synchronize", of_device<tercet_synchronize>},
                     {"empty_cache", of_device<tercet_empty_cache>},
                     {"Stream", get_stream<tercet_stream_create>},
                     {"current_stream", get_stream<tercet_current_stream>},
                     {"stream_from_native", stream_from_native},
                     {"native_stream", native_stream},
                     {"set_current_stream", of_stream<tercet_set_current_stream>},
                     {"synchronize_stream", of_stream<tercet_stream_synchronize>},
                 });
}

}  // namespace tercet::python
