// Each allocation in writing and reading each kind of file fails in turn.
#include <tercet/colmap.hpp>

#include "host_exhaustion/allowance.hpp"
#include "io/fixtures.hpp"
#include "io/scratch_folder.hpp"
#include "support/features.hpp"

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

  // libtiff 4.5 itself crashes if malloc fails while it reads a directory.
  const ScratchFolder folder;
  write(folder / "a.tif");
  exhaust_reading(folder / "a.tif", read_pixels, {Shortage::lasting, Shortage::single});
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
