#include "io/tiff_samples.hpp"

#include <algorithm>
#include <cstring>

#include "base/arithmetic.hpp"
#include "io/file.hpp"
#include "io/image_format.hpp"

namespace tercet::impl {
namespace {

// With max_pixels, these bound the memory and the time that a small file can ask for.
constexpr int kMaxSamples = 16;
constexpr double kSparePixelsInTile = 1 << 24;
constexpr double kSparePixelsInAllTiles = 1 << 30;

std::int64_t blocks_across(const TiffLayout& layout) {
  return divide_up(layout.width, layout.block_width);
}

std::int64_t blocks_in_plane(const TiffLayout& layout) {
  return blocks_across(layout) * divide_up(layout.height, layout.block_height);
}

int samples_in_block(const TiffLayout& layout) { return layout.is_planar ? 1 : layout.samples; }

std::int64_t row_bytes(const TiffLayout& layout) {
  return divide_up(layout.block_width * samples_in_block(layout) * layout.bits, 8);
}

// Tiles may overhang the image, and a small image may lie in one tile of a usual size.
void check_tile_size(const TiffLayout& layout) {
  const double allowed = 4 * static_cast<double>(layout.height * layout.width);
  const double tile =
      static_cast<double>(layout.block_height) * static_cast<double>(layout.block_width);
  if (tile == 0 || tile > allowed + kSparePixelsInTile ||
      tile * static_cast<double>(blocks_in_plane(layout)) > allowed + kSparePixelsInAllTiles) {
    fail(Fault::value,
         "it claims tiles {} pixels wide and {} high for an image {} wide and {} high",
         layout.block_width, layout.block_height, layout.width, layout.height);
  }
}

void check_blocks_present(const TiffFile& file, const TiffLayout& layout) {
  const std::uint64_t length = length_of(file.stream());
  const std::int64_t count = blocks_in_plane(layout) * (layout.is_planar ? layout.samples : 1);
  for (std::int64_t block = 0; block < count; ++block) {
    const std::uint64_t start = libtiff().TIFFGetStrileOffset(file.handle(), block);
    const std::uint64_t bytes = libtiff().TIFFGetStrileByteCount(file.handle(), block);
    if (start > length || bytes > length - start) fail_cut_off();
    if (bytes == 0) {
      fail(Fault::value, "the file is cut off or incomplete: {} {} of {} is missing",
           layout.is_tiled ? "tile" : "strip", block + 1, count);
    }
  }
}

// libtiff has put 16-bit samples in the host's order. Others are packed from the highest bit down.
unsigned sample_at(const std::uint8_t* row, std::int64_t position, int bits) {
  if (bits == 8) return row[position];
  if (bits == 16) {
    std::uint16_t sample = 0;
    std::memcpy(&sample, row + 2 * position, sizeof sample);
    return sample;
  }
  const std::int64_t end = (position + 1) * bits;
  unsigned window = 0;
  for (std::int64_t byte = (end - bits) / 8; byte * 8 < end; ++byte) {
    window = (window << 8) | row[byte];
  }
  return (window >> (-end & 7)) & ((1U << bits) - 1);
}

void decode_block(const TiffFile& file, const TiffLayout& layout, std::int64_t block,
                  std::uint8_t* bytes, tmsize_t size) {
  const auto decode =
      layout.is_tiled ? libtiff().TIFFReadEncodedTile : libtiff().TIFFReadEncodedStrip;
  file.check(decode(file.handle(), block, bytes, size) == size);
}

tmsize_t bytes_in_rows(const TiffFile& file, const TiffLayout& layout, std::int64_t rows) {
  const auto measure = layout.is_tiled ? libtiff().TIFFVTileSize : libtiff().TIFFVStripSize;
  const tmsize_t size = measure(file.handle(), rows);
  file.check(size > 0);
  return size;
}

// Decodes the start of the first block.
void try_rows(const TiffFile& file, const TiffLayout& layout, std::int64_t rows) {
  const tmsize_t size = bytes_in_rows(file, layout, rows);
  decode_block(file, layout, 0, LazyBuffer<std::uint8_t>(size).data(), size);
}

// Newer versions of libtiff clear all of a buffer that they fail to fill. So a block that claims
// far more than its bytes are likely to hold has to show that in growing steps.
void check_first_rows(const TiffFile& file, const TiffLayout& layout) {
  constexpr std::uint64_t kLikelyRatio = 1000;
  const auto compression = file.get<std::uint16_t>(TIFFTAG_COMPRESSION);
  if (compression == COMPRESSION_JBIG || compression == COMPRESSION_OJPEG) return;  // Only whole.
  const std::uint64_t claimed = bytes_in_rows(file, layout, layout.block_height);
  if (claimed / kLikelyRatio <= libtiff().TIFFGetStrileByteCount(file.handle(), 0)) return;
  for (std::int64_t rows = 1; rows < layout.block_height; rows *= 8) try_rows(file, layout, rows);
}

class BlockReader {
 public:
  BlockReader(const TiffFile& file, const TiffLayout& layout, const Raster& raster)
      : file_(file),
        layout_(layout),
        raster_(raster),
        bytes_(layout.block_height * row_bytes(layout)) {}

