#include <sys/stat.h>

#include "io/file_size_limit.hpp"
#include "io/fixtures.hpp"
#include "tercet/view.hpp"

namespace tercet::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;

class WriteImage : public ImageTest {
 protected:
  Pixels round_trip(std::string_view name, const Array& image) const {
    write_image(folder() / name, image);
    return read_unchanged(folder().read(name));
  }
  std::function<void()> writing(std::string_view name, const Array& image) const {
    return [path = folder() / name, image] { write_image(path, image); };
  }
};

TEST_F(WriteImage, PngAndTiffKeepEverySample) {
  for (const int channels : {1, 2, 3, 4}) {
    for (const int bits : {8, 16}) {
      const Pixels pixels = noise(11, 19, channels, bits);
      const Array image = image_of(pixels, bits == 8 ? uint8 : uint16);
      EXPECT_EQ(round_trip("a.png", image), pixels);
      EXPECT_EQ(round_trip("a.tif", image), pixels);
      EXPECT_EQ(pixels_of(image), pixels) << "the array itself must not change";
    }
  }
}

TEST_F(WriteImage, PnmIsBinaryWithTheHighByteFirst) {
  write_image(folder() / "a.pgm", asarray<std::uint16_t>({0x6162, 0x6364}, {1, 2}));
  write_image(folder() / "a.ppm", asarray<std::uint8_t>({'r', 'R', 'g', 'G', 'b', 'B'}, {3, 2, 1}));
  EXPECT_EQ(folder().read("a.pgm"), "P5\n2 1\n65535\nabcd");
  EXPECT_EQ(folder().read("a.ppm"), "P6\n1 2\n255\nrgbRGB");
  EXPECT_THAT(writing("a.pnm", zeros({4, 2, 2}, uint8)), fails(ErrorKind::value, "1 or 3"));
}

TEST_F(WriteImage, JpegStaysClose) {
  for (const int channels : {1, 3}) {
    const Pixels pixels = gradient(37, 51, channels);
    EXPECT_TRUE(is_near(round_trip("a.jpg", image_of(pixels)), pixels, 4));
  }
}

TEST_F(WriteImage, TakesViewsAndPlainMatricesOnAnyDevice) {
  for (const Device& device : devices()) {
    const Array matrix = asarray<std::uint8_t>({1, 2, 3, 4, 5, 6}, {2, 3}, device);
    EXPECT_EQ(round_trip("a.png", slice(permute_dims(matrix, {1, 0}), 0, {.step = -1})),
              (Pixels{3, 2, 1, {3, 6, 2, 5, 1, 4}}));
  }
}

TEST_F(WriteImage, PngMayBeWiderThanAMillionPixels) {
  write_image(folder() / "a.png", zeros({1, 1'000'001}, uint8));
  EXPECT_EQ(read_image(folder() / "a.png").shape(), (Shape{3, 1, 1'000'001}));
}

TEST_F(WriteImage, GoesByExtensionInAnyCase) {
  const Array image = zeros({2, 2}, uint8);
  for (const char* name : {"a.PNG", "b.png.JPG", "c.jpeg"}) write_image(folder() / name, image);
  EXPECT_THAT(folder().read("a.PNG"), StartsWith("\x89PNG"));
  EXPECT_THAT(folder().read("b.png.JPG"), StartsWith("\xff\xd8"));
  EXPECT_THAT(folder().read("c.jpeg"), StartsWith("\xff\xd8"));
  EXPECT_THAT(writing("d.gif", image), fails(ErrorKind::value, "one of .jpg, .jpeg, .png"));
  EXPECT_THAT(writing("png", image), fails(ErrorKind::value, "names no format"));
}

TEST_F(WriteImage, RefusesWhatTheFormatCannotHoldAndLeavesNoFile) {
  EXPECT_THAT(writing("a.png", zeros({2, 2})), fails(ErrorKind::type, "not float32"));
  EXPECT_THAT(writing("a.png", zeros({4}, uint8)), fails(ErrorKind::value, "shape is 4"));
  EXPECT_THAT(writing("a.png", zeros({9, 9, 3}, uint8)), fails(ErrorKind::value, "is 9x9x3"));
  EXPECT_THAT(writing("a.png", zeros({3, 0, 2}, uint8)), fails(ErrorKind::value, "not empty"));
  EXPECT_THAT(writing("a.jpg", zeros({2, 2}, uint16)), fails(ErrorKind::type, "not uint16"));
  EXPECT_THAT(writing("a.jpg", zeros({4, 2, 2}, uint8)),
              fails(ErrorKind::value, "1 or 3 channels"));
  EXPECT_THAT(writing("a.jpg", zeros({1, 70000}, uint8)), fails(ErrorKind::value, "on a side"));
  EXPECT_THAT(folder().names(), IsEmpty());
}

TEST_F(WriteImage, RefusesAPlaceThatCannotTakeAFile) {
  const Array image = zeros({2, 2}, uint8);
  fs::create_directory(folder() / "folder.png");
  ASSERT_EQ(mkfifo((folder() / "pipe.png").c_str(), 0600), 0);
  EXPECT_THAT(writing("absent/a.png", image), fails(ErrorKind::runtime, "a.png': No such file"));
  EXPECT_THAT(writing("folder.png", image), fails(ErrorKind::value, "it is a folder"));
  EXPECT_THAT(writing("pipe.png", image), fails(ErrorKind::value, "not a regular file"));
}

TEST_F(WriteImage, KeepsTheOldFileIfWritingFails) {
  // The small image fails only when it is flushed, and the large one while it is encoded.
  for (const int side : {16, 256}) {
    for (const char* name : {"a.jpg", "a.png", "a.ppm", "a.tif"}) {
      folder().write(name, "old");
      const std::function<void()> write = writing(name, image_of(noise(side, side, 3)));
      const auto write_to_full_disk = [&] {
        const FileSizeLimit limit(100);
        write();
      };
      EXPECT_THAT(write_to_full_disk, fails(ErrorKind::runtime, "File too large"));
      EXPECT_EQ(folder().read(name), "old");
    }
  }
  EXPECT_THAT(folder().names(), ElementsAre("a.jpg", "a.png", "a.ppm", "a.tif"));
}

TEST_F(WriteImage, ReplacingKeepsLinksAndPermissions) {
  const fs::path target = folder().write("target.png", "old");
  const fs::perms private_file = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(target, private_file);
  fs::create_symlink("target.png", folder() / "link.png");

  write_image(folder() / "link.png", zeros({2, 2}, uint8));
  EXPECT_TRUE(fs::is_symlink(folder() / "link.png"));
  EXPECT_THAT(folder().read("target.png"), StartsWith("\x89PNG"));
  EXPECT_EQ(fs::status(target).permissions(), private_file);
}

}  // namespace
}  // namespace tercet::test
