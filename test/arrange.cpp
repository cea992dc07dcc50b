#include <functional>

#include "reference/view.hpp"
#include "support/device_test.hpp"
#include "support/views.hpp"

namespace tercet::test {
namespace {

using Arrange = DeviceTest;
TERCET_DEVICE_SUITE(Arrange);

// A matrix whose elements come from x. A source row or column that is negative gives 0.
Tensor rearranged(const Tensor& x, Index rows, Index columns,
                  const std::function<Index(Index)>& row_of,
                  const std::function<Index(Index)>& column_of) {
  std::vector<Index> sources;
  for (Index at = 0; at < rows * columns; ++at) {
    const Index row = row_of(at / columns), column = column_of(at % columns);
    sources.push_back(row < 0 || column < 0 ? -1 : row * x.extent(1) + column);
  }
  return x.gather({rows, columns}, sources);
}

Index same(Index position) { return position; }

// Walks in from outside, one border at a time.
Index padded_source(PadMode mode, Index position, Index extent) {
  while (position < 0 || position >= extent) {
    const Index edge = position < 0 ? 0 : extent - 1, inward = position < 0 ? 1 : -1;
    if (mode == PadMode::constant) return -1;
    if (mode == PadMode::edge || extent == 1) return edge;
    if (mode == PadMode::wrap) position += inward * extent;
    if (mode == PadMode::reflect) position = 2 * edge - position;
    if (mode == PadMode::symmetric) position = 2 * edge - position - inward;
  }
  return position;
}

TEST_P(Arrange, ConcatJoinsAndPromotes) {
  const Array a = upload({{2, 1}, int8, {1, -2}}), b = upload({{2, 2}, uint8, {3, 4, 5, 255}});
  EXPECT_TRUE(equal(concat({a, zeros({2, 0}, bool_, device()), b}, -1),
                    {{2, 3}, int16, {1, 3, 4, -2, 5, 255}}));
  EXPECT_TRUE(equal(concat({a, a}), {{4, 1}, int8, {1, -2, 1, -2}}));
  EXPECT_TRUE(equal(concat({b[{0, 0}], b}, std::nullopt), {{5}, uint8, {3, 3, 4, 5, 255}}));
  EXPECT_ERROR(value, "concat: the shapes 2x1 and 2x2 may differ only on axis 0", concat({a, b}));
  EXPECT_ERROR(value, "concat: there must be at least one array", concat({}));
  EXPECT_ERROR(value, "concat: arrays[1] is null", concat({a, Array()}));
  EXPECT_ERROR(index, "concat: axis 2 is out of range for 2 dimensions", concat({a, a}, 2));
}

TEST_P(Arrange, StackUndoesUnstack) {
  const Tensor x = random.bits({3, 4, 5}, int16);
  for (const Index axis : {0, 1, -1}) {
    const Arrays parts = unstack(upload(x), axis);
    ASSERT_EQ(std::ssize(parts), x.extent(axis));
    EXPECT_TRUE(identical(stack(parts, axis), x));
  }
  EXPECT_TRUE(identical(stack(unstack(upload(x)), 2), reference::permute_dims(x, {1, 2, 0})));
  EXPECT_TRUE(unstack(zeros({0, 3}, int8, device())).empty());
  EXPECT_ERROR(value, "stack: the arrays must have one shape, not 3x4x5 and 4x5",
               stack({upload(x), upload(x)[0]}));
  EXPECT_ERROR(index, "unstack: axis 3 is out of range", unstack(upload(x), 3));
}

TEST_P(Arrange, TileAndRepeat) {
  const Tensor x = random.bits({3, 5}, float32);
  const Array array = upload(x);
  EXPECT_TRUE(identical(
      tile(array, {2, 3}),
      rearranged(x, 6, 15, [](Index y) { return y % 3; }, [](Index c) { return c % 5; })));
  EXPECT_TRUE(identical(tile(array, {2, 1, 1})[1], x));
  EXPECT_EQ(tile(array, {0}).shape(), (Shape{3, 0}));
  EXPECT_EQ(tile(zeros(Shape(8, 1), int8, device()), Shape(8, 2)).shape(), Shape(8, 2));
  EXPECT_TRUE(
      identical(repeat(array, 2, 0), rearranged(x, 6, 5, [](Index y) { return y / 2; }, same)));
  EXPECT_TRUE(
      identical(repeat(array, 3, -1), rearranged(x, 3, 15, same, [](Index c) { return c / 3; })));
  EXPECT_TRUE(identical(repeat(array, 2), reshape(repeat(array, 2, 1), {30})));
  EXPECT_ERROR(value, "tile: cannot repeat something -1 times", tile(array, {-1}));
  EXPECT_ERROR(value, "is too large", tile(array, {1LL << 40, 1LL << 40}));
  EXPECT_ERROR(type, "repeat: repeats must have an integer dtype", repeat(array, 1.5));
}

TEST_P(Arrange, RepeatTakesACountForEach) {
  const Array x = upload(Tensor::counting({2, 3}, int32));
  const auto counts = [](const std::vector<Number>& values) {
    return upload({{std::ssize(values)}, int64, values});
  };
  EXPECT_TRUE(equal(repeat(x, counts({2, 0, 1}), 1), {{2, 3}, int32, {0, 0, 2, 3, 3, 5}}));
  EXPECT_TRUE(equal(repeat(x, counts({2}), 0), repeat(x, 2, 0)));
  EXPECT_EQ(repeat(x, counts({0, 0}), 0).shape(), (Shape{0, 3}));
  EXPECT_EQ(repeat(x[Slice{0, 0}], counts({1LL << 40, 1, 0}), 1).shape(),
            (Shape{0, (1LL << 40) + 1}));
  EXPECT_ERROR(value, "repeat: cannot repeat something -1 times", repeat(x, counts({3, -1}), 0));
  EXPECT_ERROR(value, "repeat: cannot repeat something",
               repeat(x, counts({highest(int64), highest(int64), 3}), 1));
  EXPECT_ERROR(value, "repeat: repeats must hold 1 or 6 counts", repeat(x, counts({1, 1})));
}

TEST_P(Arrange, RollWrapsAround) {
  const Tensor x = random.bits({3, 5}, int16);
  for (const Index shift : {-11, -1, 0, 2, 15}) {
    const auto from = [=](Index extent) {
      return [=](Index at) { return (at - shift + 15) % extent; };
    };
    EXPECT_TRUE(identical(roll(upload(x), shift, {0, 1}), rearranged(x, 3, 5, from(3), from(5))));
    EXPECT_TRUE(
        identical(roll(upload(x), {0, shift}, {0, -1}), rearranged(x, 3, 5, same, from(5))));
  }
  EXPECT_TRUE(
      equal(roll(upload(Tensor::counting({2, 2}, int16)), 1), {{2, 2}, int16, {3, 0, 1, 2}}));
  EXPECT_EQ(roll(zeros({0}, int8, device()), 3).size(), 0);
  EXPECT_ERROR(value, "roll: there are 2 shifts for 1 axes", roll(upload(x), {1, 2}, 0));
}

TEST_P(Arrange, PadExtendsInEveryModeByAnyWidth) {
  using enum PadMode;
  for (const PadMode mode : {constant, edge, reflect, symmetric, wrap}) {
    for (const Shape& shape : {Shape{3, 5}, Shape{1, 2}}) {
      const Tensor x = random.bits(shape, float32);
      const Tensor expected = rearranged(
          x, shape[0] + 8, shape[1] + 13,
          [&](Index y) { return padded_source(mode, y - 7, shape[0]); },
          [&](Index c) { return padded_source(mode, c - 2, shape[1]); });
      poison(expected.shape(), float32);
      EXPECT_TRUE(identical(pad(upload(x)[newaxis], {{0, 0}, {7, 1}, {2, 11}}, {.mode = mode})[0],
                            expected));
    }
  }
  const Array nothing = zeros({0}, int8, device());
  EXPECT_TRUE(equal(pad(nothing, 1, {.constant_values = -3}), {{2}, int8, {-3, -3}}));
  EXPECT_ERROR(value, "pad: axis 0 is empty, so only a constant can extend it",
               pad(nothing, 1, {.mode = edge}));
  EXPECT_ERROR(value, "pad: widths must not be negative", pad(nothing, -1));
  EXPECT_ERROR(value, "pad: there are widths for 2 axes", pad(nothing, {{1, 1}, {1, 1}}));
  EXPECT_ERROR(value, "is too large", pad(nothing, std::numeric_limits<Index>::max()));
}

TEST_P(Arrange, PadGivesALonePairToEveryAxis) {
  const Array x = upload({{1, 1}, int8, {5}});
  EXPECT_TRUE(equal(pad(x, {0, 1}), {{2, 2}, int8, {5, 0, 0, 0}}));
  EXPECT_TRUE(equal(pad(x, {{1, 0}}), {{2, 2}, int8, {0, 0, 0, 5}}));
}

TEST_P(Arrange, DiffSubtractsNeighbours) {
  const Array x = upload({{2, 3}, uint8, {1, 4, 9, 0, 9, 9}});
  EXPECT_TRUE(equal(diff(x), {{2, 2}, uint8, {3, 5, 9, 0}}));
  EXPECT_TRUE(equal(diff(x, {.axis = 0}), {{1, 3}, uint8, {255, 5, 0}}));
  EXPECT_TRUE(equal(diff(x[0], {.n = 2, .prepend = x[{1, 0}], .append = x[{1, Slice{2}}]}),
                    {{3}, uint8, {2, 2, 251}}));
  EXPECT_TRUE(equal(diff(astype(x[1], bool_)), {{2}, bool_, {1, 0}}));
  EXPECT_TRUE(equal(diff(x, {.n = 0}), x));
  EXPECT_EQ(diff(x, {.n = 1LL << 60}).shape(), (Shape{2, 0}));
  EXPECT_ERROR(value, "diff: n must not be negative", diff(x, {.n = -1}));
}

TEST_P(Arrange, IsTheSameOnViews) {
  expect_same_on_views(device(), {random.bits({2, 3, 12}, float32)}, {0}, [](const Arrays& in) {
    const Array& x = in[0];
    return Arrays{concat({x, x}, 1), stack({x, x}, 2),
                  tile(x, {2, 2}),   repeat(x, 2, 1),
                  roll(x, 5, -1),    pad(x, {{0, 0}, {2, 2}, {3, 3}}, {.mode = PadMode::reflect})};
  });
}

}  // namespace
}  // namespace tercet::test
