#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <new>
#include <thread>
#include <vector>

#include "support/device_test.hpp"
#include "support/foreign.hpp"

namespace tercet::test {
namespace {

// Hands out arrays that were made beforehand, so that it works on any backend.
class Stock final : public Allocator {
 public:
  enum class Serves : std::uint8_t { device, scopes };

  Stock(Device device, int count, Serves serves = Serves::device)
      : device_(device), blocks_(count) {
    for (Array& block : blocks_) {
      block = empty({kBlockBytes}, uint8, device);
      free_.push_back(native_handle(block).memory);
    }
    synchronize(device);
    if (serves == Serves::device) set_allocator(device, this);
  }
  ~Stock() override {
    EXPECT_EQ(tercet_set_allocator(device_.handle(), nullptr), TERCET_OK);
    EXPECT_EQ(tercet_synchronize(device_.handle()), TERCET_OK);
    EXPECT_EQ(lent(), 0);
  }

  void* allocate(std::size_t bytes, void* stream) override {
    if (free_.empty() || bytes > kBlockBytes) throw std::bad_alloc();
    void* const memory = free_.back();
    free_.pop_back();
    sizes_[memory] = bytes;
    last_stream = stream;
    return memory;
  }

  void deallocate(void* memory, std::size_t bytes, void* stream) noexcept override {
    EXPECT_EQ(sizes_[memory], bytes);
    sizes_.erase(memory);
    free_.push_back(memory);
    last_stream = stream;
  }

  Index lent() const { return std::ssize(sizes_); }

  void* last_stream = nullptr;

 private:
  static constexpr Index kBlockBytes = 1024;

  Device device_;
  Arrays blocks_;
  std::vector<void*> free_;
  std::map<void*, std::size_t> sizes_;
};

using CallersAllocator = DeviceTest;
TERCET_DEVICE_SUITE(CallersAllocator);

TEST_P(CallersAllocator, ServesNewArraysOnTheirStream) {
  const Stock stock(device(), 2);
  const Stream stream(device());
  const std::int64_t in_use = memory_info(device()).in_use;
  Array x;
  {
    const StreamScope scope(stream);
    x = upload(integers({1, 2, 3})) + 1;
    EXPECT_TRUE(identical(x, integers({2, 3, 4})));
  }
  EXPECT_EQ(stock.last_stream, native_stream(stream));
  EXPECT_EQ(stock.lent(), 1);
  EXPECT_EQ(memory_info(device()).in_use, in_use + 12);

  x = {};
  EXPECT_EQ(stock.lent(), 0);
  EXPECT_EQ(stock.last_stream, native_stream(stream));
  EXPECT_EQ(memory_info(device()).in_use, in_use);
  EXPECT_EQ(memory_info(device()).cached, 0);
}

TEST_P(CallersAllocator, GetsOnlyItsOwnMemoryBack) {
  Array before = upload(integers({1}));
  const Stock stock(device(), 1);
  Array during = upload(integers({2}));
  before = {};
  set_allocator(device(), nullptr);
  const Array after = upload(integers({3}));
  EXPECT_EQ(stock.lent(), 1);
  during = {};
  EXPECT_EQ(stock.lent(), 0);
}

TEST_P(CallersAllocator, FailsOnlyWhenWaitingWouldNotHelp) {
  const Stock stock(device(), 1);
  {
    Array x = upload(integers({1}));
    EXPECT_ERROR(memory, "the caller's allocator has no memory", empty({1}, int32, device()));
    const StreamScope scope{Stream(device())};
    EXPECT_TRUE(identical(x, integers({1})));
  }
  EXPECT_TRUE(identical(upload(integers({2})), integers({2})));
}

TEST_P(CallersAllocator, ServesOnlyTheThreadOfANativeScope) {
  Stock stock(device(), 2, Stock::Serves::scopes);
  const Stream host(device());
  void* const shared = native_stream(current_stream(device()));
  {
    const NativeScope scope(native_stream(host), stock, device());
    const Array x = upload(integers({1, 2, 3}));
    EXPECT_EQ(native_stream(current_stream(device())), native_stream(host));
    EXPECT_EQ(stock.last_stream, native_stream(host));
    std::jthread([&] {
      const Array other = upload(integers({4}));
      EXPECT_EQ(native_stream(current_stream(device())), shared);
      EXPECT_EQ(stock.lent(), 1);
    }).join();
  }
  const Array after = upload(integers({5}));
  EXPECT_EQ(native_stream(current_stream(device())), shared);
  EXPECT_EQ(stock.lent(), 0);
}

TEST_P(CallersAllocator, NestsInNativeScopes) {
  void* const native = native_stream(current_stream(device()));
  Stock outer(device(), 1, Stock::Serves::scopes), inner(device(), 1, Stock::Serves::scopes);
  const Stock everyones(device(), 1);
  const NativeScope outer_scope(native, outer, device());
  Arrays arrays;
  {
    const NativeScope inner_scope(native, inner, device());
    arrays.push_back(upload(integers({1})));
  }
  EXPECT_EQ(inner.lent(), 1);
  EXPECT_EQ(outer.lent(), 0);
  arrays.push_back(upload(integers({2})));
  EXPECT_EQ(outer.lent(), 1);
  EXPECT_EQ(everyones.lent(), 0);
}

TEST_P(CallersAllocator, LetsAnArrayOutliveItsNativeScope) {
  Stock stock(device(), 1, Stock::Serves::scopes);
  const Stream host(device());
  Array x;
  {
    const NativeScope scope(native_stream(host), stock, device());
    x = upload(integers({1, 2, 3}));
  }
  EXPECT_TRUE(identical(x, integers({1, 2, 3})));
  EXPECT_EQ(stock.lent(), 1);

  // The host may have destroyed its stream by now.
  x = {};
  synchronize(device());
  EXPECT_EQ(stock.lent(), 0);
  EXPECT_EQ(stock.last_stream, native_stream(current_stream(device())));
}

TEST(NativeScope, RefusesToEndUnbegunOrToBeginWithoutAnAllocator) {
  EXPECT_ERROR(value, "in no native scope", detail::check(tercet_native_scope_end()));
  EXPECT_ERROR(value, "allocator is null",
               detail::check(tercet_native_scope_begin(nullptr, nullptr, nullptr)));
}

TEST(HostAllocator, MustAlignItsMemory) {
  struct Misaligned final : Allocator {
    void* allocate(std::size_t /*bytes*/, void* /*stream*/) override { return &room[8]; }
    void deallocate(void* memory, std::size_t /*bytes*/, void* /*stream*/) noexcept override {
      returned = memory;
    }
    alignas(64) std::array<std::byte, 56> room{};
    void* returned = nullptr;
  } allocator;
  set_allocator("cpu", &allocator);
  EXPECT_ERROR(value, "not aligned to 64 bytes", empty({1}, int32, "cpu"));
  set_allocator("cpu", nullptr);
  EXPECT_EQ(allocator.returned, &allocator.room[8]);
}

}  // namespace
}  // namespace tercet::test
