#include "ops/random.hpp"

#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <system_error>

#include "backend/random.hpp"
#include "core/call.hpp"
#include "core/fail.hpp"
#include "ops/checks.hpp"
#include "ops/float_format.hpp"

namespace tercet::impl {
namespace {

// The system is asked each time: state kept here would be shared with a forked child.
std::uint64_t fresh_seed() {
  std::uint64_t seed = 0;
  if (getentropy(&seed, sizeof seed) != 0) {
    fail(Fault::runtime, "the system gave no seed ({}); pass one",
         std::generic_category().message(errno));
  }
  return seed;
}

template <class Kernel, class... Parameters>
Array draw(const RandomRequest& request, Kernel kernel, const Parameters&... parameters) {
  Array result(request.shape, request.dtype, *request.device);
  if (result.is_empty()) return result;
  const std::uint64_t seed = request.seed ? *request.seed : fresh_seed();
  Call call(result.device());
  (call.kernels().random.*kernel)(call, call.write(result), seed, parameters...);
  return result;
}

FloatFormat format_of(DType dtype) {
  check_kinds("the result", dtype, kReal);
  return float_format(dtype);
}

Whole whole_of(std::string_view name, const Scalar& scalar) {
  if (!is(scalar.dtype(), kInteger)) {
    fail(Fault::type, "{} must be an integer, not the {} {}", name, scalar.dtype(), scalar.text());
  }
  return scalar.whole();
}

void check_whole(std::string_view name, Whole value, Whole low, Whole high, DType dtype) {
  if (value < low || value > high) {
    fail(Fault::value, "{} must be from {} to {} for {}, not {}", name, low, high, dtype, value);
  }
}

}  // namespace

Array random_uniform(const RandomRequest& request, double low, double high) {
  const FloatFormat format = format_of(request.dtype);
  check_range("low", low, -format.greatest(), format.greatest());
  check_range("high", high, -format.greatest(), format.greatest());
  if (low >= high) fail(Fault::value, "high must be greater than low, {}, not {}", low, high);

  const Interval interval{.half_low = low / 2,
                          .half_length = high / 2 - low / 2,
                          .first = format.round_up(low),
                          .last = -format.round_up(-std::nextafter(high, low))};
  if (interval.first > interval.last) {
    fail(Fault::value, "[low, high) is [{}, {}), which holds no {} number", low, high,
         request.dtype);
  }
  return draw(request, &RandomKernels::uniform, interval);
}

Array random_normal(const RandomRequest& request, double mean, double stddev) {
  const double greatest = format_of(request.dtype).greatest();
  check_range("mean", mean, -greatest, greatest);
  check_range("stddev", stddev, 0, greatest);
  return draw(request, &RandomKernels::normal, mean, stddev);
}

Array random_integers(const RandomRequest& request, const Scalar& low, const Scalar& high,
                      bool includes_high) {
  const DType dtype = request.dtype;
  check_kinds("the result", dtype, kInteger);
  const Whole lowest = lowest_of(dtype), highest = highest_of(dtype);
  const Whole first = whole_of("low", low), bound = whole_of("high", high);
  const int excluded = includes_high ? 0 : 1;
  check_whole("low", first, lowest, highest, dtype);
  check_whole("high", bound, first + excluded, highest + excluded, dtype);

  const Whole count = bound - excluded - first + 1;
  IntegerRange range{static_cast<std::uint64_t>(first), static_cast<std::uint64_t>(count), 0};
  range.threshold = (Whole{1} << (takes_two_words(range) ? 64 : 32)) % count;
  return draw(request, &RandomKernels::integers, range);
}

}  // namespace tercet::impl
