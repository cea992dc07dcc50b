// From the functions that a user called to the instructions that a backend runs.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "backend/bytecode.hpp"
#include "formula/functions.hpp"

namespace tercet::impl {

using StepNumber = std::uint8_t;

struct Step {
  enum class Kind : std::uint8_t { input, constant, position, cast, call };

  Kind kind;
  Function function = {};                    // Of a call.
  std::array<StepNumber, 3> operands = {};   // Earlier steps; or, first, which input or constant.
  std::array<std::uint8_t, 3> padding = {};  // Steps are compared as bytes.
  DType dtype;                               // For a call, the one to which its operands convert.

  int arity() const { return kind == Kind::call ? about(function).arity : kind == Kind::cast; }
  DType result() const { return kind == Kind::call ? result_of(function, dtype) : dtype; }

  bool operator==(const Step&) const = default;
};

// Each step is rounded to its own dtype, so results do not depend on which steps run together.
// Recent answers are kept.
std::shared_ptr<const Bytecode> lower(std::span<const Step> steps,
                                      std::span<const StepNumber> results);

}  // namespace tercet::impl
