#include "tercet/sort.hpp"

#include <array>
#include <string>
#include <vector>

#include "reference/sort.hpp"
#include "support/device_test.hpp"
#include "support/process.hpp"
#include "support/threads.hpp"
#include "support/views.hpp"

namespace tercet::test {
namespace {

constexpr std::array kSortedWidths{int8, bfloat16, float32, float64};

class Ordered : public DeviceTest {
 protected:
  static std::vector<DType> every_dtype() {
    std::vector<DType> dtypes = supported(kOrderedDTypes);
    dtypes.push_back(bool_);
    return dtypes;
  }

  // Any bits, mixed with many ties among the special values.
  Tensor awkward(const Shape& shape, DType dtype) {
    if (dtype == bool_) return random.choices(shape, dtype, {0, 1});
    Tensor x = random.bits(shape, dtype);
    const std::vector<Number> special{0.0, -0.0,      kNaN,       -kNaN,         1,
                                      -1,  kInfinity, -kInfinity, lowest(dtype), highest(dtype)};
    for (Index at = 0; at < x.size(); at += random.integer(1, 5)) {
      x.set(at, special[random.integer(0, std::ssize(special) - 1)]);
    }
    return x;
  }

  static void expect_sorted(const Tensor& x, const SortOptions& options = {}) {
    SCOPED_TRACE(describe(x, options.axis, options.descending));
    const auto expected = reference::sort(x, options.axis, options.descending);
    const Array array = upload(x);
    poison(x.shape(), x.dtype());
    EXPECT_TRUE(identical(sort(array, options), expected.values));
    poison(x.shape(), int64);
    EXPECT_TRUE(identical(argsort(array, options), expected.indices));
  }

  static void expect_top(const Tensor& x, Index k, const TopKOptions& options = {}) {
    SCOPED_TRACE(describe(x, options.axis, options.largest) + ", k " + std::to_string(k));
    const auto expected = reference::sort(x, options.axis, options.largest, k);
    const Array array = upload(x);
    poison(expected.values.shape(), x.dtype());
    poison(expected.values.shape(), int64);
    const TopKResult top = top_k(array, k, options);
    EXPECT_TRUE(identical(top.values, expected.values));
    EXPECT_TRUE(identical(top.indices, expected.indices));
  }

