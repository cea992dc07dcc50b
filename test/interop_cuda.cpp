// A host program with a CUDA runtime of its own.
#include <cuda_runtime_api.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <future>
#include <memory>
#include <optional>
#include <thread>
#include <utility>

#include "support/device_test.hpp"
#include "support/dlpack.hpp"
#include "support/foreign.hpp"

#define EXPECT_CUDA(call) EXPECT_EQ(call, cudaSuccess)

namespace tercet::test {
namespace {

using Triple = std::array<std::int32_t, 3>;

// What cudaMemset makes of a 1.
constexpr std::int32_t kOnes = 0x01010101;

// Holds up a stream's later work until it is opened. Whatever waits for the whole device, as
// loading a kernel may, would wait for ever, so the gate gives way in the end and fails the test.
class StreamGate {
 public:
  explicit StreamGate(cudaStream_t stream) {
    EXPECT_CUDA(cudaLaunchHostFunc(stream, hold, new std::future<void>(opened_.get_future())));
  }
  StreamGate(const StreamGate&) = delete;
  StreamGate& operator=(const StreamGate&) = delete;
  ~StreamGate() { opened_.set_value(); }

 private:
  static void hold(void* data) {
    const std::unique_ptr<std::future<void>> opened(static_cast<std::future<void>*>(data));
    EXPECT_EQ(opened->wait_for(std::chrono::seconds(20)), std::future_status::ready)
        << "the host waited for a stream that was held up";
  }

  std::promise<void> opened_;
};

class CudaHost : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    EXPECT_CUDA(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));
    EXPECT_CUDA(cudaMalloc(&memory, sizeof(Triple)));
    EXPECT_CUDA(cudaMemsetAsync(memory, 0, sizeof(Triple), side));
    EXPECT_CUDA(cudaDeviceSynchronize());

    // Loads the kernel and fills the pool before any gate is shut.
    const Arrays warm{adopt() + 1, adopt() + 1, adopt() + 1};
    synchronize(device());
  }

  void TearDown() override {
    if (memory == nullptr) return;
    synchronize(device());
    if (side != nullptr) {
      EXPECT_CUDA(cudaStreamDestroy(side));
    }
    EXPECT_CUDA(cudaFree(memory));
  }

  Array adopt(PointerOptions options = {}) const {
    options.device = device();
    return from_pointer(memory, {3}, int32, options);
  }

  static cudaStream_t tercets() {
    return static_cast<cudaStream_t>(native_stream(current_stream(device())));
  }

  static Triple read(const void* from, cudaStream_t stream) {
    Triple values{};
    EXPECT_CUDA(cudaMemcpyAsync(values.data(), from, sizeof values, cudaMemcpyDefault, stream));
    EXPECT_CUDA(cudaStreamSynchronize(stream));
    return values;
  }

  static std::int64_t number(cudaStream_t stream) {
    return reinterpret_cast<std::intptr_t>(stream);
  }

  // Whether work that is queued now stays behind a gate. An idle stream would soon pass it.
  static bool is_held_up(cudaStream_t stream) {
    cudaEvent_t event = nullptr;
    EXPECT_CUDA(cudaEventCreate(&event));
    EXPECT_CUDA(cudaEventRecord(event, stream));
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    const cudaError_t status = cudaEventQuery(event);
    EXPECT_CUDA(cudaEventDestroy(event));
    return status == cudaErrorNotReady;
  }

  cudaStream_t side = nullptr;
  void* memory = nullptr;
};
INSTANTIATE_TEST_SUITE_P(, CudaHost, testing::Values("cuda"),
                         [](const auto& backend) { return backend.param; });

TEST_P(CudaHost, RunsOnAStreamThatItMayThenDestroy) {
  Array y;
  {
    const StreamScope scope(stream_from_native(side, device()));
    EXPECT_EQ(tercets(), side);
    EXPECT_EQ(dlpack_stream(device()), number(side));
    const StreamGate gate(side);
    EXPECT_CUDA(cudaMemsetAsync(memory, 1, sizeof(Triple), side));
    y = adopt() + 1;
  }
  EXPECT_CUDA(cudaStreamDestroy(std::exchange(side, nullptr)));
  EXPECT_TRUE(identical(y, Tensor::filled({3}, int32, kOnes + 1)));
}

TEST_P(CudaHost, RunsOnTheLegacyStreamFromANewThread) {
  const Array x = adopt();
  Array y;
  std::async(std::launch::async, [&, on = device()] {
    const StreamScope scope(stream_from_native(nullptr, on));
    EXPECT_EQ(dlpack_stream(on), 1);
    y = x + 1;
  }).get();
  EXPECT_TRUE(identical(y, integers({1, 1, 1})));
}

