#include "reference/index.hpp"

#include <algorithm>
#include <limits>

#include "support/device_test.hpp"
#include "support/process.hpp"
#include "support/views.hpp"

namespace tercet::test {
namespace {

using reference::Key;

class Subscripting : public DeviceTest {
 protected:
  static Array integers(const Shape& shape, const std::vector<Number>& values) {
    return upload({shape, int64, values});
  }

  static std::vector<Subscript> on_device(const std::vector<Key>& keys) {
    std::vector<Subscript> subscripts;
    for (const Key& key : keys) {
      std::visit(
          [&]<class Kind>(const Kind& kind) {
            if constexpr (std::is_same_v<Kind, Tensor>) {
              subscripts.emplace_back(upload(kind));
            } else {
              subscripts.emplace_back(kind);
            }
          },
          key);
    }
    return subscripts;
  }

  Tensor indices(const Shape& shape, Index extent) {
    Tensor result(shape, int64);
    for (Index at = 0; at < result.size(); ++at)
      result.set(at, random.integer(-extent, extent - 1));
    return result;
  }

  // Either one mask, or index arrays that broadcast together.
  std::vector<Key> random_keys(const Shape& shape, int most_arrays) {
    std::vector<Key> keys;
    bool has_ellipsis = false, is_masked = random.one_in(3);
    for (std::size_t axis = 0; axis < shape.size() && (has_ellipsis || !random.one_in(6));) {
      if (keys.size() < 2 && random.one_in(6)) keys.emplace_back(newaxis);
      const Index extent = shape[axis], choice = random.integer(0, 5);
      const Index left = std::ssize(shape) - static_cast<Index>(axis);
      if (choice == 0 && !std::exchange(has_ellipsis, true)) {
        keys.emplace_back(ellipsis);
        axis += random.integer(0, left);
      } else if (choice <= 1) {
        keys.emplace_back(random.integer(-extent, extent - 1));
        ++axis;
      } else if (choice <= 3 || most_arrays == 0) {
        keys.emplace_back(Slice{random.integer(-7, 2), std::nullopt, random.pick({1, 1, 2, -1})});
        ++axis;
      } else if (is_masked) {
        const auto first = shape.begin() + static_cast<Index>(axis);
        const Index rank = random.integer(0, std::min<Index>(left, 2));
        keys.emplace_back(random.choices(Shape(first, first + rank), bool_, {0, 1, 1}));
        axis += rank;
        most_arrays = 0;
      } else {
        keys.emplace_back(indices(random.one_in(2) ? Shape{3} : Shape{2, 1}, extent));
        ++axis;
        --most_arrays;
      }
    }
    return keys;
  }

