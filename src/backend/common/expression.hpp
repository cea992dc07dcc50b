// How a GPU runs an expression: which kernel it needs, and with what arguments.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "backend/expression.hpp"

namespace tercet::impl {

// How a thread gets its lanes of an input. backend/portable/expression.h has the code.
enum class Access : char {
  dense,  // As one word, at its own position.
  row,    // As one word, which takes an offset.
  one,    // All are the same element.
  each,   // One by one.
};

// All that a kernel's source depends on, beside the bytecode.
struct Variant {
  int lanes;
  int rank;
  bool is_narrow;
  int constants;
  std::vector<Access> inputs;

  std::string key() const;
};

struct ExpressionPlan {
  Variant variant;
  std::vector<std::uint64_t> arguments;  // The struct Arguments.
  std::int64_t threads;
};

// A buffer that is a handle is aligned for any word; one that is an address may not be.
ExpressionPlan plan_expression(const Evaluation& work, bool is_memory_an_address);

// A kernel named `evaluate`, in CUDA or OpenCL C, that takes the inputs, the outputs and the
// arguments. The compiler must be told GROUP, the number of threads in a block.
std::string expression_source(const Bytecode& code, const Variant& variant);

}  // namespace tercet::impl
