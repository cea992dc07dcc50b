// Each allocation of each op fails in turn, as on a device that is nearly full.
#include <future>
#include <limits>

#include "support/tour.hpp"

namespace tercet::test {
namespace {

// Refuses the requests from `first` to `last`, counted from 0. The others get arrays that another
// thread makes, since a native scope does not reach it.
class Rationed final : public Allocator {
 public:
  Rationed(Device device, Index first, Index last) : device_(device), first_(first), last_(last) {}

  void* allocate(std::size_t bytes, void* /*stream*/) override {
    const Index request = requests_++;
    if (request >= first_ && request <= last_) return nullptr;
    ++lent_;
    Array& block = blocks_.emplace_back();
    const auto make = [&] {
      block = empty({static_cast<Index>(bytes)}, uint8, device_);
      return native_handle(block).memory;
    };
    return std::async(std::launch::async, make).get();
  }

  void deallocate(void* /*memory*/, std::size_t /*bytes*/, void* /*stream*/) noexcept override {
    --lent_;
  }

  bool has_refused() const { return requests_ > first_; }
  Index lent() const { return lent_; }

 private:
  Device device_;
  Index first_, last_, requests_ = 0, lent_ = 0;
  Arrays blocks_;
};

class Exhaustion : public DeviceTest {
 protected:
  // An op may get by with less, but then its results must be right. Gives whether it was refused.
  static bool run_rationed(const Stop& stop, const std::vector<Tensor>& expected, Index first,
                           Index last) {
    Rationed allocator(device(), first, last);
    try {
      const NativeScope scope(native_stream(current_stream(device())), allocator, device());
      EXPECT_TRUE(all_identical(stop.run(), expected));
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), ErrorKind::memory) << error.what();
      EXPECT_PRED_FORMAT2(testing::IsSubstring, "cannot allocate", error.what());
    }
    synchronize(device());
    EXPECT_EQ(allocator.lent(), 0);
    return allocator.has_refused();
  }

  static void refuse_each_allocation(const Stop& stop) {
    const std::vector<Tensor> expected = download(stop.run());
    const Index before = memory_info(device()).in_use;
    Index first = 0;
    for (; run_rationed(stop, expected, first, std::numeric_limits<Index>::max()); ++first) {
      SCOPED_TRACE(testing::Message() << "only allocation " << first);
      run_rationed(stop, expected, first, first);
    }
    EXPECT_GT(first, 0);
    EXPECT_TRUE(all_identical(stop.run(), expected));
    synchronize(device());
    EXPECT_EQ(memory_info(device()).in_use, before);
  }
};
TERCET_DEVICE_SUITE(Exhaustion);

TEST_P(Exhaustion, IsAClearErrorThatLosesNothing) {
  for (const bool is_channels_last : {false, true}) {
    const Tour tour = plan_tour(random, {2, 16, 9, 12}, device(), is_channels_last);
    const std::vector<Tensor> inputs = download(tour.inputs);
    for (const Stop& stop : tour.stops) {
      SCOPED_TRACE(stop.name);
      refuse_each_allocation(stop);
      EXPECT_TRUE(all_identical(tour.inputs, inputs));
    }
  }
}

TEST_P(Exhaustion, AFailedWriteLeavesItsTargetWhole) {
  const Tensor values = random.uniform({50}, float32);
  const Array places = upload({{3}, int64, {4, 1, 4}});
  for (Index first = 0;; ++first) {
    Rationed allocator(device(), first, std::numeric_limits<Index>::max());
    Array x = upload(values);
    try {
      const NativeScope scope(native_stream(current_stream(device())), allocator, device());
      x.set(places, x[places] * 2);
      EXPECT_GT(first, 0);
    } catch (const Error& error) {
      EXPECT_TRUE(identical(x, values)) << error.what();
    }
    x = {};
    synchronize(device());
    if (!allocator.has_refused()) break;
  }
}

TEST_P(Exhaustion, ASizeThatOverflowsIsRefusedAtOnce) {
  constexpr Index kSide = (1 << 30) - 1, kHuge = Index{1} << 62;
  const Array one = zeros({1, 1, 1, 1}, float32, device());
  const Array many = broadcast_to(one, {Index{1} << 40, 1, 8, 8});
  const Array column = broadcast_to(one, {1, 1, Index{1} << 32, 1});
  const Array boxes = broadcast_to(reshape(one, {1, 1}), {Index{1} << 50, 5});
  const char* const text = "is too large";
  EXPECT_ERROR(value, text, empty({kHuge, kHuge}, uint8, device()));
  EXPECT_ERROR(value, text, empty({0, kHuge, kHuge}, uint8, device()));
  EXPECT_ERROR(value, text, eye(kHuge, {.device = device()}));
  EXPECT_ERROR(value, text, random::uniform({kHuge, 4}, {.device = device()}));
  EXPECT_ERROR(value, text, column + matrix_transpose(column));
  EXPECT_ERROR(value, text, matmul(column, matrix_transpose(column)));
  EXPECT_ERROR(value, text, resize(many, 30000));
  EXPECT_ERROR(value, text, adaptive_max_pool2d(many, 30000));
  EXPECT_ERROR(value, text, unwrap(many, {.window = 1, .padding = 20000}));
  EXPECT_ERROR(value, text, roi_align(one, boxes, {.output_size = 1000}));
  EXPECT_ERROR(value, "resize: ", resize(one, kSide));
  EXPECT_ERROR(value, "tile: ", tile(many, {kHuge, 1, 1, 1}));
  EXPECT_ERROR(value, "repeat: ", repeat(many, kHuge, 0));
  EXPECT_ERROR(value, "pad: ", pad(one, kHuge));
}

}  // namespace
}  // namespace tercet::test
