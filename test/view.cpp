#include "reference/view.hpp"

#include <limits>
#include <optional>

#include "support/device_test.hpp"
#include "support/views.hpp"

namespace tercet::test {
namespace {

using View = DeviceTest;
TERCET_DEVICE_SUITE(View);

TEST_P(View, SlicesAsPythonDoes) {
  const Tensor x = Tensor::counting({2, 5}, int32);
  const Array array = upload(x);
  EXPECT_TRUE(equal(slice(array, -1, {-2, 0, -2}), {{2, 2}, int32, {3, 1, 8, 6}}));

  using Bound = std::optional<Index>;
  const std::vector<Bound> bounds{std::nullopt, -9, -6, -5, -2, 0, 1, 4, 5, 9};
  for (const Bound start : bounds) {
    for (const Bound stop : bounds) {
      for (const Index step : {-7, -2, -1, 1, 3}) {
        EXPECT_TRUE(equal(slice(array, 1, {start, stop, step}),
                          reference::slice(x, 1, {start, stop, step})))
            << testing::PrintToString(start) << ':' << testing::PrintToString(stop) << ':' << step;
      }
    }
  }
}

TEST_P(View, SlicesTakeTheMostExtremeBounds) {
  constexpr Index kLeast = std::numeric_limits<Index>::min();
  constexpr Index kMost = std::numeric_limits<Index>::max();
  const Array x = upload(Tensor::counting({3}, int32));
  EXPECT_TRUE(equal(slice(x, 0, {kLeast, kMost}), Tensor::counting({3}, int32)));
  EXPECT_TRUE(equal(slice(x, 0, {.stop = kLeast}), Tensor({0}, int32)));
  EXPECT_TRUE(equal(slice(x, 0, {.step = kMost}), {{1}, int32, {0}}));
  EXPECT_TRUE(equal(slice(x, 0, {kMost, kLeast, kLeast}), {{1}, int32, {2}}));
}

TEST_P(View, HasTheStridesOfItsLayout) {
  const Array x = zeros({2, 3, 4}, float32, device());
  EXPECT_EQ(x.strides(), Shape({12, 4, 1}));
  EXPECT_EQ(permute_dims(x, {-1, 0, 1}).strides(), Shape({1, 12, 4}));
  EXPECT_EQ(slice(x, 1, {.step = -2}).strides(), Shape({12, -8, 1}));
  EXPECT_EQ(broadcast_to(slice(x, 1, {0, 1}), {5, 2, 7, 4}).strides(), Shape({0, 12, 0, 1}));
  EXPECT_EQ(reshape(slice(x, 2, {.step = 2}), {4, 3}).strides(), Shape({6, 2}));
}

TEST_P(View, BroadcastRepeatsElements) {
  const Array column = upload({{2, 1}, int32, {1, 2}});
  EXPECT_TRUE(equal(broadcast_to(column, {2, 2, 2}), {{2, 2, 2}, int32, {1, 1, 2, 2, 1, 1, 2, 2}}));
  EXPECT_TRUE(equal(broadcast_to(column, {2, 0}), Tensor({2, 0}, int32)));
}

TEST_P(View, ReshapeKeepsRowMajorOrderOfAnyView) {
  for (const auto& [name, view] : views_of(Tensor::counting({2, 3, 1, 4, 6}, int32), device())) {
    const std::vector<Number> values = Tensor(view).numbers();
    for (const Shape& shape : {Shape{144}, Shape{6, 24}, Shape{2, 3, 2, 2, 1, 3, 2}, Shape{9, 16},
                               Shape{1, 24, 6, 1}, Shape{2, 12, 6}}) {
      EXPECT_TRUE(equal(reshape(view, shape), {shape, int32, values})) << name;
    }
  }
}

TEST_P(View, ReshapeInfersOneExtent) {
  EXPECT_EQ(reshape(zeros({2, 6}, uint8, device()), {3, -1, 2}).shape(), Shape({3, 2, 2}));
  EXPECT_EQ(reshape(zeros({0, 6}, uint8, device()), {-1, 2}).shape(), Shape({0, 2}));
  EXPECT_EQ(reshape(zeros({}, uint8, device()), {-1}).shape(), Shape({1}));
}

TEST_P(View, CopiesNothing) {
  const Array x = zeros({64, 64}, float32, device());
  const Index before = memory_info(device()).in_use;
  const Arrays views{reshape(x, {16, -1}),
                     permute_dims(x, {1, 0}),
                     slice(x, 0, {1, 60, 3}),
                     broadcast_to(x, {1000, 64, 64}),
                     reshape(permute_dims(x, {1, 0}), {8, 8, 64}),
                     ascontiguousarray(x),
                     astype(x, float32),
                     x.to_device(device())};
  EXPECT_EQ(memory_info(device()).in_use, before);
}

TEST_P(View, OutlivesTheArrayThatItCameFrom) {
  const Array tail = slice(upload(Tensor::counting({100}, int32)), 0, {.start = -2});
  poison({100}, int32);
  EXPECT_TRUE(equal(tail, {{2}, int32, {98, 99}}));
}

TEST_P(View, RefusesBadArguments) {
  const Array x = zeros({2, 3}, float32, device());
  EXPECT_ERROR(value, "reshape: the 6 elements of a 2x3 array do not fill the shape 4x-1",
               reshape(x, {4, -1}));
  EXPECT_ERROR(value, "reshape: only one extent may be -1", reshape(x, {-1, -1}));
  EXPECT_ERROR(value, "reshape: -1 in the shape 0x-1 is ambiguous",
               reshape(slice(x, 0, {.stop = 0}), {0, -1}));
  EXPECT_ERROR(value, "permute_dims: a 2x3 array needs 2 axes, not 1", permute_dims(x, {0}));
  EXPECT_ERROR(value, "permute_dims: axis 1 is given twice", permute_dims(x, {1, -1}));
  EXPECT_ERROR(index, "permute_dims: axis 2 is out of range for 2 dimensions",
               permute_dims(x, {0, 2}));
  EXPECT_ERROR(value, "broadcast_to: a 2x3 array does not broadcast to 4x3",
               broadcast_to(x, {4, 3}));
  EXPECT_ERROR(value, "broadcast_to: a 2x3 array does not broadcast to 3", broadcast_to(x, {3}));
  EXPECT_ERROR(index, "slice: axis -3 is out of range for 2 dimensions", slice(x, -3, {}));
  EXPECT_ERROR(value, "slice: step must not be 0", slice(x, 0, {.step = 0}));
}

TEST_P(View, MovesAddsRemovesAndFlipsAxes) {
  const Tensor x = Tensor::counting({2, 1, 3, 4}, int32);
  const Array array = upload(x);
  EXPECT_TRUE(equal(moveaxis(array, 0, -1), reference::permute_dims(x, {1, 2, 3, 0})));
  EXPECT_TRUE(equal(moveaxis(array, {3, 0}, {0, 2}), reference::permute_dims(x, {3, 1, 0, 2})));
  EXPECT_TRUE(equal(matrix_transpose(array), reference::permute_dims(x, {0, 1, 3, 2})));
  EXPECT_TRUE(equal(expand_dims(array, {-1, 0}), Tensor::counting({1, 2, 1, 3, 4, 1}, int32)));
  EXPECT_TRUE(equal(squeeze(expand_dims(array), 2), Tensor::counting({1, 2, 3, 4}, int32)));
  EXPECT_TRUE(equal(squeeze(expand_dims(array)), Tensor::counting({2, 3, 4}, int32)));
  EXPECT_TRUE(equal(flip(array, -2), reference::slice(x, 2, {.step = -1})));
  EXPECT_TRUE(equal(flip(array), flip(array, {0, 2, 3})));
  EXPECT_TRUE(equal(flip(array, Shape{}), x));
  EXPECT_ERROR(value, "moveaxis: source has 2 axes, but destination has 1",
               moveaxis(array, {0, 1}, 2));
  EXPECT_ERROR(value, "squeeze: axis 0 of a 2x1x3x4 array has extent 2, not 1", squeeze(array, 0));
  EXPECT_ERROR(value, "flip: axis 3 is given twice", flip(array, {3, -1}));
  EXPECT_ERROR(index, "expand_dims: axis 5 is out of range", expand_dims(array, 5));
  EXPECT_ERROR(value, "matrix_transpose: x must be [..., M, N]",
               matrix_transpose(reshape(array, {-1})));
}

TEST_P(View, BroadcastsArraysTogether) {
  const Array column = upload({{2, 1}, int8, {1, 2}}), row = upload({{3}, float32, {4, 5, 6}});
  const Arrays both = broadcast_arrays({column, row});
  EXPECT_TRUE(equal(both.at(0), {{2, 3}, int8, {1, 1, 1, 2, 2, 2}}));
  EXPECT_TRUE(equal(both.at(1), {{2, 3}, float32, {4, 5, 6, 4, 5, 6}}));
  EXPECT_ERROR(value, "the shapes 3 and 2 do not broadcast",
               broadcast_arrays({row, squeeze(column)}));
}

}  // namespace
}  // namespace tercet::test
