#pragma once

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <csetjmp>
#include <cstring>
#include <type_traits>
#include <utility>

#include "base/error.hpp"

namespace tercet::impl {

// Turns the errors of a C library into exceptions.
//
// libjpeg and libpng report an error to a handler that must not return, and an exception may not
// cross their frames. So the handler jumps back to call(), which throws. The jump passes only the
// library's frames and the handler's own, which must hold nothing with a destructor.
class ErrorTrap {
 public:
  template <class Result, class... Parameters>
  Result call(Result (*function)(Parameters...), std::type_identity_t<Parameters>... arguments) {
    if (setjmp(landing_) != 0) throw Error(fault_, message_.data());
    return function(arguments...);
  }

  // For a handler that runs under call().
  template <class... Arguments>
  [[noreturn]] void spring(Fault fault, fmt::format_string<Arguments...> format,
                           Arguments&&... arguments) {
    fault_ = fault;
    *fmt::format_to_n(message_.data(), message_.size() - 1, format,
                      std::forward<Arguments>(arguments)...)
         .out = '\0';
    std::longjmp(landing_, 1);
  }

  [[noreturn]] void spring_cut_off() { spring(Fault::value, "the file is cut off"); }
  [[noreturn]] void spring_out_of_memory() { spring(Fault::memory, "the host is out of memory"); }
  [[noreturn]] void spring_errno() { spring(Fault::runtime, "{}", std::strerror(errno)); }

 private:
  std::jmp_buf landing_{};
  Fault fault_ = Fault::runtime;
  std::array<char, 256> message_{};
};

}  // namespace tercet::impl