 private:
  static std::string describe(const Tensor& x, Index axis, bool descends) {
    return to_string(x.shape()) + " " + std::string(dtype_name(x.dtype())) + ", axis " +
           std::to_string(axis) + (descends ? ", descending" : "");
  }
};

using Sort = Ordered;
using TopK = Ordered;
using SearchSorted = Ordered;
TERCET_DEVICE_SUITE(Sort);
TERCET_DEVICE_SUITE(TopK);
TERCET_DEVICE_SUITE(SearchSorted);

TEST_P(Sort, PutsNaNLastAndKeepsTiesInOrder) {
  const Tensor x({7}, float32, {0.0, -kNaN, kInfinity, -0.0, kNaN, -2, 0.0});
  EXPECT_TRUE(identical(argsort(upload(x)), Tensor({7}, int64, {5, 0, 3, 6, 2, 1, 4})));
  EXPECT_TRUE(identical(argsort(upload(x), {.descending = true}),
                        Tensor({7}, int64, {1, 4, 2, 0, 3, 6, 5})));
  EXPECT_TRUE(identical(sort(upload(x)), x.gather({7}, std::array<Index, 7>{5, 0, 3, 6, 2, 1, 4})));
}

TEST_P(Sort, MatchesReferenceForEveryDType) {
  for (const DType dtype : every_dtype()) {
    for (const bool descending : {false, true}) {
      expect_sorted(awkward({70, 19}, dtype), {.descending = descending});
      expect_sorted(awkward({3, 700}, dtype), {.descending = descending});
    }
  }
}

TEST_P(Sort, MatchesReferenceAtEveryLength) {
  for (const DType dtype : supported(kSortedWidths)) {
    for (const Index length : {1,  2,  3,  4,   5,    8,    9,    16,   17,   31,   32,
                               33, 64, 65, 255, 1024, 1025, 2048, 2049, 4096, 4097, 10241}) {
      expect_sorted(awkward({2500 / length + 2, length}, dtype), {.descending = random.one_in(2)});
    }
  }
}

TEST_P(Sort, MatchesReferenceOnLongRows) {
  const ThreadCountScope threads(3);
  for (const DType dtype : supported(kSortedWidths)) {
    expect_sorted(awkward({40001}, dtype));
    expect_sorted(awkward({2, 66000}, dtype), {.descending = true});
  }
}

// Many threads leave each bucket only a few keys of each part, or none.
TEST_P(Sort, MatchesReferenceOnManyThreads) {
  if (!is_cpu()) GTEST_SKIP();
  const ThreadCountScope threads(19);
  for (const DType dtype : kSortedWidths) expect_sorted(awkward({33'000}, dtype));
  expect_sorted(awkward({140'001}, float32));
}

TEST_P(Sort, TakesLongRowsThatAreOrderedOrNearlyConstant) {
  const ThreadCountScope threads(3);
  const Shape shape{50000};
  expect_sorted(Tensor::counting(shape, int32));
  expect_sorted(Tensor::counting(shape, int32), {.descending = true});
  expect_sorted(Tensor::filled(shape, float32, -0.0));
  expect_sorted(random.choices(shape, bool_, {0, 1}));
}

TEST_P(Sort, TakesAtMostThreeTimesItsInputAsScratch) {
  for (const Shape& shape : {Shape{300'000}, Shape{60, 5000}}) {
    expect_with_variable("TERCET_MEMORY_CACHE_MB", "0", [&] {
      const Array x = upload(awkward(shape, float32)), order = argsort(x);
      EXPECT_LE(memory_info(device()).peak - memory_info(device()).in_use, 3 * 4 * x.size());
    });
  }
}

TEST_P(Sort, TellsWideKeysApartByTheirLastBits) {
  const ThreadCountScope threads(3);
  for (const Index length : {100, 50000}) {
    Tensor x = random.uniform({length}, int64, -1e5, 1e5);
    expect_sorted(x);
    x.set(7, highest(int64));
    x.set(8, lowest(int64));
    expect_sorted(x);
  }
}

TEST_P(Sort, RunsAlongAnyAxis) {
  const Tensor x = awkward({5, 40, 1, 9}, float32);
  for (Index axis = -4; axis < 4; ++axis) expect_sorted(x, {.axis = axis});
}

TEST_P(Sort, TakesEmptyArrays) {
  for (const Shape& shape : {Shape{0}, Shape{0, 3}, Shape{3, 0}}) {
    expect_sorted(Tensor(shape, float32));
    expect_sorted(Tensor(shape, float32), {.axis = 0});
  }
}

TEST_P(Sort, IsTheSameOnViews) {
  expect_same_on_views(device(), {awkward({3, 5, 70}, float32)}, {0}, [](const Arrays& x) {
    const TopKResult top = top_k(x[0], 2);
    return Arrays{sort(x[0]), argsort(x[0], {.axis = 1}), top.values, top.indices};
  });
}

TEST_P(Sort, IsRepeatable) {
  const Array x = upload(awkward({70000}, float32));
  expect_repeatable([&] { return Arrays{sort(x), argsort(x), top_k(x, 9000).indices}; });
}

TEST_P(Sort, HasTheSameDefaultsInC) {
  const Array x = upload(awkward({4, 6}, float32));
  EXPECT_TRUE(identical(detail::make_array(tercet_argsort, x.handle(), nullptr), argsort(x)));
  EXPECT_TRUE(
      identical(detail::make_arrays<TopKResult>(tercet_top_k, x.handle(), 2, nullptr).indices,
                top_k(x, 2).indices));
}

TEST_P(Sort, RefusesBadArguments) {
  const Array x = zeros({2, 3}, float32, device());
  EXPECT_ERROR(index, "sort: axis 2", sort(x, {.axis = 2}));
  EXPECT_ERROR(index, "argsort: axis -1", argsort(zeros({}, float32, device())));
  EXPECT_ERROR(type, "x must have a bool, integer or float dtype, not complex64",
               sort(zeros({2}, complex64, device())));
  EXPECT_ERROR(value, "x has 2147483648 elements to sort in one run, past the limit of 2147418112",
               sort(broadcast_to(zeros({1}, uint8, device()), {Index{1} << 31})));
}

TEST_P(TopK, MatchesReferenceForEveryDType) {
  for (const DType dtype : every_dtype()) {
    for (const bool largest : {false, true}) {
      expect_top(awkward({9, 20}, dtype), 6, {.largest = largest});
      expect_top(awkward({5, 1001}, dtype), 7, {.largest = largest});
    }
  }
}

TEST_P(TopK, MatchesReferenceForEveryK) {
  const ThreadCountScope threads(3);
  const Tensor distinct = random.uniform({2, 35003}, float32);
  const Tensor tied = random.uniform({35003}, int32, 0, 2000);
  for (const Index k : {0, 1, 2, 33, 100, 1093, 1094, 20000, 35003}) {
    expect_top(distinct, k);
    expect_top(tied, k, {.largest = false});
  }
}

TEST_P(TopK, FindsWinnersThatCrowdTogetherOrTieWithPadding) {
  expect_top(Tensor::counting({5001}, int32), 40);
  expect_top(Tensor::counting({5001}, int32), 40, {.largest = false});
  Tensor x = Tensor::filled({5001}, int32, lowest(int32));
  x.set(5000, 0);
  expect_top(x, 40);
}

TEST_P(TopK, RunsAlongAnyAxis) {
  const Tensor x = awkward({100, 3, 4}, float32);
  for (const Index axis : {0, 1, 2}) expect_top(x, 3, {.axis = axis});
  expect_top(Tensor({4, 0}, float32), 0);
}

TEST_P(TopK, RefusesBadArguments) {
  const Array x = zeros({2, 3}, float32, device());
  EXPECT_ERROR(value, "top_k: k must be from 0 to 3, the length of axis -1, not 4", top_k(x, 4));
  EXPECT_ERROR(value, "not -1", top_k(x, -1));
  EXPECT_ERROR(index, "axis -3", top_k(x, 1, {.axis = -3}));
}

TEST_P(SearchSorted, MatchesReferenceForEveryDType) {
  for (const DType dtype : every_dtype()) {
    for (const Index length : {0, 1, 2, 7, 8, 301}) {
      SCOPED_TRACE(std::to_string(length) + " " + std::string(dtype_name(dtype)));
      const Tensor x = awkward({length}, dtype), values = awkward({3, 50}, dtype);
      const auto sorted = reference::sort(x, 0, false);
      for (const SearchSide side : {SearchSide::left, SearchSide::right}) {
        const Tensor expected = reference::count_before(x, values, side == SearchSide::right);
        poison(values.shape(), int64);
        EXPECT_TRUE(
            identical(searchsorted(upload(sorted.values), upload(values), {side}), expected));
        EXPECT_TRUE(identical(
            searchsorted(upload(x), upload(values), {side, upload(sorted.indices)}), expected));
      }
    }
  }
}

TEST_P(SearchSorted, PromotesItsOperands) {
  const Array sorted = upload(Tensor({3}, uint8, {1, 2, 200}));
  EXPECT_TRUE(identical(searchsorted(sorted, upload(Tensor({2}, int8, {-56, 100}))),
                        Tensor({2}, int64, {0, 2})));
  EXPECT_TRUE(
      identical(searchsorted(sorted, upload(Tensor({}, float32, {1.5}))), Tensor({}, int64, {1})));
}

TEST_P(SearchSorted, ClampsASorterThatIsOutOfRange) {
  const Array x = upload(Tensor({3}, float32, {10, 20, 30}));
  const Array values = upload(Tensor({4}, float32, {5, 15, 25, 35}));
  for (const DType dtype : {int32, int64}) {
    const Array sorter = upload(Tensor({3}, dtype, {lowest(dtype), 1, highest(dtype)}));
    EXPECT_TRUE(
        identical(searchsorted(x, values, {.sorter = sorter}), Tensor::counting({4}, int64)));
  }
}

TEST_P(SearchSorted, IsRepeatableAndTheSameOnViews) {
  const Tensor x = awkward({90}, float32);
  const Op search = [](const Arrays& in) {
    return Arrays{searchsorted(in[0], in[1], {.sorter = in[2]})};
  };
  const Tensor sorter = reference::sort(x, 0, false).indices;
  expect_same_on_views(device(), {x, awkward({4, 30}, float32), sorter}, {1}, search);
  const Arrays many{upload(x), upload(awkward({20000}, float32)), upload(sorter)};
  expect_repeatable([&] { return search(many); });
}

TEST_P(SearchSorted, RefusesBadArguments) {
  const Array x = zeros({3}, float32, device());
  EXPECT_ERROR(value, "searchsorted: x1 must be one-dimensional, but its shape is 1x3",
               searchsorted(reshape(x, {1, 3}), x));
  EXPECT_ERROR(type, "x2 must have", searchsorted(x, zeros({1}, complex64, device())));
  EXPECT_ERROR(type, "sorter must have an integer dtype", searchsorted(x, x, {.sorter = x}));
  EXPECT_ERROR(value, "sorter must be [3], as x1 is",
               searchsorted(x, x, {.sorter = zeros({2}, int64, device())}));
  EXPECT_ERROR(value, "side must be", searchsorted(x, x, {.side = SearchSide{2}}));
  if (!is_cpu()) {
    EXPECT_ERROR(value, "x2 is on cpu", searchsorted(x, x.to_device("cpu")));
  }
}

}  // namespace
}  // namespace tercet::test