TEST_P(CudaHost, MakesTheConsumersStreamWait) {
  const std::array<std::pair<std::optional<std::int64_t>, cudaStream_t>, 4> consumers{
      {{number(side), side}, {1, nullptr}, {std::nullopt, nullptr}, {2, cudaStreamPerThread}}};
  for (const auto& [given, stream] : consumers) {
    EXPECT_CUDA(cudaStreamSynchronize(stream));
    std::unique_ptr<dlpack::Versioned, CallDeleter> managed;
    {
      const StreamGate gate(tercets());
      managed = opened(to_dlpack(adopt() + 1, {.stream = given}));
      EXPECT_TRUE(is_held_up(stream)) << given.value_or(0);
    }
    EXPECT_EQ(read(managed->tensor.data, stream), (Triple{1, 1, 1}));
  }
}

TEST_P(CudaHost, ReusesMemoryOnlyAfterTheConsumersWork) {
  auto managed = opened(to_dlpack(adopt() + 1, {.stream = 1}));
  void* const lent = managed->tensor.data;
  const StreamGate gate(nullptr);
  managed.reset();

  // The pool hands out the blocks that need no wait first.
  Arrays fresh;
  do {
    fresh.push_back(empty({3}, int32, device()));
  } while (native_handle(fresh.back()).memory != lent && memory_info(device()).cached > 0);
  EXPECT_TRUE(is_held_up(tercets()));
}

TEST_P(CudaHost, TakesATensorThatIsWrittenOnASideStream) {
  Produced produced(memory, {2, 0}, 3);
  const Stream other(device());
  cudaEvent_t written = nullptr;
  EXPECT_CUDA(cudaEventCreate(&written));
  Array y;
  {
    const StreamGate gate(side);
    EXPECT_CUDA(cudaMemsetAsync(memory, 1, sizeof(Triple), side));
    EXPECT_CUDA(cudaEventRecord(written, side));
    EXPECT_EQ(dlpack_stream(device()), number(tercets()));
    EXPECT_CUDA(cudaStreamWaitEvent(tercets(), written, 0));
    Array x = produced.consume();
    const StreamScope scope(other);
    y = x + 1;
    x = {};
    EXPECT_TRUE(is_held_up(tercets()));
    EXPECT_EQ(produced.deletions, 0);
  }
  synchronize(device());
  EXPECT_EQ(produced.deletions, 1);
  EXPECT_TRUE(identical(y, Tensor::filled({3}, int32, kOnes + 1)));
  EXPECT_CUDA(cudaEventDestroy(written));
}

TEST_P(CudaHost, TakesPinnedAndManagedMemory) {
  void *pinned = nullptr, *managed = nullptr;
  ASSERT_EQ(cudaMallocHost(&pinned, sizeof(Triple)), cudaSuccess);
  ASSERT_EQ(cudaMallocManaged(&managed, sizeof(Triple)), cudaSuccess);
  *static_cast<Triple*>(pinned) = *static_cast<Triple*>(managed) = {1, 2, 3};
  Produced on_host(pinned, {3, 0}, 3), on_both(managed, {13, 0}, 3);
  {
    Array x = on_host.consume(), y = on_both.consume();
    EXPECT_EQ(x.device(), Device("cpu"));
    EXPECT_EQ(y.device(), device());
    y += 1;
    copy_into(x, y);
  }
  synchronize(device());
  EXPECT_EQ(*static_cast<Triple*>(managed), (Triple{2, 3, 4}));
  EXPECT_EQ(*static_cast<Triple*>(pinned), (Triple{2, 3, 4}));
  EXPECT_CUDA(cudaFreeHost(pinned));
  EXPECT_CUDA(cudaFree(managed));
}

TEST_P(CudaHost, AllocatesInTheOrderOfItsStream) {
  struct Ordered final : Allocator {
    void* allocate(std::size_t bytes, void* stream) override {
      void* made = nullptr;
      EXPECT_CUDA(cudaMallocAsync(&made, bytes, static_cast<cudaStream_t>(stream)));
      ++live;
      return made;
    }
    void deallocate(void* made, std::size_t /*bytes*/, void* stream) noexcept override {
      EXPECT_CUDA(cudaFreeAsync(made, static_cast<cudaStream_t>(stream)));
      --live;
    }
    int live = 0;
  } allocator;
  set_allocator(device(), &allocator);
  Array y;
  {
    const StreamScope scope(stream_from_native(side, device()));
    y = adopt() + 1;
  }
  EXPECT_CUDA(cudaStreamDestroy(std::exchange(side, nullptr)));
  EXPECT_EQ(allocator.live, 1);
  EXPECT_TRUE(identical(y + 1, integers({2, 2, 2})));
  y = {};
  set_allocator(device(), nullptr);
  synchronize(device());
  EXPECT_EQ(allocator.live, 0);
}

TEST_P(CudaHost, RefusesHostMemoryAndThePerThreadStream) {
  Triple host{};
  EXPECT_ERROR(value, "not to CUDA device", from_pointer(host.data(), {3}, {.device = device()}));
  EXPECT_ERROR(value, "cudaStreamPerThread", stream_from_native(cudaStreamPerThread, device()));
}

}  // namespace
}  // namespace tercet::test
