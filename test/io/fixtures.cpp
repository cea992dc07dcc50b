#include "io/fixtures.hpp"

#include <png.h>
#include <zlib.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>

// Needs <cstdio> before it.
#include <jpeglib.h>

#include "tercet/view.hpp"

namespace tercet::test {
namespace {

template <class Sample>
Pixels generate(int height, int width, int channels, Sample sample) {
  Pixels pixels{height, width, channels, {}};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      for (int channel = 0; channel < channels; ++channel) {
        pixels.samples.push_back(sample(y, x, channel));
      }
    }
  }
  return pixels;
}

// A byte for each sample, or two with the high one first.
std::vector<std::uint8_t> row_bytes(const Pixels& pixels, int y, int bits) {
  const int length = pixels.width * pixels.channels;
  std::vector<std::uint8_t> bytes;
  for (int position = y * length; position < (y + 1) * length; ++position) {
    if (bits == 16) bytes.push_back(pixels.samples[position] >> 8);
    bytes.push_back(pixels.samples[position] & 0xff);
  }
  return bytes;
}

int png_color_type(const Pixels& pixels, const PngOptions& options) {
  if (!options.palette.empty()) return PNG_COLOR_TYPE_PALETTE;
  return (pixels.channels >= 3 ? PNG_COLOR_MASK_COLOR : 0) |
         (pixels.channels % 2 == 0 ? PNG_COLOR_MASK_ALPHA : 0);
}

void append_to_string(png_struct* png, png_byte* bytes, std::size_t count) {
  static_cast<std::string*>(png_get_io_ptr(png))->append(bytes, bytes + count);
}

J_COLOR_SPACE jpeg_input_space(int channels) {
  switch (channels) {
    case 1: return JCS_GRAYSCALE;
    case 3: return JCS_RGB;
    case 4: return JCS_CMYK;
    default: return JCS_UNKNOWN;
  }
}

}  // namespace

void PrintTo(const Pixels& pixels, std::ostream* stream) {
  *stream << pixels.height << "x" << pixels.width << "x" << pixels.channels << " "
          << testing::PrintToString(pixels.samples);
}

Pixels noise(int height, int width, int channels, int bits) {
  std::mt19937 random(1);
  return generate(height, width, channels, [&](int, int, int) { return random() % (1U << bits); });
}

Pixels gradient(int height, int width, int channels) {
  return generate(height, width, channels, [&](int y, int x, int channel) {
    return 20 + 50 * channel + 60 * y / height + 30 * x / width;
  });
}

Pixels flat(int height, int width, const std::vector<int>& color) {
  return generate(height, width, static_cast<int>(color.size()),
                  [&](int, int, int channel) { return color[channel]; });
}

Pixels pixels_of(const Array& image) {
  const Shape shape = image.shape();
  return {static_cast<int>(shape[1]), static_cast<int>(shape[2]), static_cast<int>(shape[0]),
          astype(permute_dims(image, {1, 2, 0}), int32).to_vector<int>()};
}

Array image_of(const Pixels& pixels, DType dtype) {
  const Array samples = asarray(pixels.samples, {pixels.height, pixels.width, pixels.channels});
  return ascontiguousarray(astype(permute_dims(samples, {2, 0, 1}), dtype));
}