  // Decodes a block, whose `samples` go to the raster's channels from `first_channel` on.
  template <class Sample>
  void read(std::int64_t block, std::span<const int> samples, std::int64_t first_channel) {
    const std::int64_t place = block % blocks_in_plane(layout_);
    const std::int64_t top = place / blocks_across(layout_) * layout_.block_height;
    const std::int64_t left = place % blocks_across(layout_) * layout_.block_width;
    const std::int64_t rows = std::min(layout_.block_height, layout_.height - top);
    const std::int64_t columns = std::min(layout_.block_width, layout_.width - left);
    decode_block(file_, layout_, block, bytes_.data(),
                 (layout_.is_tiled ? layout_.block_height : rows) * row_bytes(layout_));

    const std::int64_t channels = raster_.channels();
    for (std::int64_t y = 0; y < rows; ++y) {
      unpack(bytes_.data() + y * row_bytes(layout_), columns, samples,
             raster_.row<Sample>(top + y) + left * channels + first_channel);
    }
  }

 private:
  template <class Sample>
  void unpack(const std::uint8_t* row, std::int64_t columns, std::span<const int> samples,
              Sample* target) const {
    const std::int64_t channels = raster_.channels();
    const int step = samples_in_block(layout_);
    const int bits = layout_.bits;
    if (step == channels && bits == 8 * sizeof(Sample)) {
      std::memcpy(target, row, columns * channels * sizeof(Sample));
      return;
    }
    for (const int sample : samples) {
      for (std::int64_t x = 0; x < columns; ++x) {
        target[x * channels] = sample_at(row, x * step + sample, bits);
      }
      ++target;
    }
  }

  const TiffFile& file_;
  const TiffLayout& layout_;
  const Raster& raster_;
  LazyBuffer<std::uint8_t> bytes_;
};

}  // namespace

TiffLayout checked_layout(const TiffFile& file, std::int64_t max_pixels) {
  const bool is_tiled = libtiff().TIFFIsTiled(file.handle()) != 0;
  const std::int64_t height = file.get<std::uint32_t>(TIFFTAG_IMAGELENGTH);
  const std::int64_t width = file.get<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
  check_pixel_count(height, width, max_pixels);

  TiffLayout layout{
      .height = height,
      .width = width,
      .block_height =
          std::clamp<std::int64_t>(file.get<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), 1, height),
      .block_width = width,
      .samples = file.get<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL),
      .bits = file.get<std::uint16_t>(TIFFTAG_BITSPERSAMPLE),
      .is_tiled = is_tiled,
      .is_planar = file.get<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE};
  if (layout.samples > kMaxSamples) {
    fail(Fault::value, "it has {} samples a pixel, but at most {} are read", layout.samples,
         kMaxSamples);
  }
  if (is_tiled) {
    layout.block_height = file.get<std::uint32_t>(TIFFTAG_TILELENGTH);
    layout.block_width = file.get<std::uint32_t>(TIFFTAG_TILEWIDTH);
    check_tile_size(layout);
  }
  const auto compression = file.get<std::uint16_t>(TIFFTAG_COMPRESSION);
  if (libtiff().TIFFIsCODECConfigured(compression) == 0) {
    fail(Fault::value, "this system's libtiff cannot decode its compression, number {}",
         compression);
  }
  // The first form of JPEG in TIFF keeps its own offsets.
  if (compression != COMPRESSION_OJPEG) check_blocks_present(file, layout);
  return layout;
}

void check_first_block(const TiffFile& file, const TiffLayout& layout) {
  // With a handle of its own, since a decoder keeps the settings of its first use.
  if (std::fseek(file.stream(), 0, SEEK_SET) != 0)
    fail(Fault::runtime, "it cannot be read again from its start");
  const TiffFile trial(file.stream(), "rm");
  check_first_rows(trial, layout);
  try_rows(trial, layout, layout.block_height);
}

Raster read_samples(const TiffFile& file, const TiffLayout& layout, std::span<const int> chosen) {
  check_first_rows(file, layout);
  const Raster raster(layout.height, layout.width, std::ssize(chosen),
                      layout.bits > 8 ? DType::uint16 : DType::uint8);
  BlockReader reader(file, layout, raster);
  const auto read =
      layout.bits > 8 ? &BlockReader::read<std::uint16_t> : &BlockReader::read<std::uint8_t>;
  const std::int64_t count = blocks_in_plane(layout);
  for (std::int64_t block = 0; block < count; ++block) {
    if (!layout.is_planar) {
      (reader.*read)(block, chosen, 0);
      continue;
    }
    constexpr std::array kOnlySample{0};
    for (std::int64_t channel = 0; channel < raster.channels(); ++channel) {
      (reader.*read)(chosen[channel] * count + block, kOnlySample, channel);
    }
  }
  return raster;
}

}  // namespace tercet::impl
