#include <latch>
#include <string>

#include "support/device_test.hpp"
#include "support/threads.hpp"

namespace tercet::test {
namespace {

// Long enough that a stream which failed to wait for it would get ahead.
Array slow_work(Array x) {
  for (int pass = 0; pass < 4; ++pass) x = gaussian_blur(x, 3);
  return x;
}

template <class Body>
auto run_on(const Stream& stream, const Body& body) {
  const StreamScope scope(stream);
  return body();
}

class Streams : public DeviceTest {
 protected:
  Tensor image = random.uniform({512, 512}, float32);
};
TERCET_DEVICE_SUITE(Streams);

TEST_P(Streams, BelongToTheirDevice) {
  const Stream stream(device());
  EXPECT_EQ(stream.device(), device());
  EXPECT_EQ(current_stream(device()).device(), device());
  const StreamScope scope(stream);
  EXPECT_EQ(current_stream("cpu").device(), Device("cpu"));
}

TEST_P(Streams, AReaderWaitsForTheWriter) {
  const Array x = upload(image);
  const Tensor expected = slow_work(slow_work(x));
  poison(image.shape(), float32);
  const Stream first(device());
  const Stream second(device());
  const Array half = run_on(first, [&] { return slow_work(x); });
  EXPECT_TRUE(identical(run_on(second, [&] { return slow_work(half); }), expected));
}

TEST_P(Streams, AWriterWaitsForTheReaders) {
  Array x = upload(image);
  const Array blank = zeros(image.shape(), float32, device());
  const Stream reader(device());
  const Array read = run_on(reader, [&] {
    slow_work(blank);
    return ascontiguousarray(slice(x, 0, {.step = -1}));
  });
  copy_into(x, blank);
  EXPECT_TRUE(identical(slice(read, 0, {.step = -1}), image));
  EXPECT_TRUE(identical(x, blank));
}

TEST_P(Streams, FreedMemoryIsNotReusedWhileAnotherStreamReadsIt) {
  const Tensor expected = gaussian_blur(upload(image), 3);
  const Array other = zeros({700, 700}, float32, device());
  const Stream reader(device());
  Array x = upload(image);
  const Array blurred = run_on(reader, [&] {
    slow_work(other);
    return gaussian_blur(x, 3);
  });
  x = {};
  poison(image.shape(), float32);
  EXPECT_TRUE(identical(blurred, expected));
}

TEST_P(Streams, AReleasedStreamStillFinishesItsWork) {
  const Array x = upload(image);
  const Tensor expected = gaussian_blur(x, 3);
  Arrays results(12);
  for (Array& result : results) {
    result = run_on(Stream(device()), [&] { return gaussian_blur(x, 3); });
  }
  synchronize(device());
  for (const Array& result : results) EXPECT_TRUE(identical(result, expected));
}

TEST_P(Streams, ThreadsGetTheSerialResults) {
  constexpr int kThreads = 8;
  const Array shared = upload(image);
  const auto work = [&](int thread) {
    const Array blurred = gaussian_blur(slice(shared, 0, {.start = 200 + thread}), 1.6);
    return Tensor(unfold(reshape(max_pool2d(blurred, {.kernel_size = 2}), {1, -1, 256}),
                         {.kernel_size = 3, .stride = 2}));
  };
  for (const bool has_own_stream : {false, true}) {
    // The threads come first, so that they also race to build any kernels.
    std::vector<std::vector<Tensor>> results(kThreads);
    run_on_threads(kThreads, [&](int thread) {
      const StreamScope scope(has_own_stream ? Stream(device()) : current_stream(device()));
      for (int round = 0; round < 5; ++round) results[thread].push_back(work(thread));
      current_stream(device()).synchronize();
    });
    for (int thread = 0; thread < kThreads; ++thread) {
      const Tensor expected = work(thread);
      for (const Tensor& result : results[thread]) EXPECT_TRUE(identical(result, expected));
    }
  }
}

TEST_P(Streams, EachThreadKeepsItsOwnError) {
  constexpr int kThreads = 4;
  const Array x = zeros({1}, float32, device());
  std::latch all_failed(kThreads);
  run_on_threads(kThreads, [&](int thread) {
    const std::string message =
        "slice: axis " + std::to_string(thread + 1) + " is out of range for 1 dimensions";
    EXPECT_ERROR(index, message, slice(x, thread + 1, {}));
    all_failed.arrive_and_wait();
    EXPECT_EQ(tercet_last_error(), message);
  });
}

}  // namespace
}  // namespace tercet::test
