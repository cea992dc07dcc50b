// Folds any set of axes with kernels that fold chunks of one.
#pragma once

#include <cstdint>
#include <optional>

#include "backend/fold.hpp"
#include "core/array.hpp"

namespace tercet::impl {

// How many elements each result is made of.
std::int64_t reduced_count(const Dims& shape, const AxisSet& axes);

// x is dense and not empty. The result keeps the reduced axes, with an extent of 1. So do the
// centers, for the terms that need them.
Array fold_axes(const Array& x, const AxisSet& axes, const Fold& fold, DType dtype,
                std::optional<Array> centers = {});

}  // namespace tercet::impl
