// Arrays of random numbers. Each element depends only on the seed and its row-major position.
#pragma once

#include <cstdint>
#include <optional>

#include "core/array.hpp"
#include "ops/scalar.hpp"

namespace tercet::impl {

struct RandomRequest {
  Dims shape;
  DType dtype;
  Device* device;
  std::optional<std::uint64_t> seed;  // A fresh one if not given.
};

Array random_uniform(const RandomRequest& request, double low, double high);
Array random_normal(const RandomRequest& request, double mean, double stddev);
Array random_integers(const RandomRequest& request, const Scalar& low, const Scalar& high,
                      bool includes_high);

}  // namespace tercet::impl
