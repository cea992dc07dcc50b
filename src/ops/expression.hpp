// Pending arrays. An elementwise function computes nothing at first: it joins the expressions of
// its operands into a longer one, which runs as one pass when its values are needed.
#pragma once

#include <span>

#include "core/array.hpp"
#include "formula/lower.hpp"

namespace tercet::impl {

Array constant(ElementBytes value, const Dims& shape, DType dtype, Device& device);

// 0, 1, 2 and so on, as int64.
Array positions(std::int64_t count, Device& device);

// A cast or a call, on operands that are on one device and broadcast to the shape.
Array combine(Step step, std::span<const Array> operands, const Dims& shape);

// Starts the work for those that are pending. Arrays of one shape share a pass.
void evaluate(std::span<const Array> arrays);

// Without fusion, every step runs at once.
bool is_fusing();
void set_fusing(bool is_on);

}  // namespace tercet::impl
