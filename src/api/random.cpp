#include "tercet/c/random.h"

#include "api/boundary.hpp"
#include "ops/random.hpp"

using namespace tercet::impl;

namespace {

constexpr tercet_random_options kDefaults{.struct_size = sizeof kDefaults,
                                          .device = nullptr,
                                          .seed = 0,
                                          .has_seed = 0,
                                          .dtype = TERCET_AUTO_DTYPE};

RandomRequest request_of(const int64_t* shape, int32_t ndim, const tercet_random_options* options,
                         DType default_dtype) {
  const tercet_random_options chosen = options_of(options, kDefaults);
  return {.shape = dims_of("shape", shape, ndim),
          .dtype = optional_dtype(chosen.dtype).value_or(default_dtype),
          .device = &device_of(chosen.device),
          .seed = chosen.has_seed ? std::optional(chosen.seed) : std::nullopt};
}

}  // namespace

tercet_status tercet_random_options_init(tercet_random_options* options, size_t size) {
  return init_options("random_options_init", options, size, kDefaults);
}

tercet_status tercet_random_uniform(const int64_t* shape, int32_t ndim, double low, double high,
                                    const tercet_random_options* options, tercet_array** result) {
  return return_array("random_uniform", result, [&] {
    return random_uniform(request_of(shape, ndim, options, DType::float32), low, high);
  });
}

tercet_status tercet_random_normal(const int64_t* shape, int32_t ndim, double mean, double stddev,
                                   const tercet_random_options* options, tercet_array** result) {
  return return_array("random_normal", result, [&] {
    return random_normal(request_of(shape, ndim, options, DType::float32), mean, stddev);
  });
}

tercet_status tercet_random_integers(const int64_t* shape, int32_t ndim, tercet_scalar low,
                                     tercet_scalar high, tercet_flag endpoint,
                                     const tercet_random_options* options, tercet_array** result) {
  return return_array("random_integers", result, [&] {
    return random_integers(request_of(shape, ndim, options, DType::int64), scalar_of("low", low),
                           scalar_of("high", high), endpoint != 0);
  });
}
