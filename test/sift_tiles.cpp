// That SIFT keeps to a bound on memory, and that tiles give the bits of one run.
#include <cstddef>
#include <new>
#include <string>
#include <vector>

#include "support/features.hpp"

namespace tercet::test {
namespace {

constexpr Index kMebibyte = 1 << 20;

// The features so far, and a copy of them while they are merged, are not bounded.
constexpr Index kBytesOfAFeature = 400;

class SiftTiles : public DeviceTest {
 protected:
  static void expect_same_in_tiles(const Array& image, SiftOptions options, Index max_memory) {
    Features whole;
    const Index whole_peak = peak_bytes(device(), [&] { whole = sift(image, options); });
    ASSERT_GT(whole_peak, max_memory) << "the image needs no tiles";
    ASSERT_GT(whole.size(), 20);

    options.max_memory = max_memory;
    Features tiled;
    const Index peak = peak_bytes(device(), [&] { tiled = sift(image, options); });
    EXPECT_TRUE(same_features(tiled, whole));
    EXPECT_LE(peak, max_memory + kBytesOfAFeature * whole.size());
  }

  // It has features at every scale, and so across every seam.
  Array texture(Index height, Index width) {
    std::vector<double> sums(height * width);
    for (Index cell = 2; cell <= 32; cell *= 2) {
      const Index columns = width / cell + 1;
      const std::vector<double> noise =
          random.uniform({height / cell + 1, columns}, float32, 0, 0.4).doubles();
      for (Index at = 0; at < std::ssize(sums); ++at) {
        sums[at] += noise[at / width / cell * columns + at % width / cell];
      }
    }
    return upload(Tensor::from_doubles({height, width}, sums).as(float32));
  }
};
TERCET_DEVICE_SUITE(SiftTiles);

TEST_P(SiftTiles, OneRunTakesAtMost160BytesAPixel) {
  const Array image = upload(photo());
  EXPECT_LE(peak_bytes(device(), [&] { sift(image); }), 160 * 400 * 600);
}

TEST_P(SiftTiles, GiveTheSameBitsOnAPhoto) {
  expect_same_in_tiles(upload(photo()), {}, 6 * kMebibyte);
}

TEST_P(SiftTiles, GiveTheSameBitsAtEveryOption) {
  const Array image = texture(211, 317);
  const Array mask = upload(random.choices({211, 317}, bool_, {0, 1}));
  for (int round = 0; const SiftOptions& options :
                      {SiftOptions{.max_features = 50, .mask = mask, .root = true},
                       SiftOptions{.n_layers = 2, .upright = true, .descriptors = false},
                       SiftOptions{.sigma = 1, .descriptor_scale = 3},
                       SiftOptions{.n_layers = 5, .contrast_threshold = 0, .sigma = 2}}) {
    SCOPED_TRACE(round++);
    expect_same_in_tiles(image, options, 6 * kMebibyte);
  }
  expect_same_in_tiles(texture(403, 517), {.upscale = false}, 3 * kMebibyte);
}

TEST_P(SiftTiles, HoldSeveralOctavesIfTheNextDoesNotFitAsAWhole) {
  // The second octave's first level alone has 1.3 MB.
  expect_same_in_tiles(texture(23, 14001), {}, 2 * kMebibyte);
  expect_same_in_tiles(texture(14001, 23), {}, 2 * kMebibyte);
}

TEST_P(SiftTiles, CopyAndConvertOnlyTheirOwnPixels) {
  const Array channels_last = upload(random.bits({200, 300, 4}, int64));
  expect_same_in_tiles(permute_dims(channels_last, {2, 0, 1}), {.contrast_threshold = 0.02},
                       5 * kMebibyte);
}

TEST_P(SiftTiles, KeepTiesInOrderInADenseTexture) {
  expect_same_in_tiles(upload(lattice(240)), {}, 8 * kMebibyte);
  expect_same_in_tiles(upload(lattice(240)), {.max_features = 1001}, 8 * kMebibyte);
}

TEST_P(SiftTiles, ABoundThatIsTooSmallNamesOneThatWouldDo) {
  const Array image = upload(photo_detail());
  std::string message;
  try {
    sift(image, {.max_memory = 1000});
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), ErrorKind::memory);
    message = error.what();
  }
  ASSERT_TRUE(message.starts_with("sift: max_memory is 1000 bytes, too few")) << message;
  expect_same_in_tiles(image, {}, std::stoll(message.substr(message.find(';') + 1)));
}

// Poses as a device whose largest buffer is small.
class SmallBuffers final : public Allocator {
 public:
  explicit SmallBuffers(std::size_t largest) : largest_(largest) { set_allocator("cpu", this); }
  ~SmallBuffers() override { EXPECT_EQ(tercet_set_allocator(cpu_.handle(), nullptr), TERCET_OK); }

  void* allocate(std::size_t bytes, void* /*stream*/) override {
    if (bytes > largest_) throw std::bad_alloc();
    return operator new(bytes, kAlignment);
  }

  void deallocate(void* memory, std::size_t /*bytes*/, void* /*stream*/) noexcept override {
    operator delete(memory, kAlignment);
  }

 private:
  static constexpr std::align_val_t kAlignment{256};

  Device cpu_ = "cpu";
  std::size_t largest_;
};

TEST(SiftOnASmallDevice, FallsBackToTiles) {
  const Array image = photo().on("cpu");
  const Features whole = sift(image);
  const SmallBuffers allocator(8 * kMebibyte);
  EXPECT_TRUE(same_features(sift(image), whole));
}

TEST(SiftOnASmallDevice, FailsIfNoTileFits) {
  const Array image = photo().on("cpu");
  const SmallBuffers allocator(kMebibyte / 4);
  EXPECT_ERROR(memory, "sift: cannot allocate", sift(image));
}

}  // namespace
}  // namespace tercet::test
