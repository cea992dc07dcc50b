// The portable bitmap, graymap and pixmap: P1 to P3 are text, and P4 to P6 their binary forms.
#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <span>
#include <string_view>
#include <vector>

#include "base/arithmetic.hpp"
#include "io/channels.hpp"
#include "io/file.hpp"
#include "io/image_format.hpp"

namespace tercet::impl {
namespace {

using namespace std::string_view_literals;

constexpr std::array kExtensions{".pgm"sv, ".ppm"sv, ".pnm"sv};
constexpr std::int64_t kLargestMaxval = 65535;
constexpr std::int64_t kLargestNumber = std::int64_t{1} << 40;

bool is_space(int letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }
bool is_digit(int letter) { return letter >= '0' && letter <= '9'; }

// Reads text in which a comment, from # on, counts as the end of its line.
class Scanner {
 public:
  explicit Scanner(std::FILE* file) : file_(file) {}

  // Also takes the one letter of white space that ends the number.
  std::int64_t number(std::string_view name) {
    int letter = next_mark();
    std::int64_t value = 0;
    for (; is_digit(letter); letter = next()) {
      value = 10 * value + (letter - '0');
      if (value > kLargestNumber) fail(Fault::value, "{} is too large a number", name);
    }
    if (letter != EOF && !is_space(letter)) fail(Fault::value, "{} is not a whole number", name);
    return value;
  }

  // The pixels of a text bitmap need no space between them.
  bool bit() {
    const int letter = next_mark();
    if (letter != '0' && letter != '1') fail(Fault::value, "a pixel is neither 0 nor 1");
    return letter == '1';
  }

  std::int64_t bytes_left() const { return length_of(file_) - ftello(file_); }

  // One letter ends the header, but on Windows a line ends in two. Only the length tells the second
  // from a pixel of the same value.
  void skip_line_feed(std::int64_t raster_bytes) {
    if (last_ != '\r' || bytes_left() <= raster_bytes) return;
    if (const int letter = std::getc(file_); letter != '\n') std::ungetc(letter, file_);
  }

