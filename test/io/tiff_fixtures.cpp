#include "io/tiff_fixtures.hpp"

#include <tiffio.h>

#include <algorithm>
#include <utility>

namespace tercet::test {
namespace {

constexpr int kRowsInStrip = 16;

struct Block {
  int top, left, height, width, first_channel, channels;
};

void append_row(std::vector<std::uint8_t>& bytes, const std::vector<int>& samples, int bits) {
  int filled = 0;
  for (const int sample : samples) {
    if (bits == 16) {
      const std::string pair = bytes_of(sample, 2, std::endian::native);
      bytes.insert(bytes.end(), pair.begin(), pair.end());
      continue;
    }
    for (int bit = bits - 1; bit >= 0; --bit, ++filled) {
      if (filled % 8 == 0) bytes.push_back(0);
      bytes.back() |= ((sample >> bit) & 1) << (7 - filled % 8);
    }
  }
}

// The edge pixels repeat where a tile overhangs.
std::vector<std::uint8_t> bytes_in(const Pixels& pixels, const Block& block, int bits) {
  std::vector<std::uint8_t> bytes;
  for (int y = block.top; y < block.top + block.height; ++y) {
    std::vector<int> row;
    for (int x = block.left; x < block.left + block.width; ++x) {
      const int at = std::min(y, pixels.height - 1) * pixels.width + std::min(x, pixels.width - 1);
      const auto first = pixels.samples.begin() + at * pixels.channels + block.first_channel;
      row.insert(row.end(), first, first + block.channels);
    }
    append_row(bytes, row, bits);
  }
  return bytes;
}

void set_tags(TIFF* tiff, const Pixels& pixels, const TiffOptions& options) {
  const int usual_model = pixels.channels >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK;
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, pixels.width);
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, pixels.height);
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, pixels.channels);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, options.bits);
  TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, options.model < 0 ? usual_model : options.model);
  TIFFSetField(tiff, TIFFTAG_COMPRESSION, options.compression);
  TIFFSetField(tiff, TIFFTAG_ORIENTATION, options.orientation);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG,
               options.is_planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
  if (options.description != nullptr)
    TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, options.description);
  if (options.subfile_type != 0) TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, options.subfile_type);
  if (options.has_predictor) TIFFSetField(tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
  if (options.compression == COMPRESSION_JPEG) {
    TIFFSetField(tiff, TIFFTAG_JPEGQUALITY, 100);
    TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  } else if (options.model == PHOTOMETRIC_YCBCR) {
    TIFFSetField(tiff, TIFFTAG_YCBCRSUBSAMPLING, 1, 1);
  }
  if (options.tile > 0) {
    TIFFSetField(tiff, TIFFTAG_TILEWIDTH, options.tile);
    TIFFSetField(tiff, TIFFTAG_TILELENGTH, options.tile);
  } else {
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, kRowsInStrip);
  }
  if (const auto& kinds = options.extra_samples; !kinds.empty()) {
    TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, static_cast<int>(kinds.size()), kinds.data());
  }
  if (const std::size_t count = options.palette.size() / 3; count > 0) {
    const std::uint16_t* reds = options.palette.data();
    TIFFSetField(tiff, TIFFTAG_COLORMAP, reds, reds + count, reds + 2 * count);
  }
}

void write_blocks(TIFF* tiff, const Pixels& pixels, const TiffOptions& options) {
  const bool is_tiled = options.tile > 0;
  const auto write = is_tiled ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip;
  const int channels = options.is_planar ? 1 : pixels.channels;
  const int width = is_tiled ? options.tile : pixels.width;
  const int step = is_tiled ? options.tile : kRowsInStrip;
  int index = 0;
  for (int channel = 0; channel < pixels.channels; channel += channels) {
    for (int top = 0; top < pixels.height; top += step) {
      const int height = is_tiled ? step : std::min(step, pixels.height - top);
      for (int left = 0; left < pixels.width; left += width) {
        auto bytes = bytes_in(pixels, {top, left, height, width, channel, channels}, options.bits);
        write(tiff, index++, bytes.data(), std::ssize(bytes));
      }
    }
  }
}

std::size_t little_endian_at(const std::string& file, std::size_t position, int count) {
  std::size_t value = 0;
  while (count-- > 0) value = 256 * value + static_cast<std::uint8_t>(file.at(position + count));
  return value;
}

}  // namespace

std::string tiff_file(const Pixels& pixels, const TiffOptions& options) {
  const ScratchFolder folder;
  TIFF* tiff = TIFFOpen((folder / "file").c_str(), options.mode);
  if (options.has_preview) {
    set_tags(tiff, noise(1, 1, 3), {.subfile_type = FILETYPE_REDUCEDIMAGE});
    write_blocks(tiff, noise(1, 1, 3), {});
    TIFFWriteDirectory(tiff);
  }
  set_tags(tiff, pixels, options);
  write_blocks(tiff, pixels, options);
  TIFFClose(tiff);
  return folder.read("file");
}

std::string with_tiff_tag(std::string file, int tag, std::uint32_t value) {
  constexpr auto kOrder = std::endian::little;
  std::size_t entry = little_endian_at(file, 4, 4) + 2;
  while (std::cmp_not_equal(little_endian_at(file, entry, 2), tag)) entry += 12;
  file.replace(
      entry + 2, 10,
      bytes_of(TIFF_LONG, 2, kOrder) + bytes_of(1, 4, kOrder) + bytes_of(value, 4, kOrder));
  return file;
}

}  // namespace tercet::test