  void check(const Tensor& x, const std::vector<Key>& keys, Array array) {
    const reference::Places places = reference::places_of(x.shape(), keys);
    const std::vector<Subscript> subscripts = on_device(keys);
    poison(places.shape, x.dtype());
    EXPECT_TRUE(identical(array[subscripts], x.gather(places.shape, places.positions)));

    const Tensor values = random.bits(places.shape, x.dtype());
    Tensor expected = x;
    const auto width = static_cast<Index>(dtype_size(x.dtype()));
    for (Index at = 0; at < values.size(); ++at) {
      std::ranges::copy(values.element(at),
                        expected.bytes().begin() + places.positions[at] * width);
    }
    array.set(subscripts, upload(values));
    EXPECT_TRUE(identical(array, expected));
  }
};
TERCET_DEVICE_SUITE(Subscripting);

TEST_P(Subscripting, PlacesTheAxesOfIndicesAsNumPyDoes) {
  const Array x = zeros({2, 3, 4, 5}, int32, device());
  const Array i = zeros({7}, int64, device());
  const Slice all;
  EXPECT_EQ((x[{1, ellipsis, newaxis, Slice{.step = -2}}].shape()), (Shape{3, 4, 1, 3}));
  EXPECT_EQ((x[{all, i, 0}].shape()), (Shape{2, 7, 5}));
  EXPECT_EQ((x[{0, all, i}].shape()), (Shape{7, 3, 5}));
  EXPECT_EQ((x[{all, 0, ellipsis, i, all}].shape()), (Shape{7, 2, 5}));
  EXPECT_EQ((x[{all, ones({3, 4}, bool_, device())}].shape()), (Shape{2, 12, 5}));
  EXPECT_EQ(x[zeros({}, bool_, device())].shape(), (Shape{0, 2, 3, 4, 5}));
  EXPECT_EQ(x[i[0]].shape(), (Shape{3, 4, 5}));
  EXPECT_EQ(x[zeros({0}, int64, device())].shape(), (Shape{0, 3, 4, 5}));
}

// Combining index arrays takes a kernel for each way in which they broadcast.
TEST_P(Subscripting, MatchesReferenceOnRandomSubscripts) {
  for (int round = 0; round < 300 && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    Shape shape(random.integer(0, 4));
    for (Index& extent : shape) extent = random.pick({1, 2, 4, 9});
    const Tensor x = random.bits(shape, int32);
    check(x, random_keys(shape, is_cpu() || round < 40 ? 3 : 1), upload(x));
  }
}

// The two index arrays become one, along all 2^24 elements from the first corner to the last.
TEST_P(Subscripting, PicksFromAHugeBroadcastWithoutOverflow) {
  constexpr Index kSide = 1 << 12, kBatch = Index{1} << 40;
  const Slice ends{.step = kSide - 1};
  const Array corners = zeros({kSide, kSide}, uint8, device())[{ends, ends}];
  const Array none = zeros({0}, int64, device());
  EXPECT_EQ((broadcast_to(corners, {kBatch, 2, 2})[{Slice{}, none, none}].shape()),
            (Shape{kBatch, 0}));
}

TEST_P(Subscripting, MovesEveryWidth) {
  for (const DType dtype : supported(kDTypeOfEachWidth)) {
    for (const Index width : {1, 3, 16, 4099}) {
      const Tensor x = random.bits({23, width}, dtype);
      check(x, {indices({40}, 23)}, upload(x));
      check(x, {Slice{}, indices({5000}, width)}, upload(x));
    }
  }
}

TEST_P(Subscripting, WorksInPlaceOnViews) {
  const Tensor x = random.bits({3, 4, 6}, int32);
  for (const std::vector<Key>& keys :
       {std::vector<Key>{indices({5}, 3), Slice{}, indices({5}, 6)},
        std::vector<Key>{Slice{1}, random.choices({4, 6}, bool_, {0, 1})}}) {
    for (NamedView& view : views_of(x, device())) {
      SCOPED_TRACE(view.name);
      const Tensor shown = view.array;
      check(shown, keys, std::move(view.array));
    }
  }
}

TEST_P(Subscripting, AssignmentBroadcastsAndConverts) {
  Array x = zeros({2, 3}, int16, device());
  x.set(0, 7.9);
  x.set({ellipsis, -1}, upload({{1, 1, 2}, float32, {1.5, -2}}));
  x.set({1, integers({2}, {0, 1})}, 4);
  EXPECT_TRUE(equal(x, {{2, 3}, int16, {7, 7, 1, 4, 4, -2}}));
  x.set(x < 2, 0);
  x.set(x == 4, upload({{2}, int8, {5, 6}}));
  EXPECT_TRUE(equal(x, {{2, 3}, int16, {7, 7, 0, 5, 6, 0}}));
}

TEST_P(Subscripting, AssignmentChangesNoOtherArray) {
  const Tensor original = Tensor::counting({4}, int32);
  Array x = upload(original);
  const Array copy = x, earlier = x[Slice{0, 2}];
  Array tail = x[Slice{2}];
  tail.set(0, -1);
  x.set(1, -2);
  EXPECT_TRUE(equal(x, {{4}, int32, {0, -2, 2, 3}}));
  EXPECT_TRUE(equal(tail, {{2}, int32, {-1, 3}}));
  EXPECT_TRUE(equal(copy, original));
  EXPECT_TRUE(equal(earlier, {{2}, int32, {0, 1}}));
  static_assert(!std::is_assignable_v<decltype(x[0]), Array>, "x[0] = y would be lost");
}

TEST_P(Subscripting, TheRightSideIsReadBeforeAnythingIsWritten) {
  Array x = upload(Tensor::counting({5}, int64));
  x.set(Slice{1}, x[Slice{.stop = -1}]);
  EXPECT_TRUE(equal(x, {{5}, int64, {0, 0, 1, 2, 3}}));
  x.set(Slice{.step = -1}, x);
  EXPECT_TRUE(equal(x, {{5}, int64, {3, 2, 1, 0, 0}}));
  x.set(x, integers({5}, {10, 11, 12, 13, 14}));
  EXPECT_TRUE(equal(x, {{5}, int64, {14, 12, 11, 10, 0}}));
}

TEST_P(Subscripting, ARecurrenceCopiesNothing) {
  expect_with_variable("TERCET_MEMORY_CACHE_MB", "0", [] {
    Array x = zeros({512, 512}, int32, device());
    Array total = zeros({}, int32, device());
    for (int i = 1; i < 5; ++i) {
      x.set(i, x[i - 1] + 1);
      total = total + x[{i, 0}];
    }
    x.set(5, x[4]);
    x.set({5, 0}, x[5][1] + 1);
    x.set({Slice{}, 1}, x[{Slice{}, 0}]);
    x.set(6, astype(x[5], uint32));
    x.set(7, clip(x[6], 0, 9));
    x.set({integers({2}, {8, 511}), integers({2}, {0, 511})}, 1);
    EXPECT_TRUE(equal(x[{7, Slice{0, 3}}], {{3}, int32, {5, 5, 4}}));
    EXPECT_EQ(total.item<int>(), 1 + 2 + 3 + 4);
    EXPECT_LT(memory_info(device()).peak, 2 << 20);
  });
}

TEST_P(Subscripting, TheLastOfManyWritesToOnePlaceWins) {
  // Few places for many writes, and many places for few.
  for (const auto& [count, extent] : {std::pair{200'000, 3}, {3000, 100'000}}) {
    const Tensor places = random.choices({count}, int64, indices({2000}, extent).numbers());
    Tensor expected({extent}, int32);
    for (Index at = 0; at < count; ++at)
      expected.set(static_cast<Index>(places[at] + extent) % extent, at);
    Array x = zeros({extent}, int32, device());
    x.set(upload(places), upload(Tensor::counting({count}, int32)));
    EXPECT_TRUE(equal(x, expected));
  }
}

TEST_P(Subscripting, TakesAlongAnAxis) {
  const Array x = upload(Tensor::counting({2, 3}, int32));
  EXPECT_TRUE(equal(take(x, upload({{3}, uint8, {2, 0, 2}}), {.axis = 1}),
                    {{2, 3}, int32, {2, 0, 2, 5, 3, 5}}));
  EXPECT_TRUE(equal(take(x, integers({2, 1}, {-1, 0}), {.axis = 0}),
                    {{2, 1, 3}, int32, {3, 4, 5, 0, 1, 2}}));
  EXPECT_TRUE(equal(take(x, integers({}, {4})), {{}, int32, {4}}));
  EXPECT_TRUE(
      equal(take_along_axis(x, integers({2, 2}, {2, 0, 1, -2})), {{2, 2}, int32, {2, 0, 4, 4}}));
  EXPECT_TRUE(
      equal(take_along_axis(x, integers({1, 1}, {1}), {.axis = 0}), {{1, 3}, int32, {3, 4, 5}}));
  EXPECT_ERROR(type, "take: indices must have an integer dtype, not float32",
               take(x, zeros({1}, float32, device())));
  EXPECT_ERROR(value, "take_along_axis: indices must have 2 dimensions",
               take_along_axis(x, integers({1}, {0})));
  EXPECT_ERROR(value, "do not broadcast beside axis 1",
               take_along_axis(x, integers({3, 1}, {0, 0, 0})));
}

TEST_P(Subscripting, AnIndexOutOfRangeIsAnErrorOrZeroIfUnchecked) {
  const Tensor original({3}, int32, {7, 8, 9});
  Array x = upload(original);
  for (const Number wrong : {Number{3}, Number{-4}, lowest(int64), highest(int64)}) {
    const Array places = integers({3}, {0, wrong, 5});
    const std::string message = "index " + std::to_string(static_cast<Index>(wrong)) +
                                " is out of range for axis 0, whose extent is 3";
    EXPECT_ERROR(index, message, x[places]);
    EXPECT_ERROR(index, message, x[static_cast<Index>(wrong)]);
    EXPECT_ERROR(index, message, x.set(places, 0));
    EXPECT_ERROR(index, message, take(x, places));
    EXPECT_ERROR(index, message, take_along_axis(x, places));
    EXPECT_TRUE(equal(take(x, places, {.checked = false}), {{3}, int32, {7, 0, 0}}));
  }
  EXPECT_TRUE(equal(x, original));
  EXPECT_ERROR(index, "is out of range", x[upload({{1}, uint64, {highest(uint64)}})]);
  EXPECT_ERROR(index, "is out of range", x[std::numeric_limits<std::uint64_t>::max()]);
  EXPECT_TRUE(
      equal(take(x[Slice{0, 0}], integers({1}, {0}), {.checked = false}), Tensor({1}, int32)));
}

// A GPU starts a lookup this long before it knows the answer of the check.
TEST_P(Subscripting, ALongLookupIsCheckedToo) {
  const Tensor rows = random.bits({2, 1 << 20}, int32);
  const Array x = upload(rows);
  EXPECT_ERROR(index, "index 2 is out of range", take(x, integers({3}, {1, 2, 0}), {.axis = 0}));
  EXPECT_TRUE(identical(take(x, integers({2}, {-2, 1}), {.axis = 0}), rows));
}

TEST_P(Subscripting, RefusesBadSubscriptsAndValues) {
  Array x = zeros({2, 3}, uint8, device());
  EXPECT_ERROR(index, "get_item: the subscripts index 3 axes, but a 2x3 array has 2", x[{0, 0, 0}]);
  EXPECT_ERROR(index, "only one ellipsis", x[{ellipsis, ellipsis}]);
  EXPECT_ERROR(index, "a 3 mask does not match the 2 that it indexes",
               x[zeros({3}, bool_, device())]);
  EXPECT_ERROR(index, "must hold integers or bools, not float32", x[zeros({1}, float32, device())]);
  EXPECT_ERROR(index, "the shapes 2 and 3 do not broadcast",
               x[{integers({2}, {0, 0}), integers({3}, {0, 0, 0})}]);
  EXPECT_ERROR(value, "step must not be 0", x[Slice{.step = 0}]);
  EXPECT_ERROR(value, "at most 8 dimensions", x[std::vector<Subscript>(7, newaxis)]);
  EXPECT_ERROR(value, "set_item: 256 is out of range for uint8", x.set(0, 256));
  EXPECT_ERROR(value, "set_item: a 2 array does not broadcast to 3",
               x.set(0, ones({2}, uint8, device())));
  if (!is_cpu()) {
    EXPECT_ERROR(value, "but an index array is on cpu", x[zeros({1}, int64, "cpu")]);
    EXPECT_ERROR(value, "but the value is on cpu", x.set(0, zeros({}, uint8, "cpu")));
  }
  EXPECT_TRUE(equal(x, Tensor({2, 3}, uint8)));
}

}  // namespace
}  // namespace tercet::test
