#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>

#if __has_include(<dlpack/dlpack.h>)
#include <dlpack/dlpack.h>
#endif

#include "support/device_test.hpp"
#include "support/dlpack.hpp"
#include "support/foreign.hpp"

namespace tercet::test {
namespace {

// Where DLPack's own header is new enough, it vouches for the library's account of it.
#if defined(DLPACK_MAJOR_VERSION) && DLPACK_MAJOR_VERSION == 1
#define SAME_FIELD(Ours, ours, Theirs, theirs)                              \
  static_assert(offsetof(dlpack::Ours, ours) == offsetof(Theirs, theirs) && \
                sizeof(std::declval<dlpack::Ours>().ours) ==                \
                    sizeof(std::declval<Theirs>().theirs))
SAME_FIELD(Tensor, data, DLTensor, data);
SAME_FIELD(Tensor, place.type, DLTensor, device.device_type);
SAME_FIELD(Tensor, place.id, DLTensor, device.device_id);
SAME_FIELD(Tensor, rank, DLTensor, ndim);
SAME_FIELD(Tensor, element.code, DLTensor, dtype.code);
SAME_FIELD(Tensor, element.bits, DLTensor, dtype.bits);
SAME_FIELD(Tensor, element.lanes, DLTensor, dtype.lanes);
SAME_FIELD(Tensor, shape, DLTensor, shape);
SAME_FIELD(Tensor, strides, DLTensor, strides);
SAME_FIELD(Tensor, byte_offset, DLTensor, byte_offset);
SAME_FIELD(Legacy, tensor, DLManagedTensor, dl_tensor);
SAME_FIELD(Legacy, context, DLManagedTensor, manager_ctx);
SAME_FIELD(Legacy, deleter, DLManagedTensor, deleter);
SAME_FIELD(Versioned, major_version, DLManagedTensorVersioned, version.major);
SAME_FIELD(Versioned, minor_version, DLManagedTensorVersioned, version.minor);
SAME_FIELD(Versioned, context, DLManagedTensorVersioned, manager_ctx);
SAME_FIELD(Versioned, deleter, DLManagedTensorVersioned, deleter);
SAME_FIELD(Versioned, flags, DLManagedTensorVersioned, flags);
SAME_FIELD(Versioned, tensor, DLManagedTensorVersioned, dl_tensor);
#undef SAME_FIELD
static_assert(dlpack::kReadOnly == DLPACK_FLAG_BITMASK_READ_ONLY &&
              dlpack::kIsCopied == DLPACK_FLAG_BITMASK_IS_COPIED);
static_assert(std::array<int, 5>{dlpack::kCpu, dlpack::kCuda, dlpack::kCudaPinned, dlpack::kOpencl,
                                 dlpack::kCudaManaged} ==
              std::array<int, 5>{kDLCPU, kDLCUDA, kDLCUDAHost, kDLOpenCL, kDLCUDAManaged});
static_assert(std::array<int, 6>{dlpack::kInt, dlpack::kUint, dlpack::kFloat, dlpack::kBfloat,
                                 dlpack::kComplex, dlpack::kBool} ==
              std::array<int, 6>{kDLInt, kDLUInt, kDLFloat, kDLBfloat, kDLComplex, kDLBool});
#endif

class Dlpack : public DeviceTest {
 protected:
  static dlpack::Place place() {
    if (is_cpu()) return {1, 0};
    return {GetParam() == "cuda" ? 2 : 4, 0};
  }
};
TERCET_DEVICE_SUITE(Dlpack);

TEST_P(Dlpack, DescribesAView) {
  const ForeignMemory memory(Tensor::counting({3, 4}, int16), device());
  const auto managed = opened(to_dlpack(matrix_transpose(memory.adopt())[Slice{3, 0, -2}]));
  const dlpack::Tensor& tensor = managed->tensor;
  EXPECT_EQ(managed->major_version, 1);
  EXPECT_EQ(managed->flags, 0);
  EXPECT_EQ(tensor.place.type, place().type);
  EXPECT_EQ(tensor.place.id, 0);
  ASSERT_EQ(tensor.rank, 2);
  EXPECT_EQ(Shape(tensor.shape, tensor.shape + 2), (Shape{2, 3}));
  EXPECT_EQ(Shape(tensor.strides, tensor.strides + 2), (Shape{-2, 4}));
  EXPECT_EQ(tensor.byte_offset, GetParam() == "opencl" ? 6 : 0);
  EXPECT_EQ(static_cast<std::byte*>(tensor.data) + tensor.byte_offset,
            static_cast<std::byte*>(memory.memory()) + 6);
}

TEST_P(Dlpack, CarriesEveryDtypeBothWays) {
  constexpr std::array kCodes{6, 0, 0, 0, 0, 1, 1, 1, 1, 2, 4, 2, 2, 5, 5};
  for (const DType dtype : supported(kAllDTypes)) {
    SCOPED_TRACE(dtype_name(dtype));
    const Tensor tensor = random.bits({2, 3}, dtype);
    Array x = upload(tensor);
    const dlpack::ElementType element = opened(to_dlpack(x))->tensor.element;
    EXPECT_EQ(element.code, kCodes.at(static_cast<std::size_t>(dtype)));
    EXPECT_EQ(element.bits, 8 * dtype_size(dtype));
    EXPECT_EQ(element.lanes, 1);
    EXPECT_TRUE(identical(from_dlpack(to_dlpack(x)), tensor));
    const Array legacy = from_dlpack(to_dlpack_legacy(x));
    EXPECT_TRUE(identical(legacy, tensor));
    EXPECT_TRUE(is_read_only(legacy));
  }
}

TEST_P(Dlpack, NamesTheDeviceBothWays) {
  const auto [type, id] = device_to_dlpack(device());
  EXPECT_EQ(id, device().index());
  EXPECT_EQ(device_from_dlpack(type, id).id(), device().id());
}

TEST_P(Dlpack, ACopyOfSharedMemoryIsAValue) {
  const Array shared = from_dlpack(to_dlpack(upload({{2}, int16, {3, 4}})));
  const Array own = shared.copy();
  EXPECT_TRUE(is_external(shared));
  EXPECT_FALSE(is_external(own));
  EXPECT_TRUE(equal(own, {{2}, int16, {3, 4}}));
  EXPECT_EQ(own.nbytes(), 4U);
}

TEST_P(Dlpack, CarriesScalarsAndEmptyArrays) {
  EXPECT_EQ(from_dlpack(to_dlpack(full({}, 7, int32, device()))).item<int>(), 7);
  Array nothing = empty({0, 3}, int32, device());
  EXPECT_EQ(opened(to_dlpack(nothing))->tensor.data, nullptr);
  const Array back = from_dlpack(to_dlpack(nothing));
  EXPECT_EQ(back.shape(), (Shape{0, 3}));
  EXPECT_EQ(back.device(), device());
}

TEST_P(Dlpack, SharesWritesBothWaysButNotWithEarlierArrays) {
  Array x = upload(integers({1, 2, 3}));
  const Array pending = x + 1;
  Array consumer = from_dlpack(to_dlpack(x, {.stream = dlpack_stream(device())}));
  consumer.set(0, 7);
  x.set(2, 9);
  EXPECT_TRUE(identical(x, integers({7, 2, 9})));
  EXPECT_TRUE(identical(consumer, integers({7, 2, 9})));
  EXPECT_TRUE(identical(pending, integers({2, 3, 4})));
}

TEST_P(Dlpack, KeepsTheMemoryUntilTheDeleterIsCalled) {
  synchronize(device());
  const std::int64_t in_use = memory_info(device()).in_use;
  auto managed = opened(to_dlpack_legacy(upload(integers({1, 2, 3}))));
  EXPECT_GT(memory_info(device()).in_use, in_use);
  managed.reset();
  EXPECT_EQ(memory_info(device()).in_use, in_use);
}

TEST_P(Dlpack, ExportsItsOwnMemoryWithPlainStrides) {
  Array reversed = flip(upload(integers({1, 2})));
  Array repeated = broadcast_to(upload(integers({1})), {2});
  EXPECT_EQ(opened(to_dlpack(reversed))->tensor.strides[0], 1);
  EXPECT_EQ(opened(to_dlpack(repeated))->tensor.strides[0], 1);
  EXPECT_TRUE(identical(reversed, integers({2, 1})));
}

TEST_P(Dlpack, ExportsACopyOrAReadOnlyValue) {
  Array x = upload(integers({1, 2}));
  void* const memory = native_handle(x, {.read_only = true}).memory;
  const auto copy = opened(to_dlpack(x, {.copy = true}));
  EXPECT_EQ(copy->flags, 2);
  EXPECT_NE(copy->tensor.data, memory);
  EXPECT_EQ(opened(to_dlpack(x, {.read_only = true}))->tensor.data, memory);

  Array lent = from_dlpack(to_dlpack(x, {.read_only = true}));
  EXPECT_FALSE(is_external(x));
  x.set(0, 5);
  EXPECT_TRUE(identical(lent, integers({1, 2})));
  EXPECT_EQ(opened(to_dlpack(lent))->flags, 1);
  EXPECT_EQ(opened(to_dlpack(lent, {.copy = true}))->flags, 2);
  EXPECT_ERROR(value, "a legacy tensor cannot be read-only", opened(to_dlpack_legacy(lent)));
}

TEST_P(Dlpack, RefusesAStreamThatTheDeviceCannotHave) {
  Array x = upload(integers({1}));
  EXPECT_ERROR(value, "to_dlpack: stream is 0", opened(to_dlpack(x, {.stream = 0})));
  EXPECT_ERROR(value, "stream is -2", opened(to_dlpack(x, {.stream = -2})));
  EXPECT_ERROR(value, "stream is 3", opened(to_dlpack(x, {.stream = 3})));
  EXPECT_FALSE(is_external(x));
  EXPECT_TRUE(identical(from_dlpack(to_dlpack(x, {.stream = -1})), integers({1})));
  EXPECT_EQ(dlpack_stream(device()).has_value(), GetParam() == "cuda");
}

TEST_P(Dlpack, ImportsAnOffsetWithoutStridesOrADeleter) {
  const ForeignMemory memory(integers({1, 2, 3}), device());
  Produced produced(memory.memory(), place(), 2);
  produced.managed.minor_version = 99;
  produced.managed.deleter = nullptr;
  produced.managed.tensor.byte_offset = 4;
  EXPECT_TRUE(identical(produced.consume(), integers({2, 3})));
}

TEST_P(Dlpack, ImportsACopyAsAValue) {
  const ForeignMemory memory(integers({1, 2}), device());
  Produced produced(memory.memory(), place(), 2);
  produced.managed.flags = 2;
  {
    Array x = produced.consume();
    EXPECT_EQ(native_handle(x, {.read_only = true}).memory, memory.memory());
    const Array earlier = x;
    x.set(0, 5);
    EXPECT_TRUE(identical(earlier, integers({1, 2})));
    EXPECT_EQ(produced.deletions, 0);
  }
  synchronize(device());
  EXPECT_EQ(produced.deletions, 1);
}

TEST_P(Dlpack, DeletesATensorThatItRefuses) {
  const ForeignMemory memory(integers({1, 2}), device());
  const auto expect_refused = [&](ErrorKind kind, const char* text,
                                  const std::function<void(dlpack::Versioned&)>& spoil) {
    Produced produced(memory.memory(), place(), 1);
    spoil(produced.managed);
    EXPECT_TRUE(throws(kind, text, [&] { produced.consume(); }));
    EXPECT_EQ(produced.deletions, 1) << text;
  };
  constexpr ErrorKind value = ErrorKind::value, type = ErrorKind::type;
  expect_refused(value, "DLPack 2.0", [](auto& managed) { managed.major_version = 2; });
  expect_refused(value, "not 9", [](auto& managed) { managed.tensor.rank = 9; });
  expect_refused(value, "not -1", [](auto& managed) { managed.tensor.rank = -1; });
  expect_refused(value, "shape is null", [](auto& managed) { managed.tensor.shape = nullptr; });
  expect_refused(value, "is null", [](auto& managed) { managed.tensor.data = nullptr; });
  expect_refused(value, "misaligned", [](auto& managed) { managed.tensor.byte_offset = 1; });
  expect_refused(value, "device type 10", [](auto& managed) { managed.tensor.place.type = 10; });
  expect_refused(type, "4 lanes", [](auto& managed) { managed.tensor.element.lanes = 4; });
  expect_refused(type, "code 2 with 8 bits",
                 [](auto& managed) { managed.tensor.element = {2, 8, 1}; });
  EXPECT_ERROR(value, "the tensor is null", from_dlpack(static_cast<DLManagedTensor*>(nullptr)));
}

}  // namespace
}  // namespace tercet::test
