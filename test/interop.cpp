// External memory, native handles and streams, as far as Tercet's own API can play the host
// program.
#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "support/device_test.hpp"
#include "support/foreign.hpp"

namespace tercet::test {
namespace {

class External : public DeviceTest {
 protected:
  static ForeignMemory foreign(const std::vector<Number>& values) {
    return {integers(values), device()};
  }
};
TERCET_DEVICE_SUITE(External);

TEST_P(External, ShowsLaterChangesThroughEveryView) {
  ForeignMemory memory = foreign({0, 0, 0, 0});
  const Array x = memory.adopt();
  const Arrays views{x[Slice{}], reshape(x, {4}), flip(flip(x)), ascontiguousarray(x),
                     x.to_device(device())};
  memory.write(integers({1, 2, 3, 4}));
  for (const Array& view : views) {
    EXPECT_TRUE(is_external(view));
    EXPECT_TRUE(identical(view, integers({1, 2, 3, 4})));
  }
}

TEST_P(External, GivesResultsThatKeepTheirValues) {
  const Tensor before = Tensor::counting({2, 2}, float32);
  ForeignMemory memory(before, device());
  const Array x = memory.adopt();
  const Arrays results{x * 1,
                       astype(x, float32),
                       clip(x),
                       roll(x, 0),
                       tile(x, {1}),
                       repeat(x, 1, 0),
                       concat({x}),
                       diff(x, {.n = 0}),
                       sum(x, {.axis = Shape{}}),
                       gaussian_blur(x, 0.01),
                       reshape(meshgrid({reshape(x, {4})}).front(), {2, 2})};
  memory.write(Tensor::filled({2, 2}, float32, 9));
  for (const Array& result : results) {
    SCOPED_TRACE(&result - results.data());
    EXPECT_FALSE(is_external(result));
    EXPECT_TRUE(identical(result, before));
  }
}

TEST_P(External, IsWrittenInPlaceThroughAnyView) {
  const ForeignMemory memory = foreign({0, 1, 2, 3, 4, 5});
  Array x = memory.adopt();
  const Array other = x;
  Array tail = x[Slice{4}];
  copy_into(tail, upload(integers({7})));
  EXPECT_TRUE(identical(memory.read(), integers({0, 1, 2, 3, 7, 7})));
  tail += 1;
  x.set(0, 9);
  EXPECT_TRUE(identical(memory.read(), integers({9, 1, 2, 3, 8, 8})));
  x.set(x == 8, -1);
  EXPECT_TRUE(identical(memory.read(), integers({9, 1, 2, 3, -1, -1})));
  x.set(upload(integers({2, 1})), upload(integers({20, 10})));
  EXPECT_TRUE(identical(memory.read(), integers({9, 10, 20, 3, -1, -1})));
  EXPECT_TRUE(identical(other, memory.read()));
}

TEST_P(External, ReadsAnOverlappingRightSideFirst) {
  constexpr Index kCount = 5000;
  const Tensor counting = Tensor::counting({kCount}, int32);
  Tensor reversed = counting;
  for (Index at = 0; at < kCount; ++at) reversed.set(at, kCount - 1 - at);
  const ForeignMemory memory(counting, device());
  Array x = memory.adopt();

  copy_into(x, flip(x));
  EXPECT_TRUE(identical(memory.read(), reversed));
  x.set(Slice{}, flip(memory.adopt()));  // Another import of the same memory.
  EXPECT_TRUE(identical(memory.read(), counting));
  x.set(flip(x), x);
  EXPECT_TRUE(identical(memory.read(), reversed));
}

TEST_P(External, ReadsIndicesThatItOverwritesFirst) {
  const ForeignMemory memory(Tensor({4}, int64, {1, 2, 3, 0}), device());
  Array x = memory.adopt();
  x.set(x, upload(Tensor({4}, int64, {0, 0, 7, 8})));
  EXPECT_TRUE(identical(memory.read(), Tensor({4}, int64, {8, 0, 0, 7})));
}

TEST_P(External, RefusesWritesThatItCannotTake) {
  const ForeignMemory memory = foreign({1, 2, 3});
  Array x = memory.adopt({.read_only = true});
  Array view = x[Slice{1}];
  EXPECT_TRUE(is_read_only(view));
  EXPECT_ERROR(value, "copy_into: the destination is read-only", copy_into(x, x));
  EXPECT_ERROR(value, "read-only", view.set(0, 5));
  EXPECT_ERROR(value, "read-only", x.set(x == 8, -1));
  EXPECT_ERROR(value, "read-only", x.set(upload(integers({0})), 5));
  EXPECT_ERROR(value, "read-only", x += 1);
  EXPECT_ERROR(value, "x is read-only", native_handle(x));

  Array repeated = broadcast_to(memory.adopt(), {2, 3});
  Array windows = memory.adopt({2, 2}, {.strides = Shape{1, 1}});
  EXPECT_ERROR(value, "elements overlap", copy_into(repeated, x));
  EXPECT_ERROR(value, "elements overlap", windows.set(ellipsis, 0));
  EXPECT_TRUE(identical(memory.read(), integers({1, 2, 3})));
}

TEST_P(External, TakesAnyStrides) {
  const ForeignMemory memory = foreign({0, 1, 2, 3, 4, 5});
  EXPECT_TRUE(identical(memory.adopt({2, 3}, {.strides = Shape{1, 2}}),
                        Tensor({2, 3}, int32, {0, 2, 4, 1, 3, 5})));
  EXPECT_TRUE(identical(memory.adopt({2, 3}, {.strides = Shape{0, -2}, .byte_offset = 20}),
                        Tensor({2, 3}, int32, {5, 3, 1, 5, 3, 1})));
  const Shape unused{std::numeric_limits<Index>::min(), 1};
  EXPECT_TRUE(identical(memory.adopt({1, 2}, {.strides = unused}), Tensor({1, 2}, int32, {0, 1})));
}

// These are the kernels that load several elements at once where they can.
TEST_P(External, NeedsOnlyItsElementsAligned) {
  const Tensor tensor = random.uniform({32, 32}, float32);
  const Array rows = upload(integers({3, 1}));
  const auto run = [&](const Array& x) {
    return Arrays{x * 1, ascontiguousarray(x[{Slice{}, Slice{0, 16}}]), x[rows], max(x),
                  matmul(x, x)};
  };
  const Arrays expected = run(upload(tensor));
  for (const Index lead : {4, 8, 20}) {
    const ForeignMemory memory(tensor, device(), lead);
    const Arrays actual = run(memory.adopt());
    for (std::size_t at = 0; at + 1 < actual.size(); ++at) {
      EXPECT_TRUE(identical(actual[at], expected[at])) << "result " << at << ", lead " << lead;
    }
    // A vendor's product may add in another order: 32 terms, whose sums stay below 32.
    EXPECT_TRUE(close(actual.back(), float32, expected.back(), 32 * 32 * working_epsilon(float32)));
  }
}

TEST_P(External, NeedsOnlyThePartsOfComplexNumbersAligned) {
  for (const DType dtype : supported(std::array{complex64, complex128})) {
    const Tensor tensor = random.uniform({4, 6}, dtype);
    const ForeignMemory memory(tensor, device(), static_cast<Index>(dtype_size(dtype) / 2));
    Array x = memory.adopt();
    Array plain = upload(tensor);
    const Array rows = upload(integers({3, 1}));
    EXPECT_TRUE(identical(x.to_device("cpu"), tensor));
    EXPECT_TRUE(identical(flip(x)[Slice{1, 3}], flip(plain)[Slice{1, 3}]));
    EXPECT_TRUE(identical(x[rows], plain[rows]));
    EXPECT_TRUE(identical(-x, -plain));

    for (Array* array : {&x, &plain}) {
      array->set({Slice{}, 2}, (*array)[{Slice{}, 5}]);
      array->set(rows, (*array)[0]);
    }
    EXPECT_TRUE(identical(memory.read(), plain));
    const NativeHandle handle = native_handle(x);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(handle.memory) + handle.byte_offset,
              reinterpret_cast<std::uintptr_t>(memory.memory()) + dtype_size(dtype) / 2);
  }
}

TEST_P(External, TakesAnyByteButZeroForTrue) {
  Tensor bytes({2, 3}, bool_);
  std::ranges::copy(Tensor({6}, uint8, {0, 255, 2, 1, 0, 128}).bytes(), bytes.bytes().begin());
  const ForeignMemory memory(bytes, device(), 1);
  const Array x = memory.adopt();
  EXPECT_TRUE(identical(x, Tensor({2, 3}, bool_, {0, 1, 1, 1, 0, 1})));
  EXPECT_TRUE(identical(x.to_device("cpu"), Tensor({2, 3}, bool_, {0, 1, 1, 1, 0, 1})));
  EXPECT_TRUE(identical(x[0] == x[1], Tensor({3}, bool_, {0, 0, 1})));
  EXPECT_TRUE(identical(x[upload(integers({1}))], Tensor({1, 3}, bool_, {1, 0, 1})));
  EXPECT_EQ(sum(x).item<int>(), 4);
  EXPECT_TRUE(identical(memory.read(), bytes));
}

TEST_P(External, IsDeletedOnceAfterItsLastView) {
  const ForeignMemory memory = foreign({1, 2, 3});
  int deletions = 0;
  Array view = memory.adopt({.deleter = [&] { ++deletions; }})[Slice{1}];
  const Array result = view + 1;
  synchronize(device());
  EXPECT_EQ(deletions, 0);
  view = {};
  synchronize(device());
  EXPECT_EQ(deletions, 1);
  EXPECT_TRUE(identical(result, integers({3, 4})));

  from_pointer(nullptr, {0, 3}, int32, {.device = device(), .deleter = [&] { ++deletions; }});
  synchronize(device());
  EXPECT_EQ(deletions, 2);
}

TEST_P(External, IsDeletedWhenItIsRefused) {
  const ForeignMemory memory = foreign({1, 2, 3});
  const auto expect_refused = [&](const char* text, const Shape& shape, PointerOptions options) {
    int deletions = 0;
    options.deleter = [&] { ++deletions; };
    EXPECT_ERROR(value, text, memory.adopt(shape, options));
    EXPECT_EQ(deletions, 1) << text;
  };
  expect_refused("from_pointer: the memory is misaligned: int32", {2}, {.byte_offset = 2});
  expect_refused("negative extent", {-1}, {});
  expect_refused("too large", {Index{1} << 40, Index{1} << 40}, {});
  expect_refused("from 0 to 8 dimensions", Shape(9, 1), {});
  expect_refused("strides has 2", {3}, {.strides = Shape{1, 1}});
  expect_refused("over 2^58", {3}, {.strides = Shape{std::numeric_limits<Index>::min()}});
  expect_refused("over 2^58", {2, 2}, {.strides = Shape{Index{1} << 58, 1}});
  expect_refused("reach outside", {2}, {.strides = Shape{-(Index{1} << 57)}});
  expect_refused(GetParam() == "opencl" ? "outside the buffer" : "leaves the address space", {1},
                 {.byte_offset = ~std::size_t{3}});
  EXPECT_ERROR(value, "is null", from_pointer(nullptr, {1}, int32, {.device = device()}));
}

TEST_P(External, LeavesOtherArraysTheirValuesWhenItIsExposed) {
  Array x = upload(integers({1, 2, 3}));
  const Array copy = x;
  const Array view = x[Slice{1}];
  const Array pending = x + 1;
  Array alias = from_pointer(native_handle(x).memory, {3}, int32, {.device = device()});
  alias.set(ellipsis, 0);
  EXPECT_TRUE(identical(x, integers({0, 0, 0})));
  EXPECT_TRUE(identical(copy, integers({1, 2, 3})));
  EXPECT_TRUE(identical(view, integers({2, 3})));
  EXPECT_TRUE(identical(pending, integers({2, 3, 4})));
}

TEST_P(External, IsExposedWithoutACopyIfNothingSharesIt) {
  Array x = upload(integers({1, 2, 3})) + 1;
  void* const memory = native_handle(x, {.read_only = true}).memory;
  EXPECT_FALSE(is_external(x));
  EXPECT_EQ(native_handle(x).memory, memory);
  EXPECT_TRUE(is_external(x));
  EXPECT_TRUE(
      identical(from_pointer(memory, {3}, int32, {.device = device()}), integers({2, 3, 4})));

  Array view = x[Slice{2}];
  const NativeHandle handle = native_handle(view);
  EXPECT_EQ(handle.byte_offset, GetParam() == "opencl" ? 8 : 0);
  EXPECT_EQ(static_cast<std::byte*>(handle.memory) + handle.byte_offset,
            static_cast<std::byte*>(memory) + 8);
}

TEST_P(External, OutlivesTheStreamThatItWasMadeOn) {
  Array x;
  {
    const Stream own(device());
    const Stream borrowed = stream_from_native(native_stream(own), device());
    EXPECT_EQ(native_stream(borrowed), native_stream(own));
    const StreamScope scope(borrowed);
    x = upload(integers({1, 2})) + 1;
    eval(x);
  }
  EXPECT_TRUE(identical(x, integers({2, 3})));
  synchronize(device());
}

TEST(FromPointer, TakesTheDtypeAndConstnessOfATypedPointer) {
  std::array<std::int16_t, 2> values{1, 2};
  Array x = from_pointer(values.data(), {2});
  x.set(1, 7);
  EXPECT_EQ(values[1], 7);
  EXPECT_EQ(x.dtype(), int16);
  EXPECT_TRUE(is_read_only(from_pointer(std::as_const(values).data(), {2})));
}

TEST(FromPointer, DeletesHostMemoryAtOnce) {
  float value = 1;
  bool is_deleted = false;
  const Array result = from_pointer(&value, {}, {.deleter = [&] { is_deleted = true; }}) + 1;
  EXPECT_TRUE(is_deleted);
}

}  // namespace
}  // namespace tercet::test
