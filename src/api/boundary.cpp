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

Dims dims_of(const char* name, const std::int64_t* values, std::int32_t count) {
  if (count < 0 || count > kMaxRank) {
    fail(Fault::value, "{} must have from 0 to {} dimensions, not {}", name, kMaxRank, count);
  }
  return count == 0 ? Dims() : Dims(std::span(&required(name, values), count));
}

void check_struct_size(std::size_t given, std::size_t known) {
  if (given != known) {
    fail(Fault::value, "struct_size is {}, but Tercet {} knows this struct as {} bytes{}", given,
         tercet_version(), known, given > known ? "; the program may need a newer Tercet" : "");
  }
}

}  // namespace tercet::impl

const char* tercet_last_error() { return tercet::impl::last_error.data(); }
