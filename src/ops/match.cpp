#include "ops/match.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "backend/match.hpp"
#include "base/arithmetic.hpp"
#include "core/call.hpp"
#include "core/fail.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/nonzero.hpp"
#include "ops/shape.hpp"

namespace tercet::impl {
namespace {

// The first keeps squared distances exact, and the second keeps a tile's indices within 32 bits.
constexpr std::int64_t kMostBytes = 1 << 15, kMostFloats = 1 << 20;
static_assert(kMostBytes * 255 * 255 < kFar);

void check_descriptors(std::string_view name, const Array& descriptors) {
  check_shape(name, descriptors, {-1, -1}, "[N, D]");
  const DType dtype = descriptors.dtype();
  if (dtype != DType::uint8 && dtype != DType::float32) {
    fail(Fault::type, "{} must be uint8 or float32, not {}", name, dtype);
  }
  const std::int64_t count = descriptors.shape()[0], length = descriptors.shape()[1];
  const std::int64_t longest = dtype == DType::uint8 ? kMostBytes : kMostFloats;
  if (length < 1 || length > longest) {
    fail(Fault::value, "the rows of {} must have from 1 to {} elements of {}, not {}{}", name,
         longest, dtype, length, length == 0 ? "; sift with descriptors=False makes none" : "");
  }
  if (count > kMaxSide) {
    fail(Fault::value, "{} has {} rows, past the limit of {}", name, count, kMaxSide);
  }
}

void check_arguments(const Array& a, const Array& b) {
  check_descriptors("descriptors_a", a);
  check_descriptors("descriptors_b", b);
  if (b.dtype() != a.dtype()) {
    fail(Fault::type, "descriptors_b is {}, but descriptors_a is {}; convert one with astype",
         b.dtype(), a.dtype());
  }
  check_shape("descriptors_b", b, {-1, a.shape()[1]},
              fmt::format("[N, {}], as descriptors_a is", a.shape()[1]));
  check_same_device("descriptors_b", b, "descriptors_a", a);
}

int squared_ratio(double ratio) {
  const bool is_good = ratio > 0 && ratio <= 1;
  if (!is_good) fail(Fault::value, "ratio must be above 0 and at most 1, or none, not {}", ratio);
  return std::max(static_cast<int>(std::lround(ratio * ratio * int{kRatioUnit})), 1);
}

// Zeros at the ends of the rows change no distance.
Array in_whole_chunks(const Array& descriptors) {
  const std::int64_t chunk = kChunkBytes / size_of(descriptors.dtype());
  const std::int64_t count = descriptors.shape()[0], length = descriptors.shape()[1];
  if (length % chunk == 0) {
    return descriptors.layout().offset % chunk == 0 ? contiguous(descriptors)
                                                    : duplicate(descriptors);
  }
  Array padded = zeros({count, round_up(length, chunk)}, descriptors.dtype(), descriptors.device());
  overwrite(slice(padded, 1, 0, length), descriptors);
  return padded;
}

Array find_nearest(const Array& queries, const Array& candidates) {
  Array nearest({queries.shape()[0], sizeof(Nearest) / sizeof(std::int32_t)}, DType::int32,
                queries.device());
  Call call(queries.device());
  call.kernels().match.find_nearest(call, call.read(queries), call.read(candidates),
                                    call.write(nearest));
  return nearest;
}

std::pair<Array, Array> empty_matches(std::int64_t count, Device& device) {
  return {Array({count, 2}, DType::int64, device), Array({count}, DType::float32, device)};
}

}  // namespace

std::pair<Array, Array> match(const Array& a, const Array& b, std::optional<double> ratio,
                              bool cross_check) {
  check_arguments(a, b);
  const MatchCriteria criteria{.squared_ratio = ratio ? squared_ratio(*ratio) : 0,
                               .cross_check = cross_check ? 1 : 0,
                               .is_float = a.dtype() == DType::float32 ? 1 : 0};
  Device& device = a.device();
  if (a.is_empty() || b.is_empty()) return empty_matches(0, device);

  const Array rows_a = in_whole_chunks(a), rows_b = in_whole_chunks(b);
  const Array nearest = find_nearest(rows_a, rows_b);
  const Array reverse = cross_check ? find_nearest(rows_b, rows_a) : nearest;
  const Array is_chosen({a.shape()[0]}, DType::bool_, device);
  Call call(device);
  const MatchKernels& kernels = call.kernels().match;
  kernels.choose(call, call.read(nearest), call.read(reverse), criteria, call.write(is_chosen));

  const Array chosen = flat_nonzero(is_chosen);
  std::pair<Array, Array> matches = empty_matches(chosen.size(), device);
  if (chosen.is_empty()) return matches;
  kernels.collect(call, call.read(nearest), call.read(chosen), criteria, call.write(matches.first),
                  call.write(matches.second));
  return matches;
}

}  // namespace tercet::impl
