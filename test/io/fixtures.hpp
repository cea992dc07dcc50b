// Image files made with libpng and libjpeg directly, so that reading is not judged by our writing.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <cstdint>
#include <functional>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/scratch_folder.hpp"
#include "tercet/image.hpp"

namespace tercet::test {

// In the order of a file: [H, W, C].
struct Pixels {
  int height, width, channels;
  std::vector<int> samples;

  friend bool operator==(const Pixels&, const Pixels&) = default;
  friend void PrintTo(const Pixels& pixels, std::ostream* stream);
};

Pixels noise(int height, int width, int channels, int bits = 8);
Pixels gradient(int height, int width, int channels);  // Smooth, so that JPEG keeps it.
Pixels flat(int height, int width, const std::vector<int>& color);

// Between Pixels and [C, H, W].
Pixels pixels_of(const Array& image);
Array image_of(const Pixels& pixels, DType dtype = uint8);

testing::AssertionResult is_near(const Pixels& actual, const Pixels& expected, int tolerance);

struct PngOptions {
  int bits = 8;
  bool is_interlaced = false;
  std::vector<std::uint8_t> palette = {};  // R, G and B of each entry.
};

std::string png_file(const Pixels& pixels, const PngOptions& options = {});
std::string png_chunk(std::string_view type, std::string_view data);

// `before` is the type of a chunk that the file has.
std::string with_png_chunk(std::string file, std::string_view chunk, std::string_view before);

enum class JpegColors : std::uint8_t { usual, rgb, ycck };

struct JpegOptions {
  JpegColors colors = JpegColors::usual;  // As stored; usually gray, YCbCr or CMYK.
  bool has_adobe_marker = true;           // For RGB, CMYK and YCCK.
  bool is_progressive = false;
  bool is_arithmetic = false;
  int restart_rows = 0;
};

std::string jpeg_file(const Pixels& pixels, const JpegOptions& options = {});

// Puts an APP1 segment before all others.
std::string with_jpeg_app1(std::string file, std::string_view data);

std::string bytes_of(std::uint32_t value, int count, std::endian order = std::endian::big);

// A TIFF header and one directory, whose one entry is the orientation.
std::string exif(int orientation, std::endian order = std::endian::big);

// Matches a callable that throws an Error of this kind, whose message has these words.
testing::Matcher<std::function<void()>> fails(ErrorKind kind, const std::string& words);

// Also checks that nothing is printed.
class ImageTest : public testing::Test {
 protected:
  void SetUp() override { testing::internal::CaptureStderr(); }
  void TearDown() override { EXPECT_EQ(testing::internal::GetCapturedStderr(), ""); }

  const ScratchFolder& folder() const { return folder_; }

  Array read(std::string_view file, const ReadImageOptions& options = {}) const {
    return read_image(folder_.write("photo", file), options);
  }
  Pixels read_unchanged(std::string_view file) const {
    return pixels_of(read(file, {.mode = ImageMode::unchanged}));
  }
  std::function<void()> reading(std::string file, const ReadImageOptions& options = {}) const {
    return [this, file = std::move(file), options] { read(file, options); };
  }

 private:
  ScratchFolder folder_;
};

}  // namespace tercet::test
