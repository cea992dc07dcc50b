#include "api/boundary.hpp"

#include <array>
#include <exception>
#include <new>

#include "core/registry.hpp"

namespace tercet::impl {
namespace {

// Fixed in size, so that reporting needs no memory and works while a thread ends. It has room for
// the longest path and a sentence about it.
thread_local std::array<char, 8192> last_error;

tercet_status record(Fault fault, const char* function, const char* message) {
  *fmt::format_to_n(last_error.data(), last_error.size() - 1, "{}: {}", function, message).out =
      '\0';
  return static_cast<tercet_status>(fault);
}

}  // namespace

tercet_status report_failure(const char* function) noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return record(error.fault(), function, error.what());
  } catch (const std::bad_alloc&) {
    return record(Fault::memory, function, "the host is out of memory");
  } catch (const std::exception& error) {
    return record(Fault::runtime, function, error.what());
  } catch (...) {
    return record(Fault::runtime, function, "an unknown exception was thrown");
  }
}

Device& device_of(const tercet_device* handle) {
  if (handle == nullptr) return default_device();
  return *reinterpret_cast<Device*>(const_cast<tercet_device*>(handle));
}

const tercet_device* handle_of(Device& device) {
  return reinterpret_cast<const tercet_device*>(&device);
}

DType dtype_of(tercet_dtype dtype) {
  if (dtype < 0 || dtype >= std::ssize(kDTypes)) fail(Fault::type, "{} is not a dtype", dtype);
  return static_cast<DType>(dtype);
}

Dims dims_of(const char* name, const std::int64_t* values, std::int64_t count) {
  if (count < 0 || count > kMaxRank) {
    fail(Fault::value, "{} must have from 0 to {} dimensions, not {}", name, kMaxRank, count);
  }
  return count == 0 ? Dims() : Dims(std::span(&required(name, values), count));
}

Scalar scalar_of(const char* name, const tercet_scalar& scalar) {
  if (scalar.reserved != 0)
    fail(Fault::value, "{}.reserved must be 0, not {}", name, scalar.reserved);
  switch (scalar.dtype) {
    case TERCET_BOOL: return scalar.integer != 0;
    case TERCET_INT64: return scalar.integer;
    case TERCET_UINT64: return static_cast<std::uint64_t>(scalar.integer);
    case TERCET_FLOAT64: return scalar.real;
    case TERCET_COMPLEX128: return Complex<double>{scalar.real, scalar.imaginary};
    default:
      fail(Fault::type, "{}.dtype must be bool, int64, uint64, float64 or complex128, not {}", name,
           dtype_of(scalar.dtype));
  }
}

std::vector<Array> arrays_of(const char* name, const tercet_array* const* handles,
                             std::int64_t count) {
  if (count < 0) fail(Fault::value, "the number of {} is {}", name, count);
  std::vector<Array> arrays;
  for (std::int64_t at = 0; at < count; ++at) {
    const tercet_array* handle = (&required(name, handles))[at];
    if (handle == nullptr) fail(Fault::value, "{}[{}] is null", name, at);
    arrays.push_back(handle->value);
  }
  return arrays;
}

const char* string_at(const char* name, const char* const* strings, std::size_t position) {
  const char* string = (&required(name, strings))[position];
  if (string == nullptr) fail(Fault::value, "{}[{}] is null", name, position);
  return string;
}

std::optional<Array> optional_array(const tercet_array* handle) {
  return handle == nullptr ? std::nullopt : std::optional(handle->value);
}

std::optional<DType> optional_dtype(tercet_dtype dtype) {
  return dtype == TERCET_AUTO_DTYPE ? std::nullopt : std::optional(dtype_of(dtype));
}

std::optional<std::int64_t> optional_integer(std::int64_t value) {
  return value == TERCET_NONE ? std::nullopt : std::optional(value);
}

std::optional<Dims> optional_axes(const char* name, tercet_axes axes) {
  if (axes.count == TERCET_NONE) return std::nullopt;
  return dims_of(name, axes.values, axes.count);
}

void hand_over(std::span<const Array> arrays, tercet_array** outputs) {
  if (arrays.empty()) return;
  required("the output pointer", outputs);
  std::vector<std::unique_ptr<tercet_array>> handles;
  for (const Array& array : arrays) handles.push_back(std::make_unique<tercet_array>(array));
  for (std::unique_ptr<tercet_array>& handle : handles) *outputs++ = handle.release();
}

void check_struct_size(std::size_t given, std::size_t known) {
  if (given != known) {
    fail(Fault::value, "struct_size is {}, but Tercet {} knows this struct as {} bytes{}", given,
         tercet_version(), known, given > known ? "; the program may need a newer Tercet" : "");
  }
}

}  // namespace tercet::impl

const char* tercet_last_error() { return tercet::impl::last_error.data(); }
