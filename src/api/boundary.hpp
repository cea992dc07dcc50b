// What every C entry point does: turn handles into objects, and exceptions into a status.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/array.hpp"
#include "core/fail.hpp"
#include "core/holds.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/scalar.hpp"
#include "tercet/c/array.h"

namespace tercet::impl {

template <class Value>
struct Counted {
  explicit Counted(Value held) : value(std::move(held)) {}

  Value value;
  std::atomic<std::int64_t> references = 1;
};

}  // namespace tercet::impl

struct tercet_array : tercet::impl::Counted<tercet::impl::Array> {
  using Counted::Counted;

  std::optional<tercet::impl::Scalar> scalar;  // Set by tercet_wrap_scalar.
};

struct tercet_stream : tercet::impl::Counted<std::shared_ptr<tercet::impl::Stream>> {
  using Counted::Counted;
};

namespace tercet::impl {

template <class Handle>
void retain(Handle* handle) {
  if (handle != nullptr) handle->references.fetch_add(1, std::memory_order_relaxed);
}

template <class Handle>
void release(Handle* handle) {
  if (handle != nullptr && handle->references.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    delete handle;
  }
}

// Records the exception in flight as this thread's last error.
tercet_status report_failure(const char* function) noexcept;

template <class Body>
tercet_status guard(const char* function, Body&& body) noexcept {
  try {
    body();
    drop_finished_holds();
    return TERCET_OK;
  } catch (...) {
    return report_failure(function);
  }
}

template <class T>
T& required(const char* name, T* pointer) {
  if (pointer == nullptr) fail(Fault::value, "{} is null", name);
  return *pointer;
}

inline const Array& array_of(const char* name, const tercet_array* handle) {
  return required(name, handle).value;
}

// NULL is the default device.
Device& device_of(const tercet_device* handle);
const tercet_device* handle_of(Device& device);

DType dtype_of(tercet_dtype dtype);
Dims dims_of(const char* name, const std::int64_t* values, std::int64_t count);
Scalar scalar_of(const char* name, const tercet_scalar& scalar);
std::vector<Array> arrays_of(const char* name, const tercet_array* const* handles,
                             std::int64_t count);
const char* string_at(const char* name, const char* const* strings, std::size_t position);

// Each is empty for the value that means "not given".
std::optional<Array> optional_array(const tercet_array* handle);
std::optional<DType> optional_dtype(tercet_dtype dtype);
std::optional<std::int64_t> optional_integer(std::int64_t value);
std::optional<Dims> optional_axes(const char* name, tercet_axes axes);

inline DType float32_unless(tercet_dtype dtype) {
  return optional_dtype(dtype).value_or(DType::float32);
}

inline Size2 size_of(tercet_size2 size) { return {size.height, size.width}; }

// The whole of an entry point whose result may show the memory of an argument.
template <class Body>
tercet_status return_view(const char* function, tercet_array** result, Body&& body) noexcept {
  return guard(function, [&] {
    tercet_array*& output = required("the output pointer", result);
    output = new tercet_array(body());
  });
}

// The same for any other. An op with nothing to do may return its input, which is harmless for a
// value, but would let a write to the result reach external memory.
template <class Body>
tercet_status return_array(const char* function, tercet_array** result, Body&& body) noexcept {
  return return_view(function, result, [&] { return as_value(body()); });
}

// The same, for a body that returns a pair.
template <class Body>
tercet_status return_arrays(const char* function, tercet_array** first, tercet_array** second,
                            Body&& body) noexcept {
  return guard(function, [&] {
    tercet_array*& first_output = required("the first output pointer", first);
    tercet_array*& second_output = required("the second output pointer", second);
    auto arrays = body();
    auto held = std::make_unique<tercet_array>(as_value(std::move(arrays.first)));
    second_output = new tercet_array(as_value(std::move(arrays.second)));
    first_output = held.release();
  });
}

// Gives the caller a handle for each array: all of them, or none.
void hand_over(std::span<const Array> arrays, tercet_array** outputs);

// A struct of the ABI starts with its size. Until one grows, a smaller size is always a mistake; a
// larger one comes from a program built against a newer Tercet.
void check_struct_size(std::size_t given, std::size_t known);

template <class Options>
Options options_of(const Options* given, const Options& defaults) {
  if (given == nullptr) return defaults;
  check_struct_size(given->struct_size, sizeof(Options));
  if constexpr (requires { given->reserved; }) {
    if (given->reserved != 0)
      fail(Fault::value, "options.reserved must be 0, not {}", given->reserved);
  }
  return *given;
}

template <class Options>
tercet_status init_options(const char* function, Options* options, std::size_t size,
                           const Options& defaults) noexcept {
  return guard(function, [&] {
    check_struct_size(size, sizeof(Options));
    required("options", options) = defaults;
  });
}

// Fills in a struct whose size the caller has set.
template <class Info>
void write_info(Info* target, Info info) {
  info.struct_size = required("the output pointer", target).struct_size;
  check_struct_size(info.struct_size, sizeof(Info));
  *target = info;
}

}  // namespace tercet::impl
