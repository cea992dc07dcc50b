// Arrays of random numbers.
#include "tercet/c/random.h"
#include "families.hpp"

namespace tercet::python {
namespace {

tercet_random_options random_options(Call& call) {
  auto options = defaults(tercet_random_options_init);
  options.has_seed = !call.skip_none();
  if (options.has_seed) options.seed = call.seed("an integer or None");
  options.dtype = call.dtype();
  options.device = call.device();
  return options;
}

nb::object uniform(Call& call) {
  const auto [shape, ndim] = call.integers("shape");
  const double low = call.real("low");
  const double high = call.real("high");
  const auto options = random_options(call);
  return run(tercet_random_uniform, shape, ndim, low, high, &options);
}

nb::object normal(Call& call) {
  const auto [shape, ndim] = call.integers("shape");
  const double mean = call.real("mean");
  const double stddev = call.real("stddev");
  const auto options = random_options(call);
  return run(tercet_random_normal, shape, ndim, mean, stddev, &options);
}

nb::object integers(Call& call) {
  const auto [shape, ndim] = call.integers("shape");
  const tercet_scalar low = call.scalar("low");
  const tercet_scalar high = call.scalar("high");
  const tercet_flag endpoint = call.flag("endpoint");
  const auto options = random_options(call);
  return run(tercet_random_integers, shape, ndim, low, high, endpoint, &options);
}

}  // namespace

void define_random(nb::module_& module) {
  define(module, {
                     {"uniform", uniform},
                     {"normal", normal},
                     {"integers", integers},
                 });
}

}  // namespace tercet::python
