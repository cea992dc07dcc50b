#include <array>

#include "io/fixtures.hpp"

namespace tercet::test {
namespace {

using Orientation = ImageTest;
using namespace std::string_literals;

Pixels stored() { return {2, 3, 1, {10, 20, 30, 40, 50, 60}}; }

Pixels shown(int orientation) {
  const std::array<Pixels, 8> pictures{{
      stored(),
      {2, 3, 1, {30, 20, 10, 60, 50, 40}},
      {2, 3, 1, {60, 50, 40, 30, 20, 10}},
      {2, 3, 1, {40, 50, 60, 10, 20, 30}},
      {3, 2, 1, {10, 40, 20, 50, 30, 60}},
      {3, 2, 1, {40, 10, 50, 20, 60, 30}},
      {3, 2, 1, {60, 30, 50, 20, 40, 10}},
      {3, 2, 1, {30, 60, 20, 50, 10, 40}},
  }};
  return pictures.at(orientation - 1);
}

std::string png_with(const std::string& data, std::string_view before = "IDAT") {
  return with_png_chunk(png_file(stored()), png_chunk("eXIf", data), before);
}

std::string jpeg_with(const std::string& data) {
  return with_jpeg_app1(jpeg_file(stored()), "Exif\0\0"s + data);
}

TEST_F(Orientation, AllEightAreTurnedUpright) {
  for (int orientation = 1; orientation <= 8; ++orientation) {
    for (const std::endian order : {std::endian::big, std::endian::little}) {
      SCOPED_TRACE(orientation);
      const std::string data = exif(orientation, order);
      EXPECT_EQ(read_unchanged(png_with(data)), shown(orientation));
      EXPECT_TRUE(is_near(read_unchanged(jpeg_with(data)), shown(orientation), 2));
    }
  }
}

TEST_F(Orientation, TurnsColorsTogether) {
  const std::string file =
      with_png_chunk(png_file({1, 2, 3, {1, 2, 3, 4, 5, 6}}), png_chunk("eXIf", exif(8)), "IDAT");
  EXPECT_EQ(pixels_of(read(file)), (Pixels{2, 1, 3, {4, 5, 6, 1, 2, 3}}));
}

TEST_F(Orientation, CanBeLeftAsStored) {
  const ReadImageOptions options{.mode = ImageMode::gray, .apply_orientation = false};
  EXPECT_EQ(pixels_of(read(png_with(exif(6)), options)), stored());
  EXPECT_TRUE(is_near(pixels_of(read(jpeg_with(exif(6)), options)), stored(), 2));
}

TEST_F(Orientation, IsFoundAfterThePixelsOfAPng) {
  EXPECT_EQ(read_unchanged(png_with(exif(6), "IEND")), shown(6));
}

TEST_F(Orientation, IsFoundAfterTheXmpOfAJpeg) {
  const std::string file = with_jpeg_app1(jpeg_with(exif(6)), "<x:xmpmeta/>");
  EXPECT_TRUE(is_near(read_unchanged(file), shown(6), 2));
}

TEST_F(Orientation, IsIgnoredIfItMakesNoSense) {
  for (const std::string& data : {exif(0), exif(9), exif(6).substr(0, 12), "nonsense"s, ""s}) {
    EXPECT_EQ(read_unchanged(png_with(data)), stored());
    EXPECT_TRUE(is_near(read_unchanged(jpeg_with(data)), stored(), 2));
  }
}

}  // namespace
}  // namespace tercet::test
