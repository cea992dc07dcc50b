#include "tercet/c/interop.h"

#include "api/interop.hpp"
#include "core/native_scope.hpp"
#include "core/registry.hpp"

using namespace tercet::impl;

namespace {

constexpr tercet_pointer_options kPointerDefaults{.struct_size = sizeof kPointerDefaults,
                                                  .device = nullptr,
                                                  .strides = nullptr,
                                                  .byte_offset = 0,
                                                  .deleter = nullptr,
                                                  .context = nullptr,
                                                  .read_only = 0,
                                                  .reserved = 0};

constexpr tercet_allocator kNoAllocator{.struct_size = sizeof kNoAllocator,
                                        .allocate = nullptr,
                                        .deallocate = nullptr,
                                        .context = nullptr};

std::shared_ptr<void> owner_for(const tercet_pointer_options* options) {
  if (options == nullptr) return nullptr;
  check_struct_size(options->struct_size, sizeof *options);
  if (options->deleter == nullptr) return nullptr;
  // An owner has to point at something, and the context may be null.
  static char something = 0;
  return {&something, [deleter = options->deleter, context = options->context](void* /*unused*/) {
            deleter(context);
          }};
}

Allocator allocator_of(const tercet_allocator& allocator) {
  const tercet_allocator given = options_of(&allocator, kNoAllocator);
  if (given.allocate == nullptr || given.deallocate == nullptr) {
    fail(Fault::value, "an allocator needs both allocate and deallocate");
  }
  return {given.allocate, given.deallocate, given.context};
}

}  // namespace

tercet_status tercet_pointer_options_init(tercet_pointer_options* options, size_t size) {
  return init_options("pointer_options_init", options, size, kPointerDefaults);
}

tercet_status tercet_from_pointer(void* memory, const int64_t* shape, int32_t ndim,
                                  tercet_dtype dtype, const tercet_pointer_options* options,
                                  tercet_array** result) {
  return guard("from_pointer", [&] {
    std::shared_ptr<void> owner = owner_for(options);  // First, so that any failure deletes.
    tercet_array*& output = required("the output pointer", result);
    const tercet_pointer_options chosen = options_of(options, kPointerDefaults);
    ForeignArray foreign{
        .handle = {memory, chosen.byte_offset},
        .shape = dims_of("shape", shape, ndim),
        .strides = std::nullopt,
        .dtype = dtype_of(dtype),
        .exposure = chosen.read_only != 0 ? Exposure::read_only : Exposure::writable,
        .owner = std::move(owner)};
    if (chosen.strides != nullptr) foreign.strides = dims_of("strides", chosen.strides, ndim);
    Device& device = chosen.device != nullptr ? device_of(chosen.device) : host_device();
    output = new tercet_array(adopt(std::move(foreign), device));
  });
}

tercet_status tercet_native_handle(tercet_array** x, tercet_flag read_only, void** memory,
                                   size_t* byte_offset) {
  return guard("native_handle", [&] {
    tercet_array*& handle = required("x", x);
    void*& memory_output = required("memory", memory);
    size_t& offset_output = required("byte_offset", byte_offset);
    const Use use = read_only != 0 ? Use::read : Use::write;
    if (array_of("x", handle).is_read_only() && use == Use::write) {
      fail(Fault::value, "x is read-only, so its handle must be asked for as read-only");
    }
    if (use == Use::write) unshare(handle);
    const Array& array = handle->value;
    const NativeHandle native = native_handle(array, current_stream(array.device()), use);
    if (use == Use::write) expose(array);
    memory_output = native.memory;
    offset_output = native.byte_offset;
  });
}

tercet_status tercet_is_external(const tercet_array* x, tercet_flag* result) {
  return guard("is_external",
               [&] { required("the output pointer", result) = array_of("x", x).is_external(); });
}

tercet_status tercet_is_read_only(const tercet_array* x, tercet_flag* result) {
  return guard("is_read_only",
               [&] { required("the output pointer", result) = array_of("x", x).is_read_only(); });
}

tercet_status tercet_native_stream(const tercet_stream* stream, void** native) {
  return guard("native_stream", [&] {
    required("the output pointer", native) = required("stream", stream).value->native();
  });
}

tercet_status tercet_stream_from_native(void* native, const tercet_device* device,
                                        tercet_stream** stream) {
  return guard("stream_from_native", [&] {
    tercet_stream*& output = required("stream", stream);
    output = new tercet_stream(borrow_stream(device_of(device), native));
  });
}

tercet_status tercet_device_from_opencl_queue(void* queue, const tercet_device** device) {
  return guard("device_from_opencl_queue", [&] {
    const tercet_device*& output = required("device", device);
    if (queue == nullptr) fail(Fault::value, "the queue is null");
    output = handle_of(device_for_opencl_queue(queue));
  });
}

tercet_status tercet_allocator_init(tercet_allocator* allocator, size_t size) {
  return init_options("allocator_init", allocator, size, kNoAllocator);
}

tercet_status tercet_set_allocator(const tercet_device* device, const tercet_allocator* allocator) {
  return guard("set_allocator", [&] {
    if (allocator == nullptr) return device_of(device).set_allocator(std::nullopt);
    device_of(device).set_allocator(allocator_of(*allocator));
  });
}

tercet_status tercet_native_scope_begin(void* native_stream, const tercet_allocator* allocator,
                                        const tercet_device* device) {
  return guard("native_scope_begin", [&] {
    begin_native_scope(device_of(device), native_stream,
                       allocator_of(required("allocator", allocator)));
  });
}

tercet_status tercet_native_scope_end() { return guard("native_scope_end", end_native_scope); }
