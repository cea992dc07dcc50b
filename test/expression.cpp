// Fusion: what runs together, when, and what it holds meanwhile.
#include <barrier>
#include <cmath>
#include <thread>

#include "support/device_test.hpp"
#include "support/process.hpp"
#include "support/views.hpp"

namespace tercet::test {
namespace {

class Expression : public DeviceTest {
 protected:
  static Index in_use() { return memory_info(device()).in_use; }
};
TERCET_DEVICE_SUITE(Expression);

class WithoutFusion {
 public:
  WithoutFusion() { set_fusion(false); }
  WithoutFusion(const WithoutFusion&) = delete;
  WithoutFusion& operator=(const WithoutFusion&) = delete;
  ~WithoutFusion() { tercet_set_fusion(was_enabled_); }

 private:
  bool was_enabled_ = fusion_enabled();
};

// Each step takes earlier values at random, so there are shared parts and changes of dtype.
Array random_expression(Arrays values, Random random, int steps) {
  for (int step = 0; step < steps; ++step) {
    const Array a = values.back(), b = values[random.integer(0, std::ssize(values) - 1)];
    const Array as_first = astype(b, a.dtype());
    switch (random.integer(0, 5)) {
      case 0: values.push_back(a + as_first); break;
      case 1: values.push_back(a * as_first); break;
      case 2: values.push_back(where(a < as_first, a, as_first)); break;
      case 3: values.push_back(a - 3); break;
      case 4: values.push_back(astype(sin(astype(a, float32)) * 90, a.dtype())); break;
      default: values.push_back(astype(a, b.dtype()));
    }
  }
  return values.back();
}

TEST_P(Expression, GivesTheSameWithoutFusion) {
  const Arrays inputs{upload(random.uniform({3, 341}, int8, -9, 9)),
                      upload(random.uniform({3, 341}, float16))};
  // Other devices compile kernels for each round, PoCL very slowly.
  const int rounds = is_cpu() ? 300 : 2 + 8 * device().is_gpu();
  for (int round = 0; round < rounds; ++round) {
    const int steps = round % 10 == 9 ? 90 : 14;
    const Tensor fused = random_expression(inputs, Random(round), steps);
    const WithoutFusion scope;
    EXPECT_TRUE(equal(random_expression(inputs, Random(round), steps), fused)) << "round " << round;
  }
}

TEST_P(Expression, RoundsEachStepToItsDType) {
  const Array x = upload({{1}, float32, {1 + 0x1p-12}});
  const Array half = upload({{1}, float16, {2048}});
  const Array byte = upload({{1}, uint8, {200}});
  const Arrays results{x * x - (1 + 0x1p-11), half + 1 + 1, floor_divide(byte + byte, 2)};
  eval(results);
  EXPECT_EQ(results[0].item<double>(), 0) << "the product was not rounded before the difference";
  EXPECT_EQ(results[1].item<double>(), 2048);
  EXPECT_EQ(results[2].item<int>(), 72);
}

TEST_P(Expression, CastsAsAstypeDoes) {
  for (const DType from :
       supported(std::array{int8, uint32, int64, uint64, float16, float32, float64})) {
    const Tensor x = is_integer(from)
                         ? random.bits({203}, from)
                         : random.choices({203}, from,
                                          {kNaN, kInfinity, -kInfinity, -0.0, -0.9, 2.5, 255.5,
                                           -129, 3e9, -3e9, 1e19, 1 + 0x1p-11 + 0x1p-40});
    const Array pending = +upload(x);
    const std::vector<DType> targets = supported(kAllDTypes);
    Arrays results;
    for (const DType to : targets) results.push_back(astype(pending, to));
    eval(results);
    for (std::size_t at = 0; at < targets.size(); ++at) {
      EXPECT_TRUE(equal(results[at], x.as(targets[at]))) << "from " << dtype_name(from);
    }
  }
}

TEST_P(Expression, IsTheSameOnViews) {
  expect_same_on_views(device(), {random.pixels({2, 3, 5, 24}, float32)}, {0},
                       [](const Arrays& in) { return Arrays{in[0] * 3}; });
}

TEST_P(Expression, KeepsTheOrderOfAxesThatItsFullInputsShare) {
  const Tensor values = random.pixels({2, 3, 5, 24}, float32);
  const Array first = upload(values), scale = upload(Tensor::counting({3, 1, 1}, float32));
  const Array last =
      permute_dims(ascontiguousarray(permute_dims(first, {0, 2, 3, 1})), {0, 3, 1, 2});
  const Index before = in_use();
  const Array result = astype(last * scale + last - ones_like(last), float16);
  EXPECT_EQ(in_use(), before) << "it should be one pending pass";
  EXPECT_EQ(result.strides(), last.strides());
  EXPECT_TRUE(identical(result, astype(first * scale + first - 1, float16)));
  EXPECT_EQ(astype(last, uint8).strides(), last.strides());
  EXPECT_EQ((slice(last, 3, {0, 4}) + 1).strides(), (Shape{60, 1, 12, 3}));

  const Array mixed = last * scale + first;
  EXPECT_EQ(mixed.strides(), first.strides());
  EXPECT_TRUE(identical(mixed, first * scale + first));
}

// Stretches and periods to either side of a block of the CPU's.
TEST_P(Expression, BroadcastsAlongAMiddleAxis) {
  for (const Shape& shape : {Shape{3, 700, 3}, Shape{3, 40, 70}, Shape{2, 5, 1301}}) {
    const Tensor x = random.uniform(shape, int32, 0, 9);
    const Tensor rows = Tensor::counting({shape[0], 1, shape[2]}, int32);
    Tensor expected(shape, int32);
    for (Index at = 0; at < x.size(); ++at) {
      expected.set(at, x[at] + rows[at / (shape[1] * shape[2]) * shape[2] + at % shape[2]]);
    }
    EXPECT_TRUE(equal(upload(x) + upload(rows), expected)) << to_string(shape);
  }
}

// Packs that end at, and cross, the ends of rows, in each width.
TEST_P(Expression, BroadcastsRowsAndColumns) {
  for (const DType dtype : supported(std::array{uint8, float16, int32, float64})) {
    for (const Index width : {3, 16, 531}) {
      const Tensor x = random.uniform({37, width}, dtype, 0, 9).as(int32);
      const Tensor row = Tensor::counting({width}, int32),
                   column = Tensor::counting({37, 1}, int32);
      Tensor expected({37, width}, int32);
      for (Index at = 0; at < x.size(); ++at)
        expected.set(at, x[at] + row[at % width] - column[at / width]);
      const Array a = upload(x.as(dtype)), b = upload(row.as(dtype)), c = upload(column.as(dtype));
      poison(x.shape(), dtype);
      EXPECT_TRUE(equal(a + b - c, expected.as(dtype))) << width;
    }
  }
}

TEST_P(Expression, CoversEveryLength) {
  const Tensor all = Tensor::counting({70'001}, float32);
  const Array x = upload(all);
  for (const Index length : {1, 2, 3, 4, 5, 15, 16, 17, 511, 512, 513, 1040, 70'001}) {
    Tensor expected({length}, float32);
    for (Index at = 0; at < length; ++at) expected.set(at, 3 * at);
    poison({length}, float32);
    EXPECT_TRUE(equal(x[Slice{0, length}] * 3, expected));
  }
  EXPECT_TRUE(equal(x[5] * 3, {{}, float32, {15}}));
}

TEST_P(Expression, TakesManyInputsOfEightDimensions) {
  const Shape shape(8, 2);
  const Array x = upload(Tensor::counting(shape, int32));
  Array total = x;
  for (int axis = 0; axis < 8; ++axis) total = total + flip(x, axis);
  // Flipping an axis toggles one bit of the position.
  Tensor expected(shape, int32);
  for (Index at = 0; at < 256; ++at) expected.set(at, 7 * at + 255);
  EXPECT_TRUE(equal(total, expected));
}

TEST_P(Expression, AllocatesOnlyItsResult) {
  expect_with_variable("TERCET_MEMORY_CACHE_MB", "0", [] {
    constexpr Index kCount = 1 << 16, kBytes = 4 * kCount;
    const Tensor values = Tensor::filled({kCount}, float32, 0.5);
    const Array a = upload(values), b = upload(values), d = upload(values);
    const Array result = sqrt(a * a + b * b) * exp(-d * d) + 1;
    EXPECT_EQ(memory_info(device()).peak, 3 * kBytes);
    eval(result);
    EXPECT_EQ(memory_info(device()).peak, 4 * kBytes);
    EXPECT_NEAR(result[-1].item<double>(), std::sqrt(0.5) * std::exp(-0.25) + 1, 1e-6);
  });
}

TEST_P(Expression, LetsGoOfItsInputsOnceComputed) {
  const Index before = in_use();
  const Array result = zeros({1 << 18}, float32, device()) * 3;
  eval(result, result);
  EXPECT_EQ(in_use(), before + (1 << 20));
}

// If each pass tried every array that still waits, this would not end in time.
TEST_P(Expression, EvaluatesVeryManyArraysInOneCall) {
  const int count = is_cpu() ? 100'001 : 201;
  const Array x = upload({{1}, int32, {7}});
  Arrays sums;
  sums.reserve(count);
  for (int at = 0; at < count; ++at) sums.push_back(x + at);
  const Index before = in_use();
  eval(sums);
  const Index computed = in_use();
  EXPECT_GT(computed, before);
  for (int at = 0; at < count; ++at) ASSERT_EQ(sums[at].item<int>(), 7 + at);
  EXPECT_EQ(in_use(), computed) << "some were still pending";
}

TEST_P(Expression, ALongLoopStaysShortAndHoldsLittle) {
  constexpr Index kBytes = 4096;
  Array counter = zeros({kBytes / 4}, int32, device());
  for (int round = 0; round < 100'000; ++round) counter = ~counter;
  EXPECT_TRUE(equal(counter, Tensor({kBytes / 4}, int32)));

  const Index before = in_use();
  const Tensor frame = Tensor::filled({kBytes / 4}, int32, 1);
  for (int round = 0; round < 301; ++round) {
    counter += upload(frame);
    ASSERT_LE(in_use() - before, 16 * kBytes);
  }
  EXPECT_TRUE(equal(counter, Tensor::filled({kBytes / 4}, int32, 301)));
}

TEST_P(Expression, HoldsFewInputsIfTheyAreHuge) {
  // Only one element of each is touched.
  const Index bytes = device().total_memory() / 24, before = in_use();
  Array total = zeros({}, uint8, device());
  for (int round = 0; round < 6; ++round) {
    Array frame = empty({bytes}, uint8, device());
    frame.set(0, 1);
    total += frame[0];
    ASSERT_LT(in_use() - before, 4 * bytes);
  }
  EXPECT_EQ(total.item<int>(), 6);
  empty_cache(device());
}

TEST_P(Expression, ViewsOfPendingArraysDoNotPileUp) {
  Array x = upload({{2}, int32, {0, 1}});
  for (int round = 0; round < (is_cpu() ? 100'001 : 1001); ++round) x = ~flip(x);
  EXPECT_TRUE(equal(x, {{2}, int32, {-2, -1}}));
}

TEST_P(Expression, AValueThatALoopKeepsUsingIsStored) {
  const Index before = in_use();
  const Array weights = astype(zeros({1 << 18}, float32, device()), float16);
  for (int round = 0; round < 2; ++round) eval(-weights);
  EXPECT_EQ(in_use(), before + (1 << 19));
}

TEST_P(Expression, DoesNotSeeLaterWrites) {
  Array x = upload({{3}, float32, {1, 2, 3}});
  const Array tripled = x * 3;
  x.set(0, 100);
  const Array later = x * 3;
  copy_into(x, zeros({}, float32, device()));
  EXPECT_TRUE(equal(tripled, {{3}, float32, {3, 6, 9}}));
  EXPECT_TRUE(equal(later, {{3}, float32, {300, 6, 9}}));
}

TEST_P(Expression, FusionCanBeTurnedOffFromOutside) {
  expect_with_variable("TERCET_FUSION", "0", [] {
    EXPECT_FALSE(fusion_enabled());
    const Array bytes = zeros({1 << 20}, uint8, device());
    const Array signs = astype(bytes, int8);
    EXPECT_EQ(in_use(), 2 << 20);
  });
  expect_with_variable("TERCET_FUSION", "no", [] {
    EXPECT_ERROR(value, "TERCET_FUSION is 'no', but must be 0 or 1", -zeros({1}, int8, device()));
  });
}

TEST_P(Expression, EightThreadsMakeTheirFirstOneAtOnce) {
  expect_with_variable("TERCET_KERNEL_CACHE", "off", [] {
    const Array shared = upload(Tensor::counting({5000}, float32)) * 3;
    std::barrier start(8);
    std::vector<std::jthread> threads;
    threads.reserve(8);
    for (int thread = 0; thread < 8; ++thread) {
      threads.emplace_back([&, thread] {
        const Stream stream(device());
        const StreamScope scope(stream);
        start.arrive_and_wait();
        EXPECT_EQ((shared[Slice{1}] * thread)[-1].item<int>(), 4999 * 3 * thread);
      });
    }
  });
}

TEST_P(Expression, IsRepeatable) {
  const Array x = upload(random.uniform({100'003}, float32, -200, 200));
  expect_repeatable([&] { return Arrays{exp(x) * sin(x * 300)}; });
}

TEST(ExpressionOnTheCpu, WorksInAForkedChild) {
  const Array pending = arange(1 << 20, {.device = "cpu"}) * 2;
  expect_in_forked_child([&] { EXPECT_EQ((pending + 1)[-1].item<int>(), (1 << 21) - 1); });
}

}  // namespace
}  // namespace tercet::test
