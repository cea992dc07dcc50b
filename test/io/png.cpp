#include "io/fixtures.hpp"

namespace tercet::test {
namespace {

using Png = ImageTest;
using namespace std::string_literals;

TEST_F(Png, KeepsEverySampleOfEveryLayout) {
  for (const int channels : {1, 2, 3, 4}) {
    for (const int bits : {8, 16}) {
      for (const bool is_interlaced : {false, true}) {
        const Pixels pixels = noise(11, 19, channels, bits);
        const Array image = read(png_file(pixels, {.bits = bits, .is_interlaced = is_interlaced}),
                                 {.mode = ImageMode::unchanged});
        EXPECT_EQ(image.dtype(), bits == 8 ? uint8 : uint16);
        EXPECT_EQ(pixels_of(image), pixels) << bits << " bits, interlaced: " << is_interlaced;
      }
    }
  }
}

TEST_F(Png, ComesAsDensePlanes) {
  EXPECT_EQ(read(png_file(noise(4, 5, 3))).strides(), (Shape{20, 5, 1}));
  EXPECT_EQ(read(png_file(noise(4, 5, 1))).strides(), (Shape{20, 5, 1}));
}

TEST_F(Png, StretchesFewBitsToTheFullRange) {
  for (const int bits : {1, 2, 4}) {
    for (const bool is_interlaced : {false, true}) {
      const Pixels stored = noise(9, 13, 1, bits);
      Pixels expected = stored;
      for (int& sample : expected.samples) sample = sample * 255 / ((1 << bits) - 1);
      EXPECT_EQ(read_unchanged(png_file(stored, {.bits = bits, .is_interlaced = is_interlaced})),
                expected);
    }
  }
}

TEST_F(Png, LooksUpAPalette) {
  for (const int bits : {1, 2, 4, 8}) {
    const std::string file =
        png_file({1, 3, 1, {1, 0, 1}}, {.bits = bits, .palette = {10, 20, 30, 40, 50, 60}});
    EXPECT_EQ(read_unchanged(file), (Pixels{1, 3, 3, {40, 50, 60, 10, 20, 30, 40, 50, 60}}));
  }
}

TEST_F(Png, TurnsTransparentColorsIntoAlpha) {
  const auto with_trns = [](const std::string& file, const std::string& data) {
    return with_png_chunk(file, png_chunk("tRNS", data), "IDAT");
  };
  const std::string palette =
      with_trns(png_file({1, 2, 1, {0, 1}}, {.palette = {1, 2, 3, 4, 5, 6}}), "\x80");
  EXPECT_EQ(read_unchanged(palette), (Pixels{1, 2, 4, {1, 2, 3, 128, 4, 5, 6, 255}}));
  EXPECT_EQ(pixels_of(read(palette)), (Pixels{1, 2, 3, {1, 2, 3, 4, 5, 6}}));

  EXPECT_EQ(read_unchanged(with_trns(png_file({1, 2, 1, {7, 8}}), "\0\7"s)),
            (Pixels{1, 2, 2, {7, 0, 8, 255}}));
  EXPECT_EQ(read_unchanged(
                with_trns(png_file({1, 2, 3, {1, 2, 3, 1, 2, 4}}, {.bits = 16}), "\0\1\0\2\0\3"s)),
            (Pixels{1, 2, 4, {1, 2, 3, 0, 1, 2, 4, 65535}}));
}

TEST_F(Png, RgbModeRepeatsGrayAndDropsAlpha) {
  EXPECT_EQ(pixels_of(read(png_file({1, 2, 2, {5, 0, 6, 99}}))),
            (Pixels{1, 2, 3, {5, 5, 5, 6, 6, 6}}));
  EXPECT_EQ(pixels_of(read(png_file({1, 1, 4, {1, 2, 3, 4}}))), (Pixels{1, 1, 3, {1, 2, 3}}));
}

TEST_F(Png, GrayModeWeighsTheColors) {
  const auto gray = [&](const Pixels& pixels, int bits) {
    return pixels_of(read(png_file(pixels, {.bits = bits}), {.mode = ImageMode::gray}));
  };
  EXPECT_EQ(gray({1, 4, 3, {255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255}}, 8),
            (Pixels{1, 4, 1, {76, 150, 29, 255}}));
  EXPECT_EQ(gray({1, 2, 4, {1000, 2000, 3000, 0, 65535, 65535, 65535, 7}}, 16),
            (Pixels{1, 2, 1, {1815, 65535}}));
  EXPECT_EQ(gray({1, 2, 2, {5, 0, 6, 99}}, 8), (Pixels{1, 2, 1, {5, 6}}));
}

TEST_F(Png, IgnoresWhatDoesNotHarmThePixels) {
  const Pixels pixels = noise(5, 7, 3);
  const std::string file = png_file(pixels);
  std::string damaged_exif = png_chunk("eXIf", "MM\0*"s);
  damaged_exif.back() ^= 1;
  for (const std::string& chunk :
       {png_chunk("iCCP", "profile\0\0nonsense"s), png_chunk("gAMA", bytes_of(100000, 4)),
        png_chunk("prVt", "an editor's own"), damaged_exif}) {
    EXPECT_EQ(read_unchanged(with_png_chunk(file, chunk, "IDAT")), pixels);
  }
  EXPECT_EQ(read_unchanged(file + "trailing bytes"), pixels);
}

TEST_F(Png, RefusesAFileThatIsCutOffAnywhere) {
  const std::string file = png_file(noise(5, 7, 3), {.is_interlaced = true});
  for (std::size_t length = 4; length < file.size(); ++length) {
    EXPECT_THAT(reading(file.substr(0, length)), fails(ErrorKind::value, "cut off")) << length;
  }
}

TEST_F(Png, RefusesDamagedPixels) {
  std::string file = png_file(noise(5, 7, 3));
  file[file.find("IDAT") + 40] ^= 1;
  EXPECT_THAT(reading(file), fails(ErrorKind::value, "invalid PNG data"));
}

TEST_F(Png, RefusesAHugeClaimBeforeTakingMemory) {
  const std::string side = bytes_of(0x7fffffff, 4);
  const std::string header = png_chunk("IHDR", side + side + "\x10\6\0\0\0"s);
  const std::string file = png_file(noise(1, 1, 3)).replace(8, header.size(), header);
  EXPECT_THAT(reading(file), fails(ErrorKind::value,
                                   "2147483647 pixels wide and 2147483647 high, "
                                   "but max_pixels is 1073741824"));
}

TEST_F(Png, RefusesARowThatTheFileCannotHold) {
  const std::string header =
      png_chunk("IHDR", bytes_of(1 << 30, 4) + bytes_of(1, 4) + "\x10\6\0\0\0"s);
  const std::string file = png_file(noise(1, 1, 3)).replace(8, header.size(), header);
  EXPECT_THAT(reading(file), fails(ErrorKind::value, "cut off"));

  const Pixels blank = flat(1, 900'000, {0, 0, 0, 0});
  EXPECT_EQ(read_unchanged(png_file(blank, {.bits = 16})), blank);
}

}  // namespace
}  // namespace tercet::test
