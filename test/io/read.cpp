// What read_image does whatever the format.
#include <sys/stat.h>

#include "io/tiff_fixtures.hpp"

namespace tercet::test {
namespace {

using ReadImage = ImageTest;
using namespace std::string_literals;

std::function<void()> opening(const std::filesystem::path& path) {
  return [path] { read_image(path); };
}

TEST_F(ReadImage, GoesByContentAndNotByName) {
  const Pixels pixels = noise(3, 4, 3);
  EXPECT_EQ(pixels_of(read_image(folder().write("Ünïcode {} name.JPG", png_file(pixels)))), pixels);
}

TEST_F(ReadImage, NamesTheFileAndTheCause) {
  const std::filesystem::path path = folder() / "absent.png";
  EXPECT_THAT(opening(path), fails(ErrorKind::runtime, "read_image: cannot read '" + path.native() +
                                                           "': No such file or directory"));
}

TEST_F(ReadImage, RefusesWhatIsNoImage) {
  EXPECT_THAT(reading(""), fails(ErrorKind::value, "the file is empty"));
  EXPECT_THAT(reading("GIF89a"), fails(ErrorKind::value, "a known format (JPEG, PNG, TIFF, PNM)"));
  EXPECT_THAT(opening(folder().path()), fails(ErrorKind::value, "it is a folder"));
}

TEST_F(ReadImage, DoesNotWaitOnAPipe) {
  ASSERT_EQ(mkfifo((folder() / "pipe").c_str(), 0600), 0);
  EXPECT_THAT(opening(folder() / "pipe"), fails(ErrorKind::value, "not a regular file"));
}

TEST_F(ReadImage, TakesExactlyMaxPixels) {
  for (const std::string& file : {png_file(noise(3, 4, 3)), jpeg_file(noise(3, 4, 3)),
                                  tiff_file(noise(3, 4, 3)), "P5 4 3 255 abcdefghijkl"s}) {
    EXPECT_EQ(read(file, {.max_pixels = 12}).shape(), (Shape{3, 3, 4}));
    EXPECT_THAT(reading(file, {.max_pixels = 11}), fails(ErrorKind::value, "max_pixels is 11"));
  }
}

TEST_F(ReadImage, RefusesBadOptions) {
  const std::string file = png_file(noise(1, 1, 1));
  EXPECT_THAT(reading(file, {.max_pixels = 0}), fails(ErrorKind::value, "must be positive"));
  EXPECT_THAT(reading(file, {.mode = ImageMode{7}}), fails(ErrorKind::value, "mode must be"));
}

TEST_F(ReadImage, PutsTheImageOnTheDeviceAskedFor) {
  const Pixels pixels = noise(3, 4, 3);
  for (const Device& device : devices()) {
    const Array image = read(png_file(pixels), {.device = device});
    EXPECT_EQ(image.device(), device);
    EXPECT_EQ(pixels_of(image.to_device("cpu")), pixels);
  }
}

TEST_F(ReadImage, HasDefaultsAndChecksPointersInC) {
  const std::filesystem::path path = folder().write("gray.png", png_file(noise(2, 5, 1)));
  tercet_array* image = nullptr;
  EXPECT_EQ(tercet_read_image(nullptr, nullptr, &image), TERCET_ERROR_VALUE);
  EXPECT_EQ(tercet_read_image(path.c_str(), nullptr, nullptr), TERCET_ERROR_VALUE);
  EXPECT_EQ(tercet_write_image(path.c_str(), nullptr, nullptr), TERCET_ERROR_VALUE);
  ASSERT_EQ(tercet_read_image(path.c_str(), nullptr, &image), TERCET_OK);
  EXPECT_EQ(Array(image).shape(), (Shape{3, 2, 5}));
}

// Any byte may be wrong: the answer is an image or an error that names the file, and no leak.
TEST_F(ReadImage, SurvivesDamageToAnyByte) {
  const Pixels pixels = noise(9, 9, 3);
  const std::int64_t in_use = memory_info("cpu").in_use;
  for (const std::string& file :
       {png_file(pixels), jpeg_file(pixels), jpeg_file(pixels, {.is_progressive = true}),
        tiff_file(pixels),
        tiff_file(pixels, {.compression = COMPRESSION_LZW, .is_planar = true, .tile = 16}),
        "P3 2 1 300 1 2 3 40 50 299"s}) {
    for (std::size_t position = 0; position < file.size(); ++position) {
      std::string damaged = file;
      damaged[position] ^= 0x55;
      try {
        EXPECT_EQ(read(damaged).shape().front(), 3);
      } catch (const Error& error) {
        EXPECT_THAT(error.what(), testing::HasSubstr((folder() / "photo").native()));
      }
    }
  }
  EXPECT_EQ(memory_info("cpu").in_use, in_use);
}

}  // namespace
}  // namespace tercet::test
