// The version, errors, and ownership of C handles.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "tercet/c/base.h"

namespace tercet {

/// The version of the loaded library, as "major.minor.patch".
inline std::string_view version() { return tercet_version(); }

/// The cause of a failure; tercet/c/base.h says what falls under each.
enum class ErrorKind : std::int32_t {
  value = TERCET_ERROR_VALUE,
  type = TERCET_ERROR_TYPE,
  index = TERCET_ERROR_INDEX,
  memory = TERCET_ERROR_MEMORY,
  runtime = TERCET_ERROR_RUNTIME,
};

class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  ErrorKind kind() const noexcept { return kind_; }

 private:
  ErrorKind kind_;
};

namespace detail {

inline void check(tercet_status status) {
  if (status != TERCET_OK) throw Error(static_cast<ErrorKind>(status), tercet_last_error());
}

template <class Options>
Options defaults(tercet_status (*init)(Options*, std::size_t)) {
  Options options;
  check(init(&options, sizeof options));
  return options;
}

template <class Info, class Subject>
Info query(tercet_status (*get_info)(Subject, Info*), std::type_identity_t<Subject> subject) {
  Info info{};
  info.struct_size = sizeof info;
  check(get_info(subject, &info));
  return info;
}

/// Calls a C function whose last parameter receives a flag.
template <class Function, class... Arguments>
bool ask(Function function, Arguments... arguments) {
  tercet_flag answer = 0;
  check(function(arguments..., &answer));
  return answer != 0;
}

/// Owns one reference to a C object.
template <class T, void (*retain)(T*), void (*release)(T*)>
class Reference {
 public:
  Reference() = default;
  explicit Reference(T* adopted) noexcept : handle_(adopted) {}
  Reference(const Reference& other) noexcept : handle_(other.handle_) { retain(handle_); }
  Reference(Reference&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Reference& operator=(Reference other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Reference() { release(handle_); }

  T* get() const noexcept { return handle_; }
  T** address() noexcept { return &handle_; }

 private:
  T* handle_ = nullptr;
};

}  // namespace detail
}  // namespace tercet
