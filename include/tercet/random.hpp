// Arrays of random numbers. An element depends only on the seed and its row-major position, so a
// longer array starts with a shorter one. Uniform numbers and integers have the same bits on every
// device and in every release; normal numbers agree to rounding. Not for cryptography.
#pragma once

#include <cstdint>
#include <optional>

#include "tercet/array.hpp"
#include "tercet/c/random.h"
#include "tercet/scalar.hpp"

namespace tercet {
namespace detail {

template <class Options>
tercet_random_options random_options(const Options& options) {
  tercet_random_options raw = defaults(tercet_random_options_init);
  raw.device = options.device.handle();
  raw.seed = options.seed.value_or(0);
  raw.has_seed = options.seed.has_value();
  raw.dtype = static_cast<tercet_dtype>(options.dtype);
  return raw;
}

}  // namespace detail

namespace random {

struct UniformOptions {
  double low = 0;
  double high = 1;
  std::optional<std::uint64_t> seed = {};  ///< A fresh one if not given.
  DType dtype = float32;
  Device device = {};
};

struct NormalOptions {
  double mean = 0;
  double stddev = 1;
  std::optional<std::uint64_t> seed = {};  ///< A fresh one if not given.
  DType dtype = float32;
  Device device = {};
};

struct IntegersOptions {
  Scalar low = 0;
  Scalar high = 0;                         ///< Required.
  bool endpoint = false;                   ///< Whether high itself may be drawn.
  std::optional<std::uint64_t> seed = {};  ///< A fresh one if not given.
  DType dtype = int64;
  Device device = {};
};

/// In [low, high), also after rounding to the dtype.
inline Array uniform(const Shape& shape, const UniformOptions& options = {}) {
  const tercet_random_options raw = detail::random_options(options);
  return detail::make_array(tercet_random_uniform, shape.data(), detail::length(shape), options.low,
                            options.high, &raw);
}

inline Array normal(const Shape& shape, const NormalOptions& options = {}) {
  const tercet_random_options raw = detail::random_options(options);
  return detail::make_array(tercet_random_normal, shape.data(), detail::length(shape), options.mean,
                            options.stddev, &raw);
}

/// All integers of the range are exactly as likely.
inline Array integers(const Shape& shape, const IntegersOptions& options) {
  const tercet_random_options raw = detail::random_options(options);
  return detail::make_array(tercet_random_integers, shape.data(), detail::length(shape),
                            options.low.raw(), options.high.raw(), options.endpoint, &raw);
}

}  // namespace random
}  // namespace tercet
