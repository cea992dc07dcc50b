#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "tercet/c/base.h"

namespace tercet::impl {

enum class Fault : std::int32_t {
  value = TERCET_ERROR_VALUE,
  type = TERCET_ERROR_TYPE,
  index = TERCET_ERROR_INDEX,
  memory = TERCET_ERROR_MEMORY,
  runtime = TERCET_ERROR_RUNTIME,
};

// The C entry point that catches this puts the op's name before the message.
class Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& message) : std::runtime_error(message), fault_(fault) {}

  Fault fault() const noexcept { return fault_; }

 private:
  Fault fault_;
};

}  // namespace tercet::impl