  void read(std::span<std::uint8_t> bytes) {
    if (std::fread(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail_at_end();
  }

 private:
  int next() {
    last_ = getc_unlocked(file_);
    if (last_ != '#') return last_;
    while (last_ != '\n' && last_ != '\r' && last_ != EOF) last_ = getc_unlocked(file_);
    return last_;
  }

  // The next letter that is not white space.
  int next_mark() {
    int letter = next();
    while (is_space(letter)) letter = next();
    if (letter == EOF) fail_at_end();
    return letter;
  }

  [[noreturn]] void fail_at_end() const {
    if (std::ferror(file_) != 0) fail_with(errno);
    fail_cut_off();
  }

  std::FILE* file_;
  int last_ = EOF;
};

struct Header {
  bool is_text, is_bitmap;
  std::int64_t width, height, channels, maxval;

  // In a text file, the fewest that will do.
  std::int64_t row_bytes() const {
    if (is_text) return width * channels;
    if (is_bitmap) return divide_up(width, 8);
    return width * channels * (maxval > 255 ? 2 : 1);
  }
};

Header read_header(Scanner& scanner) {
  std::array<std::uint8_t, 2> magic{};
  scanner.read(magic);
  const int form = magic[1] - '1';
  Header header{.is_text = form < 3,
                .is_bitmap = form % 3 == 0,
                .width = scanner.number("its width"),
                .height = scanner.number("its height"),
                .channels = form % 3 == 2 ? 3 : 1,
                .maxval = form % 3 == 0 ? 1 : scanner.number("its maxval")};
  if (header.maxval < 1 || header.maxval > kLargestMaxval) {
    fail(Fault::value, "its maxval must be from 1 to {}, not {}", kLargestMaxval, header.maxval);
  }
  return header;
}

void check_sample(std::int64_t sample, const Header& header) {
  if (sample > header.maxval) {
    fail(Fault::value, "a sample is {}, but its maxval is {}", sample, header.maxval);
  }
}

// In a bitmap, 1 is black.
template <class Sample>
void read_text(Scanner& scanner, const Header& header, const Raster& raster) {
  for (Sample& sample : raster.samples<Sample>()) {
    const std::int64_t value = header.is_bitmap ? !scanner.bit() : scanner.number("a sample");
    check_sample(value, header);
    sample = value;
  }
}

template <class Sample>
void read_binary(Scanner& scanner, const Header& header, const Raster& raster) {
  scanner.skip_line_feed(header.height * header.row_bytes());
  std::vector<std::uint8_t> bytes(header.row_bytes());
  for (std::int64_t y = 0; y < header.height; ++y) {
    scanner.read(bytes);
    const std::span row(raster.row<Sample>(y), header.width * header.channels);
    if constexpr (sizeof(Sample) == 2) {
      for (std::size_t x = 0; x < row.size(); ++x) row[x] = bytes[2 * x] << 8 | bytes[2 * x + 1];
    } else if (header.is_bitmap) {
      for (std::size_t x = 0; x < row.size(); ++x) row[x] = (~bytes[x / 8] >> (7 - x % 8)) & 1;
    } else {
      std::ranges::copy(bytes, row.begin());
    }
    check_sample(std::ranges::max(row), header);
  }
}

template <class Sample>
Raster read_raster(Scanner& scanner, const Header& header, DType dtype) {
  const Raster raster(header.height, header.width, header.channels, dtype);
  (header.is_text ? read_text<Sample> : read_binary<Sample>)(scanner, header, raster);
  stretch(raster, header.maxval);
  return raster;
}

bool recognises(std::string_view head) {
  return head.size() >= 3 && head[0] == 'P' && head[1] >= '1' && head[1] <= '6' &&
         (is_space(head[2]) || head[2] == '#');
}

DecodedImage decode(std::FILE* file, std::int64_t max_pixels) {
  Scanner scanner(file);
  const Header header = read_header(scanner);
  if (scanner.bytes_left() == 0) fail_cut_off();
  check_pixel_count(header.height, header.width, max_pixels);
  if (scanner.bytes_left() / header.height < header.row_bytes()) fail_cut_off();
  return {.raster = header.maxval > 255 ? read_raster<std::uint16_t>(scanner, header, DType::uint16)
                                        : read_raster<std::uint8_t>(scanner, header, DType::uint8),
          .orientation = {}};
}

void encode(const Raster& raster, std::FILE* file) {
  if (raster.channels() != 1 && raster.channels() != 3) {
    fail(Fault::value, "PNM holds 1 or 3 channels, not {}; use PNG", raster.channels());
  }
  const bool is_wide = raster.dtype() == DType::uint16;
  write_text(file, fmt::format("P{}\n{} {}\n{}\n", raster.channels() == 1 ? 5 : 6, raster.width(),
                               raster.height(), is_wide ? kLargestMaxval : 255));
  if (!is_wide) return write_bytes(file, std::as_bytes(raster.samples<std::uint8_t>()));

  std::vector<std::uint8_t> bytes(raster.row_bytes());
  for (std::int64_t y = 0; y < raster.height(); ++y) {
    const auto* row = raster.row<std::uint16_t>(y);
    for (std::size_t x = 0; x < bytes.size() / 2; ++x) {
      bytes[2 * x] = row[x] >> 8;
      bytes[2 * x + 1] = row[x] & 0xff;
    }
    write_bytes(file, std::as_bytes(std::span(bytes)));
  }
}

}  // namespace

constinit const ImageFormat kPnmFormat{.name = "PNM",
                                       .extensions = kExtensions,
                                       .recognises = recognises,
                                       .decode = decode,
                                       .encode = encode};

}  // namespace tercet::impl
