#include "tercet/c/device.h"

#include "api/boundary.hpp"
#include "core/registry.hpp"

using namespace tercet::impl;

tercet_status tercet_backend_count(int32_t* count) {
  return guard("backends", [&] { required("count", count) = backend_count(); });
}

tercet_status tercet_backend_get_info(int32_t position, tercet_backend_info* info) {
  return guard("backends", [&] {
    const Backend& backend = backend_at(position);
    write_info(info, {.struct_size = 0,
                      .name = backend.name,
                      .problem = backend.devices.empty() ? backend.problem.c_str() : nullptr});
  });
}

tercet_status tercet_device_count(int32_t* count) {
  return guard("devices",
               [&] { required("count", count) = static_cast<int32_t>(all_devices().size()); });
}

tercet_status tercet_device_at(int32_t position, const tercet_device** device) {
  return guard("devices", [&] {
    const std::vector<Device*> devices = all_devices();
    if (position < 0 || position >= std::ssize(devices)) {
      fail(Fault::index, "position {} is out of range for {} devices", position, devices.size());
    }
    required("device", device) = handle_of(*devices[position]);
  });
}

tercet_status tercet_device_find(const char* id, const tercet_device** device) {
  return guard("device",
               [&] { required("device", device) = handle_of(find_device(&required("id", id))); });
}

tercet_status tercet_device_get_info(const tercet_device* device, tercet_device_info* info) {
  return guard("device", [&] {
    const Device& found = device_of(device);
    write_info(info, {.struct_size = 0,
                      .id = found.id().c_str(),
                      .backend = found.backend(),
                      .name = found.hardware().name.c_str(),
                      .total_memory = found.hardware().total_memory,
                      .index = found.index(),
                      .has_float64 = found.hardware().has_float64,
                      .is_gpu = found.hardware().is_gpu,
                      .reserved = 0});
  });
}

tercet_status tercet_default_device(const tercet_device** device) {
  return guard("default_device", [&] { required("device", device) = handle_of(default_device()); });
}

tercet_status tercet_set_default_device(const tercet_device* device) {
  return guard("set_default_device", [&] { set_default_device(device_of(device)); });
}

tercet_status tercet_synchronize(const tercet_device* device) {
  return guard("synchronize", [&] { device_of(device).synchronize(); });
}

tercet_status tercet_memory_info(const tercet_device* device, tercet_memory_usage* usage) {
  return guard("memory_info", [&] {
    const auto [in_use, cached, peak] = device_of(device).memory_usage();
    write_info(usage, {.struct_size = 0, .in_use = in_use, .cached = cached, .peak = peak});
  });
}

tercet_status tercet_empty_cache(const tercet_device* device) {
  return guard("empty_cache", [&] { device_of(device).empty_cache(); });
}

tercet_status tercet_stream_create(const tercet_device* device, tercet_stream** stream) {
  return guard("stream", [&] {
    tercet_stream*& output = required("stream", stream);
    output = new tercet_stream(device_of(device).make_stream());
  });
}

tercet_status tercet_current_stream(const tercet_device* device, tercet_stream** stream) {
  return guard("current_stream", [&] {
    tercet_stream*& output = required("stream", stream);
    output = new tercet_stream(current_stream(device_of(device)));
  });
}

tercet_status tercet_set_current_stream(const tercet_stream* stream) {
  return guard("set_current_stream", [&] { set_current_stream(required("stream", stream).value); });
}

tercet_status tercet_stream_device(const tercet_stream* stream, const tercet_device** device) {
  return guard("stream", [&] {
    required("device", device) = handle_of(required("stream", stream).value->device());
  });
}

tercet_status tercet_stream_synchronize(const tercet_stream* stream) {
  return guard("synchronize", [&] { required("stream", stream).value->queue().synchronize(); });
}

void tercet_stream_retain(tercet_stream* stream) { retain(stream); }
void tercet_stream_release(tercet_stream* stream) { release(stream); }
