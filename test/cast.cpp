#include <algorithm>
#include <cmath>

#include "support/device_test.hpp"
#include "support/views.hpp"

namespace tercet::test {
namespace {

// The ends of every dtype's range with their neighbours, and whatever else converts specially.
std::vector<Number> edge_values() {
  std::vector<Number> values{0,      -0.0,    0.4,     0.5,  0.999,     1,        1.5,   2.5,
                             100.75, 0x1p-24, 0x1p-25, 1e-7, 0x1p-133,  0x1p-149, 1e-50, 1e-310,
                             65519,  65520,   1e30,    1e39, kInfinity, kNaN};
  for (const DType dtype : kOrderedDTypes) {
    const Number top = highest(dtype);
    const Number step = spacing(dtype, top);
    values.insert(values.end(), {top - step, top, top + step / 4, top + step / 2, top + step,
                                 top + 2 * step, top * (1 - 0x1p-24), top * (1 - 0x1p-53)});
  }
  for (const Number value : std::vector(values)) values.push_back(-value);
  return values;
}

Tensor every_value_of(DType dtype) {
  Tensor result({1 << 16}, dtype);
  std::ranges::copy(Tensor::counting({1 << 16}, uint16).bytes(), result.bytes().begin());
  return result;
}

// The points midway between neighbouring values of a 16-bit float, each moved by `nudge` of itself.
Tensor midpoints_of(DType narrow, DType dtype, Number nudge) {
  std::vector<Number> midpoints;
  for (const Number value : every_value_of(narrow).numbers()) {
    if (!std::isfinite(value)) continue;
    midpoints.push_back((value + std::copysign(spacing(narrow, value) / 2, value)) * (1 + nudge));
  }
  return {{std::ssize(midpoints)}, dtype, midpoints};
}

class Cast : public DeviceTest {
 protected:
  static void check(const Tensor& x, DType dtype) {
    const Array source = upload(x);
    poison(x.shape(), dtype);
    EXPECT_TRUE(equal(astype(source, dtype), x.as(dtype))) << "from " << dtype_name(x.dtype());
  }

  static void check_to_every_dtype(const Tensor& x) {
    for (const DType dtype : supported(kAllDTypes)) {
      if (!is_complex(x.dtype()) || is_complex(dtype) || dtype == bool_) check(x, dtype);
    }
  }
};
TERCET_DEVICE_SUITE(Cast);

TEST_P(Cast, FollowsTheStatedRules) {
  const auto cast = [](const Tensor& x, DType dtype) { return astype(upload(x), dtype); };
  EXPECT_TRUE(equal(cast({{3}, int32, {-1, 256, 300}}, uint8), {{3}, uint8, {255, 0, 44}}));
  EXPECT_TRUE(equal(cast({{5}, float32, {-1.9, 1.9, 300, -kInfinity, kNaN}}, int8),
                    {{5}, int8, {-1, 1, 127, -128, 0}}));
  EXPECT_TRUE(equal(cast({{3}, float32, {-0.0, 0.1, kNaN}}, bool_), {{3}, bool_, {0, 1, 1}}));

  const Tensor halves = cast({{4}, float32, {1, -2049, 65520, 0x1p-24}}, float16);
  const Tensor half_bits({4}, uint16, {0x3c00, 0xe800, 0x7c00, 0x0001});
  EXPECT_TRUE(std::ranges::equal(halves.bytes(), half_bits.bytes()));
  const Tensor brain_floats = cast({{3}, float32, {1, 257, -259}}, bfloat16);
  const Tensor brain_bits({3}, uint16, {0x3f80, 0x4380, 0xc382});
  EXPECT_TRUE(std::ranges::equal(brain_floats.bytes(), brain_bits.bytes()));
}

TEST_P(Cast, ConvertsEdgeValuesBetweenAllDTypes) {
  const std::vector<Number> values = edge_values();
  for (const DType dtype : supported(kAllDTypes)) {
    Tensor x({2, std::ssize(values)}, dtype);
    for (Index at = 0; at < std::ssize(values); ++at) {
      x.set(at, values[at], 0);
      x.set(std::ssize(values) + at, 0, values[at]);
    }
    check_to_every_dtype(x);
  }
}

TEST_P(Cast, ConvertsRandomBitsBetweenAllDTypes) {
  for (const DType dtype : supported(kAllDTypes)) check_to_every_dtype(random.bits({2003}, dtype));
}

TEST_P(Cast, ConvertsEverySixteenBitFloat) {
  for (const DType narrow : {float16, bfloat16}) {
    const Tensor x = every_value_of(narrow);
    for (const DType dtype :
         supported(std::array{bool_, int32, float16, bfloat16, float32, float64})) {
      check(x, dtype);
    }
    check(x.as(float32), narrow);
  }
}

TEST_P(Cast, RoundsOnceAroundEveryTieOfTheSixteenBitFloats) {
  for (const DType narrow : {float16, bfloat16}) {
    for (const Number side : {-1, 0, 1}) {
      check(midpoints_of(narrow, float32, side * 0x1p-23), narrow);
      // A stop at float32 would move these onto the tie.
      if (device().has_float64()) check(midpoints_of(narrow, float64, side * 0x1p-45), narrow);
    }
  }
}

TEST_P(Cast, RoundsWideIntegersOnce) {
  for (const DType target : supported(kFloatDTypes)) {
    std::vector<Number> values;
    for (int power = 9; power < 64; ++power) {
      const Number base = std::ldexp(Number{1}, power);
      for (const Number steps : {0.5, 1.5}) {
        const Number tie = base + steps * spacing(target, base);
        values.insert(values.end(), {tie - 1, tie, tie + 1, 1 - tie, -tie, -tie - 1});
      }
    }
    for (const DType dtype : {int32, uint32, int64, uint64}) {
      check({{std::ssize(values)}, dtype, values}, target);
    }
  }
}

TEST_P(Cast, ConvertsEveryLength) {
  for (Index length = 0; length <= 130 && !HasFailure(); ++length) {
    check(random.bits({length}, uint8), float32);
    check(random.bits({length}, float32), float16);
    check(random.uniform({length}, float32, -10, 300), uint8);
  }
  check(random.uniform({1'000'003}, float32), float16);
}

TEST_P(Cast, IsTheSameOnViews) {
  for (const DType dtype : {uint8, float16, float32}) {
    expect_same_on_views(device(), {random.pixels({3, 9, 37}, dtype)}, {0}, [](const Arrays& in) {
      return Arrays{astype(in[0], uint8), astype(in[0], float16), astype(in[0], float32)};
    });
  }
}

TEST_P(Cast, RefusesToDropAnImaginaryPart) {
  const Array x = zeros({2}, complex64, device());
  for (const DType dtype : kOrderedDTypes) {
    EXPECT_ERROR(type,
                 "astype: converting complex64 to " + std::string(dtype_name(dtype)) +
                     " would drop the imaginary part",
                 astype(x, dtype));
  }
}

}  // namespace
}  // namespace tercet::test
