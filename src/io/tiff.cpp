// TIFF, through libtiff: what the samples mean, and writing.
#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <string_view>
#include <vector>

#include "io/channels.hpp"
#include "io/image_format.hpp"
#include "io/tiff_file.hpp"
#include "io/tiff_samples.hpp"

namespace tercet::impl {
namespace {

using namespace std::string_view_literals;

constexpr std::array kExtensions{".tif"sv, ".tiff"sv};
constexpr std::int64_t kStripBytes = 256 << 10;

// Plain TIFF ends at 4 GiB, and LZW makes noise half as large again.
constexpr std::int64_t kBigTiffBytes = std::int64_t{1} << 31;

// How the samples give colors, once libtiff has done what it does while decoding.
std::uint16_t choose_model(TiffFile& file, const TiffLayout& layout) {
  const auto model = file.get<std::uint16_t>(
      TIFFTAG_PHOTOMETRIC, layout.samples >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  if (model != PHOTOMETRIC_YCBCR || layout.is_planar ||
      file.get<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_JPEG) {
    return model;
  }
  file.set(TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  return PHOTOMETRIC_RGB;
}

// 0 for a model that is left to libtiff.
int color_samples(std::uint16_t model) {
  switch (model) {
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_PALETTE: return 1;
    case PHOTOMETRIC_RGB: return 3;
    case PHOTOMETRIC_SEPARATED: return 4;
    default: return 0;
  }
}

// Subsampled YCbCr, L*a*b* and the like. This way would cut other images to 8 bits and multiply
// their colors by alpha.
Raster read_converted(TiffFile& file, const TiffLayout& layout, std::uint16_t model) {
  // libtiff clears a buffer for a whole block before it decodes one.
  check_first_block(file, layout);
  // L*a*b* is relative to a white, which libtiff shows as white only if it is the display's, D65.
  constexpr std::array kDisplayWhite{0.3127F, 0.3290F};
  if (model == PHOTOMETRIC_CIELAB) file.set(TIFFTAG_WHITEPOINT, kDisplayWhite.data());

  const std::size_t count = layout.height * layout.width;
  const LazyBuffer<std::uint32_t> pixels(count);
  const int as_stored = file.get<std::uint16_t>(TIFFTAG_ORIENTATION);
  file.check(libtiff().TIFFReadRGBAImageOriented(file.handle(), layout.width, layout.height,
                                                 pixels.data(), as_stored, /*stop=*/1) != 0);
  const Raster raster(layout.height, layout.width, 3, DType::uint8);
  std::uint8_t* target = raster.row(0);
  for (const std::uint32_t pixel : std::span(pixels.data(), count)) {
    *target++ = TIFFGetR(pixel);
    *target++ = TIFFGetG(pixel);
    *target++ = TIFFGetB(pixel);
  }
  return raster;
}

void check_samples(const TiffFile& file, const TiffLayout& layout, std::uint16_t model) {
  const auto format = file.get<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  if (layout.bits < 1 || layout.bits > 16 ||
      (format != SAMPLEFORMAT_UINT && format != SAMPLEFORMAT_VOID)) {
    constexpr std::array kKinds{"unsigned", "signed",  "floating-point",
                                "untyped",  "complex", "complex"};
    fail(Fault::value, "its samples are {}-bit {} numbers; only unsigned ones of 1 to 16 are read",
         layout.bits, kKinds.at(format - SAMPLEFORMAT_UINT));
  }
  if (model == PHOTOMETRIC_SEPARATED &&
      file.get<std::uint16_t>(TIFFTAG_INKSET, INKSET_CMYK) != INKSET_CMYK) {
    fail(Fault::value, "its inks are not cyan, magenta, yellow and black");
  }
  if (layout.samples < color_samples(model)) {
    fail(Fault::value, "its colors need {} samples a pixel, but it has {}", color_samples(model),
         layout.samples);
  }
}

struct Selection {
  std::vector<int> samples;  // The colors, then perhaps alpha.
  bool is_premultiplied = false;
};

Selection select_samples(const TiffFile& file, const TiffLayout& layout, std::uint16_t model) {
  Selection selection{.samples = std::vector<int>(color_samples(model))};
  std::iota(selection.samples.begin(), selection.samples.end(), 0);
  // Some programs write RGBA without saying what the fourth sample is.
  const bool is_rgba = model == PHOTOMETRIC_RGB && layout.samples == 4;
  int sample = layout.samples - static_cast<int>(file.extra_samples().size());
  for (const std::uint16_t kind : file.extra_samples()) {
    if (sample >= color_samples(model) && (is_rgba || kind != EXTRASAMPLE_UNSPECIFIED)) {
      selection.samples.push_back(sample);
      selection.is_premultiplied = kind == EXTRASAMPLE_ASSOCALPHA;
      break;
    }
    ++sample;
  }
  return selection;
}

template <class Sample>
Raster look_up_palette(const TiffFile& file, const Raster& indices, int bits) {
  std::array<const std::uint16_t*, 3> tables{};
  file.check(libtiff().TIFFGetFieldDefaulted(file.handle(), TIFFTAG_COLORMAP, tables.data(),
                                             &tables[1], &tables[2]) != 0);
  // Entries should run to 65535, but some programs stop at 255.
  const int last = (1 << bits) - 1;
  const bool is_wide = std::ranges::any_of(tables, [&](const std::uint16_t* table) {
    return *std::max_element(table, table + last + 1) > 255;
  });
  const int shift = is_wide && sizeof(Sample) == 1 ? 8 : 0;

  const bool has_alpha = indices.channels() == 2;
  const Raster colors(indices.height(), indices.width(), has_alpha ? 4 : 3, indices.dtype());
  auto* target = colors.row<Sample>(0);
  const std::span source = indices.samples<Sample>();
  for (std::size_t at = 0; at < source.size(); at += has_alpha ? 2 : 1) {
    for (const std::uint16_t* table : tables) *target++ = table[source[at]] >> shift;
    if (has_alpha) *target++ = stretched<Sample>(source[at + 1], last);
  }
  return colors;
}

template <class Sample>
void divide_by_alpha(const Raster& raster) {
  const std::span samples = raster.samples<Sample>();
  const std::size_t channels = raster.channels();
  for (std::size_t at = 0; at < samples.size(); at += channels) {
    const Sample alpha = samples[at + channels - 1];
    if (alpha == 0) continue;
    for (Sample& color : samples.subspan(at, channels - 1)) {
      color = stretched<Sample>(std::min(color, alpha), alpha);
    }
  }
}

template <class Sample>
Raster read_colors(const TiffFile& file, const TiffLayout& layout, std::uint16_t model) {
  const Selection selection = select_samples(file, layout, model);
  Raster raster = read_samples(file, layout, selection.samples);
  if (model == PHOTOMETRIC_PALETTE) return look_up_palette<Sample>(file, raster, layout.bits);

  stretch(raster, (1 << layout.bits) - 1);
  if (selection.is_premultiplied) divide_by_alpha<Sample>(raster);
  if (model == PHOTOMETRIC_MINISWHITE) {
    const std::span samples = raster.samples<Sample>();
    const std::size_t channels = raster.channels();
    for (std::size_t at = 0; at < samples.size(); at += channels) samples[at] = ~samples[at];
  }
  return model == PHOTOMETRIC_SEPARATED ? cmyk_to_rgb(raster, /*is_inverted=*/false) : raster;
}

bool recognises(std::string_view head) {
  constexpr std::array kMagic{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv};
  return std::ranges::find(kMagic, head.substr(0, 4)) != kMagic.end();
}

Raster read_raster(TiffFile& file, const TiffLayout& layout) {
  const std::uint16_t model = choose_model(file, layout);
  if (color_samples(model) == 0) return read_converted(file, layout, model);
  check_samples(file, layout, model);
  return layout.bits > 8 ? read_colors<std::uint16_t>(file, layout, model)
                         : read_colors<std::uint8_t>(file, layout, model);
}

DecodedImage decode(std::FILE* stream, std::int64_t max_pixels) {
  TiffFile file(stream, "rm");
  return {.raster = read_raster(file, checked_layout(file, max_pixels)),
          .orientation = orientation_of_tag(file.get<std::uint16_t>(TIFFTAG_ORIENTATION))};
}

void encode(const Raster& raster, std::FILE* stream) {
  constexpr std::int64_t kMostOnSide = std::numeric_limits<std::uint32_t>::max();
  if (raster.height() > kMostOnSide || raster.width() > kMostOnSide) {
    fail(Fault::value, "TIFF holds at most {} pixels on a side, not {}x{}", kMostOnSide,
         raster.height(), raster.width());
  }
  const std::int64_t row_bytes = raster.row_bytes();
  const std::int64_t rows = std::clamp<std::int64_t>(kStripBytes / row_bytes, 1, raster.height());

  TiffFile file(stream, raster.height() * row_bytes > kBigTiffBytes ? "w8" : "w");
  file.set(TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(raster.width()));
  file.set(TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(raster.height()));
  file.set(TIFFTAG_ROWSPERSTRIP, static_cast<std::uint32_t>(rows));
  file.set(TIFFTAG_SAMPLESPERPIXEL, static_cast<int>(raster.channels()));
  file.set(TIFFTAG_BITSPERSAMPLE, raster.dtype() == DType::uint16 ? 16 : 8);
  file.set(TIFFTAG_PHOTOMETRIC, raster.channels() >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  file.set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  file.set(TIFFTAG_COMPRESSION, COMPRESSION_LZW);
  file.set(TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
  constexpr std::uint16_t kAlpha = EXTRASAMPLE_UNASSALPHA;
  if (raster.channels() % 2 == 0) file.set(TIFFTAG_EXTRASAMPLES, 1, &kAlpha);

  // libtiff may change the bytes that it is given, and the raster may be the caller's array.
  std::vector<std::uint8_t> strip;
  for (std::int64_t top = 0; top < raster.height(); top += rows) {
    strip.assign(raster.row(top), raster.row(std::min(top + rows, raster.height())));
    file.check(libtiff().TIFFWriteEncodedStrip(file.handle(), top / rows, strip.data(),
                                               std::ssize(strip)) >= 0);
  }
  file.check(libtiff().TIFFWriteDirectory(file.handle()) != 0);
}

}  // namespace

constinit const ImageFormat kTiffFormat{.name = "TIFF",
                                        .extensions = kExtensions,
                                        .recognises = recognises,
                                        .decode = decode,
                                        .encode = encode};

}  // namespace tercet::impl
