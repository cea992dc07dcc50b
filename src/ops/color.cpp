#include "ops/color.hpp"

#include <array>

#include "core/fail.hpp"
#include "ops/checks.hpp"
#include "ops/elementwise.hpp"
#include "ops/shape.hpp"

namespace tercet::impl {
namespace {

using Channels = std::array<Array, 3>;

constexpr std::array kShares{0.299, 0.587, 0.114};
constexpr std::array kThousandths{299, 587, 114};

template <class Change>
Channels each_of(const Channels& rgb, const Change& change) {
  return {change(rgb[0]), change(rgb[1]), change(rgb[2])};
}

template <class Weight>
Array weighted_sum(const Channels& rgb, const std::array<Weight, 3>& weights, DType dtype) {
  const auto term = [&](int at) {
    return apply(Function::multiply, {cast(rgb[at], dtype), weights[at]});
  };
  return apply(Function::add, {apply(Function::add, {term(0), term(1)}), term(2)});
}

Array rounded_mean(const Channels& rgb, DType dtype) {
  const Array sum = weighted_sum(rgb, kThousandths, dtype);
  return apply(Function::floor_divide, {apply(Function::add, {sum, 500}), 1000});
}

// A mean lies between its terms, so no result needs to be saturated.
Array gray_of(const Channels& rgb, DType dtype) {
  if (is(dtype, kReal)) return weighted_sum(rgb, kShares, real_for(dtype));
  if (dtype == DType::uint8) {
    // Vectors cannot divide integers. float32 holds this sum exactly, and the extra half keeps the
    // product clear of the whole numbers at which the caller's cast truncates.
    const Array sum = weighted_sum(rgb, kThousandths, DType::float32);
    return apply(Function::multiply, {apply(Function::add, {sum, 500.5}), 0.001});
  }
  if (size_of(dtype) <= 2) return rounded_mean(rgb, DType::int32);

  // The sum of thousandths could overflow, so the thousands are weighed apart from the rest.
  const auto parts = [&](Function part) {
    return each_of(rgb, [&](const Array& channel) { return apply(part, {channel, 1000}); });
  };
  return apply(Function::add, {weighted_sum(parts(Function::floor_divide), kThousandths, dtype),
                               rounded_mean(parts(Function::remainder), dtype)});
}

}  // namespace

Array rgb_to_gray(const Array& image) {
  if (image.rank() < 3 || image.shape()[-3] < 1 || image.shape()[-3] > 4) {
    fail(Fault::value, "image must be [..., C, H, W] with 1 to 4 channels, but its shape is {}",
         image.shape());
  }
  check_ordered("image", image);
  const auto channel = [&](int at) { return slice(image, -3, at, at + 1); };
  if (image.shape()[-3] < 3) return channel(0);
  return cast(gray_of({channel(0), channel(1), channel(2)}, image.dtype()), image.dtype());
}

}  // namespace tercet::impl
