#include <algorithm>
#include <numeric>

#include "reference/view.hpp"
#include "support/device_test.hpp"
#include "support/views.hpp"

namespace tercet::test {
namespace {

class Copy : public DeviceTest {
 protected:
  void check_permutation(const Shape& shape, const Shape& axes, DType dtype) {
    const Tensor x = random.bits(shape, dtype);
    const Array view = permute_dims(upload(x), axes);
    poison(shape, dtype);
    EXPECT_TRUE(identical(ascontiguousarray(view), reference::permute_dims(x, axes)))
        << to_string(shape) << " by " << testing::PrintToString(axes);
  }
};
TERCET_DEVICE_SUITE(Copy);

TEST_P(Copy, HostDataComesBackUnchanged) {
  for (const DType dtype : supported(kAllDTypes)) {
    for (const Shape& shape : {Shape{}, Shape{0}, Shape{3, 0, 2}, Shape{7, 11}}) {
      const Tensor x = random.bits(shape, dtype);
      const Array array = upload(x);
      EXPECT_TRUE(identical(array, x));
      EXPECT_EQ(array.device(), device());
      EXPECT_EQ(array.size(), x.size());
    }
  }
}

TEST_P(Copy, TypedHostDataPicksItsDType) {
  const Array x = asarray<std::int16_t>({1, -2, 3}, {3}, device());
  EXPECT_EQ(x.dtype(), int16);
  EXPECT_EQ(x.to_vector<std::int16_t>(), (std::vector<std::int16_t>{1, -2, 3}));
  EXPECT_EQ(asarray({true, false}, {2}, device()).to_vector<bool>(), (std::vector{true, false}));
  EXPECT_ERROR(type, "to_vector: the array holds int16, not float32", x.to_vector<float>());
}

TEST_P(Copy, TheHostBufferIsFreeOnceAsarrayReturns) {
  Tensor buffer = random.bits({1 << 20}, float32);
  const Tensor original = buffer;
  const Array x = upload(buffer);
  std::ranges::fill(buffer.bytes(), kPoison);
  EXPECT_TRUE(identical(x, original));
}

TEST_P(Copy, AnyNonZeroByteIsTrue) {
  const Tensor bytes({4}, uint8, {0, 1, 2, 255});
  EXPECT_TRUE(identical(asarray(bytes.bytes(), {4}, bool_, device()), {{4}, bool_, {0, 1, 1, 1}}));
}

TEST_P(Copy, ZerosClearsRecycledMemory) {
  for (const DType dtype : supported(kDTypeOfEachWidth)) {
    for (const Index size : {1, 3, 257, 100'003}) {
      poison({size}, dtype);
      EXPECT_TRUE(identical(zeros({size}, dtype, device()), Tensor({size}, dtype)));
    }
  }
}

TEST_P(Copy, TransposesMatricesOfEverySize) {
  for (const DType dtype : supported(kDTypeOfEachWidth)) {
    for (const Index rows : {1, 3, 8, 15, 16, 33, 64, 130}) {
      for (const Index columns : {2, 8, 17, 32, 65, 128}) {
        check_permutation({rows, columns}, {1, 0}, dtype);
      }
    }
    check_permutation({517, 1031}, {1, 0}, dtype);
  }
}

TEST_P(Copy, InterleavesAndSplitsChannels) {
  for (const DType dtype : supported(kDTypeOfEachWidth)) {
    for (const Index channels : {2, 3, 4, 7, 12, 61, 256}) {
      const Index pixels = 25'013 / channels;
      check_permutation({2, pixels, channels}, {0, 2, 1}, dtype);
      check_permutation({2, channels, pixels}, {0, 2, 1}, dtype);
    }
    check_permutation({1501, 3, 5}, {0, 2, 1}, dtype);
  }
}

TEST_P(Copy, DropsAndReversesInterleavedChannels) {
  for (const DType dtype : supported(kDTypeOfEachWidth)) {
    const Tensor x = random.bits({9, 1103, 4}, dtype);
    for (const Slice& channels : {Slice{1, 4}, Slice{.step = -1}, Slice{.step = 2}}) {
      const Array view = slice(slice(upload(x), 1, {2, 1101}), 2, channels);
      const Tensor expected = reference::slice(reference::slice(x, 1, {2, 1101}), 2, channels);
      EXPECT_TRUE(identical(view, expected));
      EXPECT_TRUE(
          identical(permute_dims(view, {2, 0, 1}), reference::permute_dims(expected, {2, 0, 1})));
    }
  }
}

TEST_P(Copy, PermutesRandomShapes) {
  for (const DType dtype : supported(kDTypeOfEachWidth)) {
    for (int round = 0; round < 60 && !HasFailure(); ++round) {
      Shape shape(random.integer(1, 8), 1);
      Shape axes(shape.size());
      std::iota(axes.begin(), axes.end(), 0);
      for (Index axis = 0; axis < std::ssize(shape); ++axis) {
        shape[axis] = product(shape) < 1000 ? random.pick({1, 2, 3, 4, 9, 16, 37}) : 2;
        std::swap(axes[axis], axes[random.integer(0, axis)]);
      }
      check_permutation(shape, axes, dtype);
    }
  }
}

TEST_P(Copy, TakesAxesLongerThan65535) {
  check_permutation({70'001, 8, 8}, {0, 2, 1}, uint8);
  check_permutation({70'001, 2, 3}, {0, 2, 1}, float32);
  check_permutation({70'001, 9}, {1, 0}, float32);
  check_permutation({9, 70'001}, {1, 0}, float32);
}

TEST_P(Copy, TransposesCroppedAndFlippedViews) {
  for (const DType dtype : supported(kDTypeOfEachWidth)) {
    const Tensor x = random.bits({3, 70, 90}, dtype);
    for (const Slice& rows : {Slice{1, 68}, Slice{.step = -1}, Slice{.step = 2}}) {
      const Array view = slice(slice(upload(x), 1, rows), 2, {3, 84});
      const Tensor expected = reference::slice(reference::slice(x, 1, rows), 2, {3, 84});
      EXPECT_TRUE(identical(view, expected));
      EXPECT_TRUE(
          identical(permute_dims(view, {0, 2, 1}), reference::permute_dims(expected, {0, 2, 1})));
    }
  }
}

// A GPU moves these in packs, unless the crop breaks their alignment.
TEST_P(Copy, TransposesRowsOfWholePacks) {
  check_permutation({64, 64}, {1, 0}, float32);
  check_permutation({200, 132}, {1, 0}, float32);
  check_permutation({72, 3, 68}, {2, 1, 0}, int32);
  const Tensor x = random.bits({3, 144, 92}, float32);
  for (const Slice& rows : {Slice{8, 80}, Slice{1, 69}, Slice{.step = -1}, Slice{.step = 2}}) {
    for (const Slice& columns : {Slice{4, 88}, Slice{2, 86}, Slice{4, 87}}) {
      const Array view = slice(slice(upload(x), 1, rows), 2, columns);
      const Tensor expected = reference::slice(reference::slice(x, 1, rows), 2, columns);
      EXPECT_TRUE(
          identical(permute_dims(view, {0, 2, 1}), reference::permute_dims(expected, {0, 2, 1})));
    }
  }
}

TEST_P(Copy, MakesEveryViewContiguous) {
  for (const DType dtype : supported(kDTypeOfEachWidth)) {
    const Tensor x = random.bits({2, 9, 10, 36}, dtype);
    for (const auto& [name, view] : views_of(x, device())) {
      const Array copy = ascontiguousarray(view);
      EXPECT_EQ(copy.strides(), Shape({3240, 360, 36, 1})) << name;
      if (!name.starts_with("broadcast")) {
        EXPECT_TRUE(identical(copy, x)) << name;
      }
    }
  }
}

TEST_P(Copy, IntoBroadcastsConvertsAndMoves) {
  Array destination = empty({2, 3}, int16, device());
  copy_into(destination, Tensor({3}, float32, {1.9, -2.9, 1e9}).on("cpu"));
  EXPECT_TRUE(equal(destination, {{2, 3}, int16, {1, -2, 32767, 1, -2, 32767}}));
  EXPECT_EQ(destination.device(), device());

  Array on_host = empty({2, 3}, float32, "cpu");
  copy_into(on_host, slice(destination, 1, {.stop = 1}));
  EXPECT_TRUE(equal(on_host, Tensor::filled({2, 3}, float32, 1)));
}

TEST_P(Copy, IntoTakesAnyViewOnEitherSide) {
  for (const DType dtype : supported(kDTypeOfEachWidth)) {
    const Shape shape{2, 9, 10, 36};
    for (const auto& [source_name, source] : views_of(random.bits(shape, dtype), device())) {
      const Tensor expected = source;
      // Each of these is the last owner of its memory, so it is written in place.
      for (auto& [name, destination] : views_of(Tensor(shape, dtype), device())) {
        copy_into(destination, source);
        EXPECT_TRUE(identical(destination, expected)) << source_name << " into " << name;
      }
    }
  }
}

TEST_P(Copy, IntoCopiesLongRunsAtAnyAlignment) {
  const Tensor x = random.bits({300'000}, uint8);
  for (const Index from : {0, 1, 4, 16}) {
    for (const Index to : {0, 3, 8}) {
      constexpr Index kLength = 299'971;
      Array destination = slice(zeros(x.shape(), uint8, device()), 0, {to, to + kLength});
      copy_into(destination, slice(upload(x), 0, {from, from + kLength}));
      EXPECT_TRUE(identical(destination, reference::slice(x, 0, {from, from + kLength})));
    }
  }
}

TEST_P(Copy, IntoChangesNoOtherArray) {
  const Tensor before = Tensor::counting({4, 4}, float32);
  const Array nine = upload({{}, float32, {9}});
  Array x = upload(before);
  const Array alias = x;
  copy_into(x, nine);
  EXPECT_TRUE(equal(x, Tensor::filled({4, 4}, float32, 9)));
  EXPECT_TRUE(equal(alias, before));

  Array parent = upload(before);
  const Array earlier = slice(parent, 0, {.stop = 1});
  Array row = slice(parent, 0, {.stop = 1});
  copy_into(row, nine);
  EXPECT_TRUE(equal(parent, before));
  copy_into(parent, nine);
  EXPECT_TRUE(equal(earlier, Tensor::counting({1, 4}, float32)));
}

TEST_P(Copy, IntoReadsAViewOfItsDestinationFirst) {
  const Tensor before = random.bits({70, 70}, float32);
  Array x = upload(before);
  copy_into(x, x);
  copy_into(x, permute_dims(x, {1, 0}));
  EXPECT_TRUE(identical(x, reference::permute_dims(before, {1, 0})));
}

TEST_P(Copy, MovesViewsBetweenAnyTwoDevices) {
  const Tensor x = random.bits({3, 10, 36}, int16);
  for (const Device other : devices()) {
    for (const auto& [name, view] : views_of(x, device())) {
      const Array there = view.to_device(other);
      EXPECT_EQ(there.device(), other);
      EXPECT_TRUE(identical(there, view)) << name << " to " << other.id();
      EXPECT_TRUE(identical(there.to_device(device()), view)) << name << " from " << other.id();
    }
    EXPECT_EQ(zeros({0, 3}, int16, device()).to_device(other).device(), other);
  }
}

TEST_P(Copy, IsRepeatable) {
  const Array x = upload(random.bits({3, 397, 431}, float32));
  expect_repeatable([&] {
    return Arrays{ascontiguousarray(permute_dims(x, {0, 2, 1})),
                  ascontiguousarray(slice(x, 2, {.step = -2})), astype(x, float16)};
  });
}

TEST_P(Copy, RefusesBadArguments) {
  std::vector<std::byte> bytes(10);
  Array x = upload(Tensor::counting({2, 3}, float32));
  EXPECT_ERROR(value, "asarray: a 2x3 array of float32 takes 24 bytes, but the host data has 10",
               asarray(bytes, {2, 3}, float32, device()));
  EXPECT_ERROR(value, "to_host: a 2x3 array of float32 takes 24 bytes, but the host data has 10",
               x.to_host(bytes));
  EXPECT_ERROR(value, "zeros: the shape 2x-3 has a negative extent",
               zeros({2, -3}, float32, device()));
  EXPECT_ERROR(value, "empty: shape must have from 0 to 8 dimensions, not 9",
               empty(Shape(9, 1), float32, device()));
  EXPECT_ERROR(value, "is too large: the limit is 2^58 elements",
               empty({Index{1} << 32, Index{1} << 32}, uint8, device()));
  EXPECT_ERROR(value, "ascontiguousarray: x is null", ascontiguousarray(Array()));

  EXPECT_ERROR(value, "copy_into: a 2 array does not broadcast to 2x3",
               copy_into(x, zeros({2}, float32, device())));
  EXPECT_ERROR(type, "copy_into: converting complex64 to float32 would drop the imaginary part",
               copy_into(x, zeros({3}, complex64, device())));
  EXPECT_TRUE(equal(x, Tensor::counting({2, 3}, float32))) << "a failed copy wrote to it";
}

}  // namespace
}  // namespace tercet::test
