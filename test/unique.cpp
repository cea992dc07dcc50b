#include "tercet/unique.hpp"

#include <string>
#include <vector>

#include "reference/sort.hpp"
#include "support/device_test.hpp"
#include "support/views.hpp"

namespace tercet::test {
namespace {

class Unique : public DeviceTest {
 protected:
  static void expect_reference(const Tensor& x) {
    SCOPED_TRACE(to_string(x.shape()) + " " + std::string(dtype_name(x.dtype())));
    const reference::Unique expected = reference::unique(x);
    const Array array = upload(x);
    poison(x.shape(), int64);
    const UniqueAllResult all = unique_all(array);
    const UniqueCountsResult counted = unique_counts(array);
    const UniqueInverseResult inverted = unique_inverse(array);
    for (const Array& values :
         {all.values, counted.values, inverted.values, unique_values(array)}) {
      EXPECT_TRUE(identical(values, expected.values));
    }
    EXPECT_TRUE(identical(all.indices, expected.indices));
    EXPECT_TRUE(identical(all.inverse_indices, expected.inverse_indices));
    EXPECT_TRUE(identical(inverted.inverse_indices, expected.inverse_indices));
    EXPECT_TRUE(identical(all.counts, expected.counts));
    EXPECT_TRUE(identical(counted.counts, expected.counts));
  }
};
TERCET_DEVICE_SUITE(Unique);

TEST_P(Unique, KeepsEachNaNAndTheFirstZero) {
  const UniqueAllResult all =
      unique_all(upload(Tensor({2, 3}, float32, {kNaN, -0.0, 2, 0.0, kNaN, 2})));
  EXPECT_TRUE(identical(all.values, Tensor({4}, float32, {-0.0, 2, kNaN, kNaN})));
  EXPECT_TRUE(identical(all.indices, Tensor({4}, int64, {1, 2, 0, 4})));
  EXPECT_TRUE(identical(all.inverse_indices, Tensor({2, 3}, int64, {2, 0, 1, 0, 3, 1})));
  EXPECT_TRUE(identical(all.counts, Tensor({4}, int64, {2, 2, 1, 1})));
}

TEST_P(Unique, MatchesReferenceForEveryKind) {
  for (const DType dtype : {bool_, int64, float32, complex64}) {
    const std::vector<Number> parts{0.0, -0.0,          kNaN,           -kInfinity,        1,
                                    3,   lowest(dtype), highest(dtype), highest(dtype) - 1};
    Tensor x({7, 43}, dtype);
    for (Index at = 0; at < x.size(); ++at) {
      x.set(at, parts[random.integer(0, 8)], parts[random.integer(0, 8)]);
    }
    expect_reference(x);
  }
}

TEST_P(Unique, MatchesReferenceOnLongArrays) {
  expect_reference(random.uniform({40001}, int64, -100, 100));
}

TEST_P(Unique, TakesEmptyAndSingleElements) {
  for (const Shape& shape : {Shape{0}, Shape{2, 0}, Shape{}, Shape{1, 1}, Shape{2}}) {
    expect_reference(Tensor::filled(shape, float32, 5));
  }
}

TEST_P(Unique, IsRepeatableAndTheSameOnViews) {
  const Op op = [](const Arrays& x) {
    const UniqueAllResult all = unique_all(x[0]);
    return Arrays{all.values, all.indices, all.inverse_indices, all.counts};
  };
  expect_same_on_views(device(), {random.choices({3, 4, 5}, float32, {1, 2, 3, 4})}, {}, op);
  const Array x = upload(random.uniform({40000}, int64, 0, 9000));
  expect_repeatable([&] { return op({x}); });
}

TEST_P(Unique, RefusesMoreThanOneRunCanHold) {
  EXPECT_ERROR(value, "unique_values: x has 4294967296 elements to sort in one run",
               unique_values(broadcast_to(zeros({1}, uint8, device()), {1 << 16, 1 << 16})));
}

}  // namespace
}  // namespace tercet::test