testing::AssertionResult is_near(const Pixels& actual, const Pixels& expected, int tolerance) {
  const auto is_close = [&](int a, int b) { return std::abs(a - b) <= tolerance; };
  if (actual.height == expected.height && actual.width == expected.width &&
      std::ranges::equal(actual.samples, expected.samples, is_close)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << testing::PrintToString(actual) << " is not within "
                                     << tolerance << " of " << testing::PrintToString(expected);
}

std::string png_file(const Pixels& pixels, const PngOptions& options) {
  std::string file;
  png_struct* png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_info* info = png_create_info_struct(png);
  png_set_write_fn(png, &file, append_to_string, [](png_struct*) {});
  png_set_IHDR(png, info, pixels.width, pixels.height, options.bits,
               png_color_type(pixels, options),
               options.is_interlaced ? PNG_INTERLACE_ADAM7 : PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  if (!options.palette.empty()) {
    png_set_PLTE(png, info, reinterpret_cast<const png_color*>(options.palette.data()),
                 static_cast<int>(options.palette.size() / 3));
  }
  png_write_info(png, info);
  png_set_packing(png);
  for (int passes = png_set_interlace_handling(png); passes > 0; --passes) {
    for (int y = 0; y < pixels.height; ++y) {
      png_write_row(png, row_bytes(pixels, y, options.bits).data());
    }
  }
  png_write_end(png, nullptr);
  png_destroy_write_struct(&png, &info);
  return file;
}

std::string png_chunk(std::string_view type, std::string_view data) {
  const std::string body = std::string(type).append(data);
  const auto checksum = crc32(0, reinterpret_cast<const Bytef*>(body.data()), body.size());
  return bytes_of(data.size(), 4) + body + bytes_of(checksum, 4);
}

std::string with_png_chunk(std::string file, std::string_view chunk, std::string_view before) {
  file.insert(file.find(before) - 4, chunk);
  return file;
}

std::string jpeg_file(const Pixels& pixels, const JpegOptions& options) {
  jpeg_error_mgr handlers{};
  jpeg_compress_struct codec{};
  codec.err = jpeg_std_error(&handlers);
  jpeg_create_compress(&codec);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&codec, &bytes, &size);

  codec.image_height = pixels.height;
  codec.image_width = pixels.width;
  codec.input_components = pixels.channels;
  codec.in_color_space = jpeg_input_space(pixels.channels);
  jpeg_set_defaults(&codec);
  if (options.colors == JpegColors::rgb) jpeg_set_colorspace(&codec, JCS_RGB);
  if (options.colors == JpegColors::ycck) jpeg_set_colorspace(&codec, JCS_YCCK);
  jpeg_set_quality(&codec, 100, TRUE);
  if (!options.has_adobe_marker) codec.write_Adobe_marker = FALSE;
  if (options.is_progressive) jpeg_simple_progression(&codec);
  codec.arith_code = options.is_arithmetic ? TRUE : FALSE;
  codec.restart_in_rows = options.restart_rows;

  jpeg_start_compress(&codec, TRUE);
  for (int y = 0; y < pixels.height; ++y) {
    std::vector<std::uint8_t> samples = row_bytes(pixels, y, 8);
    JSAMPROW row = samples.data();
    jpeg_write_scanlines(&codec, &row, 1);
  }
  jpeg_finish_compress(&codec);
  jpeg_destroy_compress(&codec);
  std::string file(bytes, bytes + size);
  std::free(bytes);
  return file;
}

std::string with_jpeg_app1(std::string file, std::string_view data) {
  file.insert(2, "\xff\xe1" + bytes_of(data.size() + 2, 2).append(data));
  return file;
}

std::string bytes_of(std::uint32_t value, int count, std::endian order) {
  std::string bytes;
  for (int position = 0; position < count; ++position) {
    bytes += static_cast<char>(value >> (8 * position));
  }
  if (order == std::endian::big) std::ranges::reverse(bytes);
  return bytes;
}

std::string exif(int orientation, std::endian order) {
  const auto field = [&](std::uint32_t value, int size) { return bytes_of(value, size, order); };
  const std::string header = (order == std::endian::big ? "MM" : "II") + field(42, 2) + field(8, 4);
  const std::string entry =
      field(0x112, 2) + field(3, 2) + field(1, 4) + field(orientation, 2) + field(0, 2);
  return header + field(1, 2) + entry + field(0, 4);
}

testing::Matcher<std::function<void()>> fails(ErrorKind kind, const std::string& words) {
  return testing::Throws<Error>(
      testing::AllOf(testing::Property(&Error::kind, kind),
                     testing::Property(&Error::what, testing::HasSubstr(words))));
}

}  // namespace tercet::test
