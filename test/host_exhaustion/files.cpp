// Each allocation in writing and reading each kind of file fails in turn.
#include <csignal>
#include <numeric>
#include <tercet/colmap.hpp>

#include "host_exhaustion/allowance.hpp"
#include "io/fixtures.hpp"
#include "io/scratch_folder.hpp"
#include "io/tiff_fixtures.hpp"
#include "support/features.hpp"
#include "support/process.hpp"

namespace tercet::test {
namespace {

using Path = std::filesystem::path;
using Write = std::function<void(const Path&)>;
using Read = std::function<Arrays(const Path&)>;

constexpr auto kShortages = {Shortage::lasting, Shortage::single, Shortage::in_c};

Index open_files() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

void exhaust_writing(const ScratchFolder& folder, const std::string& name, const Write& write) {
  const std::string old = "what was there", whole = folder.read(name);
  const Path path = folder.write(name, old);
  refuse_each_request(
      kShortages, [&] { write(path); },
      [&](bool has_failed) {
        EXPECT_EQ(folder.names(), std::set{name});
        EXPECT_TRUE(folder.read(name) == (has_failed ? old : whole));
        folder.write(name, old);
      });
  write(path);
}

void exhaust_reading(const Path& path, const Read& read,
                     std::initializer_list<Shortage> shortages = kShortages) {
  const std::vector<Tensor> expected = download(read(path));
  Arrays results;
  refuse_each_request(
      shortages, [&] { results = read(path); },
      [&](bool has_failed) {
        EXPECT_TRUE(has_failed || all_identical(results, expected));
        results.clear();
      });
}

void exhaust(const std::string& name, const Write& write, const Read& read = nullptr) {
  SCOPED_TRACE(name);
  const ScratchFolder folder;
  const Path path = folder / name;
  write(path);
  if (read) eval(read(path));
  empty_cache("cpu");
  const Index blocks = live_blocks(), files = open_files();

  exhaust_writing(folder, name, write);
  if (read) exhaust_reading(path, read);
  empty_cache("cpu");
  EXPECT_EQ(live_blocks(), blocks);
  EXPECT_EQ(open_files(), files);
}

Arrays read_pixels(const Path& path) { return {read_image(path, {.device = "cpu"})}; }

TEST(HostExhaustion, LeavesImageFilesWhole) {
  const Array image = Random().pixels({3, 9, 12}, uint8).on("cpu");
  const Write write = [&](const Path& path) { write_image(path, image); };
  for (const char* name : {"a.jpg", "a.png", "a.ppm"}) exhaust(name, write, read_pixels);
  exhaust("a.tif", write);
}

TEST(HostExhaustion, NeverMisreadsATiff) {
  const ScratchFolder folder;
  std::vector<std::uint16_t> palette(3 * 256);
  std::iota(palette.begin(), palette.end(), 0);
  const Path path = folder.write(
      "a.tif", tiff_file(noise(9, 12, 1), {.model = PHOTOMETRIC_PALETTE, .palette = palette}));
  exhaust_reading(path, read_pixels, {Shortage::lasting, Shortage::single});

  const std::vector<Tensor> expected = download(read_pixels(path));
  Arrays results;
  const auto read = [&] { results = read_pixels(path); };
  const Index requests = count_requests(Shortage::in_c, read);
  EXPECT_GT(requests, 0);
  for (Index allowed = 0; allowed < requests; ++allowed) {
    expect_in_forked_child([&] {
      // libtiff 4.5 uses a few of its allocations unchecked, which no caller can prevent.
      std::signal(SIGSEGV, [](int /*signal*/) { std::_Exit(0); });
      const bool has_failed = attempt(allowed, Shortage::in_c, read).has_failed;
      EXPECT_TRUE(has_failed || all_identical(results, expected)) << allowed;
    });
  }
}

TEST(HostExhaustion, IsNotInferredFromErrnoAlone) {
  const ScratchFolder folder;
  const Pixels pixels = noise(9, 12, 3);
  const std::string file = png_file(pixels);
  // libpng warns of this chunk's length.
  const Path odd = folder.write("odd.png", with_png_chunk(file, png_chunk("tRNS", "x"), "IDAT"));
  const Path cut = folder.write("cut.png", file.substr(0, 60));
  with_false_alarms([&] {
    EXPECT_EQ(pixels_of(read_image(odd)), pixels);
    EXPECT_THAT([&] { read_image(cut); }, fails(ErrorKind::value, "cut.png': the file is cut off"));
  });
}

TEST(HostExhaustion, NeverLosesAnOrientation) {
  const ScratchFolder folder;
  const Pixels stored{2, 3, 1, {10, 20, 30, 40, 50, 60}};
  for (const std::string& file :
       {with_png_chunk(png_file(stored), png_chunk("eXIf", exif(6)), "IDAT"),
        with_jpeg_app1(jpeg_file(stored), std::string("Exif\0\0", 6) + exif(6))}) {
    const Path path = folder.write("turned", file);
    ASSERT_EQ(read_image(path).shape(), (Shape{3, 3, 2}));
    exhaust_reading(path, read_pixels);
  }
}

TEST(HostExhaustion, LeavesNumpyFilesWhole) {
  const Array x = Random().uniform({5, 7}, float32).on("cpu");
  exhaust(
      "a.npy", [&](const Path& path) { save(path, x); },
      [](const Path& path) -> Arrays { return {load(path, {.device = "cpu"})}; });

  const NamedArrays members{{"x", x}, {"a transposed view of x", matrix_transpose(x)}};
  for (const bool compress : {false, true}) {
    exhaust(
        "a.npz", [&](const Path& path) { save(path, members, {.compress = compress}); },
        [](const Path& path) -> Arrays {
          const NamedArrays loaded = load_all(path, {.device = "cpu"});
          return {loaded.at(0).second, loaded.at(1).second};
        });
  }
}

TEST(HostExhaustion, LeavesFeatureFilesWhole) {
  const Features features = sift(lattice(24).on("cpu"));
  exhaust(
      "a.npz", [&](const Path& path) { save_features(path, features); },
      [](const Path& path) { return to_arrays(load_features(path, {.device = "cpu"})); });
  exhaust("a.txt", [&](const Path& path) { write_colmap_features(path, features); });

  const MatchesByNamePair matches{{{"a", "b"}, match(features.descriptors, features.descriptors)}};
  exhaust("matches.txt", [&](const Path& path) { write_colmap_matches(path, matches); });
}

}  // namespace
}  // namespace tercet::test
