#include "io/fixtures.hpp"

namespace tercet::test {
namespace {

using Jpeg = ImageTest;
using namespace std::string_literals;

// Even at the best quality, color conversion and subsampling cost a few levels.
constexpr int kLoss = 4;

constexpr std::string_view kStartOfFrame = "\xff\xc0";
constexpr std::string_view kStartOfScan = "\xff\xda";

TEST_F(Jpeg, ReadsGrayAndColorInEveryCoding) {
  for (const int channels : {1, 3}) {
    for (const JpegOptions& options :
         {JpegOptions{}, JpegOptions{.is_progressive = true}, JpegOptions{.is_arithmetic = true},
          JpegOptions{.restart_rows = 1}}) {
      const Pixels pixels = gradient(37, 51, channels);
      EXPECT_TRUE(is_near(read_unchanged(jpeg_file(pixels, options)), pixels, kLoss));
    }
  }
}

TEST_F(Jpeg, ReadsColorsStoredAsRgb) {
  const Pixels pixels = gradient(20, 30, 3);
  EXPECT_TRUE(
      is_near(read_unchanged(jpeg_file(pixels, {.colors = JpegColors::rgb})), pixels, kLoss));
}

TEST_F(Jpeg, ConvertsInksToRgb) {
  // No cyan, half magenta, full yellow and a fifth of black make a dark orange.
  const Pixels inks = flat(16, 16, {0, 128, 255, 51});
  const Pixels inverted = flat(16, 16, {255, 127, 0, 204});
  const Pixels orange = flat(16, 16, {204, 102, 0});
  EXPECT_TRUE(is_near(read_unchanged(jpeg_file(inks, {.has_adobe_marker = false})), orange, 1));
  EXPECT_TRUE(is_near(read_unchanged(jpeg_file(inverted)), orange, 1));
  EXPECT_TRUE(
      is_near(read_unchanged(jpeg_file(inverted, {.colors = JpegColors::ycck})), orange, 2));
}

TEST_F(Jpeg, IgnoresWhatDoesNotHarmThePixels) {
  const std::string file = jpeg_file(noise(20, 30, 3));
  const Pixels pixels = read_unchanged(file);
  const auto changed = [&](std::size_t position, std::size_t count, const std::string& bytes) {
    return read_unchanged(std::string(file).replace(position, count, bytes));
  };
  EXPECT_EQ(changed(file.size(), 0, "a phone's video clip"), pixels);
  EXPECT_EQ(changed(file.find(kStartOfFrame), 0, "padding"), pixels);
  EXPECT_EQ(changed(file.size() - 2, 0, std::string(64, '\0')), pixels);
  EXPECT_EQ(changed(file.find("JFIF") + 5, 1, "\7"), pixels) << "an unknown version";
  EXPECT_EQ(changed(file.find(kStartOfScan) + 12, 1, "\0"s), pixels) << "no last coefficient";
}

TEST_F(Jpeg, RefusesAFileThatIsCutOffAnywhere) {
  for (const bool is_progressive : {false, true}) {
    const std::string file = jpeg_file(noise(9, 9, 3), {.is_progressive = is_progressive});
    for (std::size_t length = 3; length < file.size(); ++length) {
      EXPECT_THAT(reading(file.substr(0, length)), fails(ErrorKind::value, "cut off")) << length;
    }
  }
}

TEST_F(Jpeg, RefusesAFileThatEndsWellButLacksPixels) {
  const std::string file = jpeg_file(noise(64, 64, 3));
  EXPECT_THAT(reading(file.substr(0, file.size() / 2) + "\xff\xd9"),
              fails(ErrorKind::value, "premature end of data segment"));
}

TEST_F(Jpeg, RefusesAFileThatLacksARestartInterval) {
  std::string file = jpeg_file(noise(64, 64, 3), {.restart_rows = 1});
  const std::size_t first = file.find("\xff\xd0");
  file.erase(first, file.find("\xff\xd1") - first);
  EXPECT_THAT(reading(file), fails(ErrorKind::value, "instead of RST0"));
}

TEST_F(Jpeg, RefusesComponentsThatAreNoColors) {
  EXPECT_THAT(reading(jpeg_file(noise(8, 8, 2))), fails(ErrorKind::value, "2 color components"));
}

TEST_F(Jpeg, RefusesEndlessScans) {
  // A scan that sends its coefficients whole may be repeated without libjpeg objecting.
  std::string file = jpeg_file(flat(8, 8, {128}), {.is_progressive = true});
  const std::size_t start = file.find(kStartOfScan);
  const std::string scan =
      file.substr(start, file.find("\xff\xc4", start) - start).replace(9, 1, "\0"s);
  file.resize(start);
  for (int count = 0; count < 1000; ++count) file += scan;
  EXPECT_THAT(reading(file + "\xff\xd9"), fails(ErrorKind::value, "progressive scans"));
}

TEST_F(Jpeg, RefusesAHugeClaimBeforeTakingMemory) {
  std::string file = jpeg_file(noise(8, 8, 3));
  file.replace(file.find(kStartOfFrame) + 5, 4, bytes_of(50000, 2) + bytes_of(60000, 2));
  EXPECT_THAT(reading(file), fails(ErrorKind::value, "60000 pixels wide and 50000 high"));
}

}  // namespace
}  // namespace tercet::test
