#include <sys/resource.h>
#include <tiffio.h>

#include <cmath>

#include "io/tiff_fixtures.hpp"

namespace tercet::test {
namespace {

using Tiff = ImageTest;

TEST_F(Tiff, ReadsEveryLayoutInEitherByteOrder) {
  for (const char* mode : {"wl", "wb", "w8l", "w8b"}) {
    for (const int bits : {8, 16}) {
      const Pixels pixels = noise(19, 35, 3, bits);
      for (const int tile : {0, 16, 64}) {
        for (const bool is_planar : {false, true}) {
          const TiffOptions options{
              .mode = mode, .bits = bits, .is_planar = is_planar, .tile = tile};
          EXPECT_EQ(read_unchanged(tiff_file(pixels, options)), pixels) << mode << " " << tile;
        }
      }
    }
  }
}

TEST_F(Tiff, ReadsEveryCommonCompression) {
  const Pixels pixels = noise(19, 21, 1, 16);
  for (const int compression : {COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE, COMPRESSION_PACKBITS}) {
    const TiffOptions options{.mode = "wb",
                              .bits = 16,
                              .compression = compression,
                              .has_predictor = compression != COMPRESSION_PACKBITS};
    EXPECT_EQ(read_unchanged(tiff_file(pixels, options)), pixels) << compression;
  }
}

TEST_F(Tiff, ReadsJpegInEachColorModel) {
  for (const int model : {PHOTOMETRIC_MINISBLACK, PHOTOMETRIC_RGB, PHOTOMETRIC_YCBCR}) {
    for (const int tile : {0, 16}) {
      const Pixels pixels = gradient(37, 51, model == PHOTOMETRIC_MINISBLACK ? 1 : 3);
      const TiffOptions options{.model = model, .compression = COMPRESSION_JPEG, .tile = tile};
      EXPECT_TRUE(is_near(read_unchanged(tiff_file(pixels, options)), pixels, 4)) << model;
    }
  }
}

TEST_F(Tiff, StretchesOddDepthsOverTheWholeRange) {
  for (const int bits : {1, 2, 4, 10, 12, 14}) {
    const Pixels stored = noise(5, 19, 3, bits);
    Pixels shown = stored;
    for (int& sample : shown.samples) {
      sample = std::lround(sample * (bits > 8 ? 65535.0 : 255.0) / ((1 << bits) - 1));
    }
    EXPECT_EQ(read_unchanged(tiff_file(stored, {.bits = bits})), shown) << bits;
    EXPECT_EQ(read_unchanged(tiff_file(stored, {.bits = bits, .tile = 16})), shown) << bits;
  }
}

TEST_F(Tiff, ReadsFaxesWhereZeroIsWhite) {
  for (const int compression : {COMPRESSION_CCITTFAX3, COMPRESSION_CCITTFAX4}) {
    const TiffOptions options{
        .bits = 1, .model = PHOTOMETRIC_MINISWHITE, .compression = compression};
    EXPECT_EQ(read_unchanged(tiff_file({2, 2, 1, {0, 1, 1, 1}}, options)),
              (Pixels{2, 2, 1, {255, 0, 0, 0}}));
  }
}

TEST_F(Tiff, ExpandsAPaletteOfEitherRange) {
  for (const int unit : {1, 256, 257}) {
    TiffOptions options{.bits = 1, .model = PHOTOMETRIC_PALETTE, .palette = {1, 2, 3, 4, 5, 255}};
    for (std::uint16_t& entry : options.palette) entry *= unit;
    EXPECT_EQ(read_unchanged(tiff_file({1, 2, 1, {1, 0}}, options)),
              (Pixels{1, 2, 3, {2, 4, 255, 1, 3, 5}}));
  }
}

TEST_F(Tiff, ConvertsInksToRgbAndKeepsAlpha) {
  EXPECT_EQ(
      read_unchanged(tiff_file(flat(2, 2, {0, 128, 255, 51}), {.model = PHOTOMETRIC_SEPARATED})),
      flat(2, 2, {204, 102, 0}));
  const TiffOptions options{
      .bits = 16, .model = PHOTOMETRIC_SEPARATED, .extra_samples = {EXTRASAMPLE_UNASSALPHA}};
  EXPECT_EQ(read_unchanged(tiff_file(flat(2, 2, {0, 13107, 65535, 13107, 7}), options)),
            flat(2, 2, {52428, 41942, 0, 7}));
}

TEST_F(Tiff, ShowsNeutralLabAsGray) {
  const TiffOptions lab{.model = PHOTOMETRIC_CIELAB};
  EXPECT_TRUE(is_near(read_unchanged(tiff_file(flat(2, 2, {255, 0, 0}), lab)),
                      flat(2, 2, {255, 255, 255}), 1));
  const std::vector<int> gray = read_unchanged(tiff_file(flat(1, 1, {137, 0, 0}), lab)).samples;
  EXPECT_THAT(gray,
              testing::Each(testing::AllOf(testing::Ge(gray[1] - 1), testing::Le(gray[1] + 1))));
}

TEST_F(Tiff, TakesNoPreviewForTheImage) {
  const Pixels pixels = noise(5, 7, 3);
  EXPECT_EQ(read_unchanged(tiff_file(pixels, {.has_preview = true})), pixels);
  EXPECT_EQ(read_unchanged(tiff_file(pixels, {.subfile_type = FILETYPE_PAGE})), pixels);
  for (const bool has_preview : {false, true}) {
    const TiffOptions options{.subfile_type = FILETYPE_REDUCEDIMAGE, .has_preview = has_preview};
    EXPECT_THAT(reading(tiff_file(pixels, options)), fails(ErrorKind::value, "only previews"));
  }
}

TEST_F(Tiff, DoesWithoutMetadataThatLiesPastTheEnd) {
  const Pixels pixels = noise(5, 7, 1);
  const std::string file = tiff_file(pixels, {.description = "A long description"});
  EXPECT_EQ(read_unchanged(file.substr(0, file.find("description"))), pixels);
  const std::string plain = tiff_file(pixels);
  EXPECT_EQ(read_unchanged(plain.substr(0, plain.size() - 4)), pixels) << "the next page's offset";
}

TEST_F(Tiff, GivesColorsThatAreNotMultipliedByAlpha) {
  const Pixels stored{1, 3, 2, {20, 51, 0, 0, 99, 51}};
  EXPECT_EQ(read_unchanged(tiff_file(stored, {.extra_samples = {EXTRASAMPLE_UNASSALPHA}})), stored);
  EXPECT_EQ(read_unchanged(tiff_file(stored, {.extra_samples = {EXTRASAMPLE_ASSOCALPHA}})),
            (Pixels{1, 3, 2, {100, 51, 0, 0, 255, 51}}));
}

TEST_F(Tiff, FindsAlphaAmongOtherBands) {
  for (const bool is_planar : {false, true}) {
    const TiffOptions options{.is_planar = is_planar,
                              .extra_samples = {EXTRASAMPLE_UNSPECIFIED, EXTRASAMPLE_UNASSALPHA}};
    EXPECT_EQ(read_unchanged(tiff_file(flat(2, 3, {1, 2, 3, 4, 5}), options)),
              flat(2, 3, {1, 2, 3, 5}));
  }
  EXPECT_EQ(read_unchanged(tiff_file(noise(2, 3, 4))), noise(2, 3, 4)) << "alpha without its tag";
}

TEST_F(Tiff, TurnsTheImageUprightOnce) {
  const Pixels stored{1, 2, 3, {10, 128, 128, 90, 128, 128}};
  const TiffOptions rgb{.orientation = ORIENTATION_LEFTBOT};
  const TiffOptions ycbcr{.model = PHOTOMETRIC_YCBCR, .orientation = ORIENTATION_LEFTBOT};
  EXPECT_EQ(read_unchanged(tiff_file(stored, rgb)),
            (Pixels{2, 1, 3, {90, 128, 128, 10, 128, 128}}));
  EXPECT_EQ(read_unchanged(tiff_file(stored, ycbcr)), (Pixels{2, 1, 3, {90, 90, 90, 10, 10, 10}}));
  EXPECT_EQ(pixels_of(read(tiff_file(stored, rgb), {.apply_orientation = false})), stored);
  EXPECT_EQ(read_unchanged(with_tiff_tag(tiff_file(stored), TIFFTAG_ORIENTATION, 9)), stored);
}

TEST_F(Tiff, RefusesAFileThatIsCutOffAnywhere) {
  for (const std::string& file :
       {tiff_file(noise(20, 2, 3)), tiff_file(noise(9, 9, 3), {.compression = COMPRESSION_JPEG}),
        tiff_file(noise(2, 2, 1, 1),
                  {.bits = 1, .model = PHOTOMETRIC_PALETTE, .palette = {1, 2, 3, 4, 5, 6}})}) {
    for (std::size_t length = 4; length < file.size(); ++length) {
      EXPECT_THAT(reading(file.substr(0, length)), fails(ErrorKind::value, "cut off")) << length;
    }
  }
}

TEST_F(Tiff, RefusesAStripThatEndsTooSoon) {
  for (const int compression : {COMPRESSION_LZW, COMPRESSION_JPEG, COMPRESSION_PACKBITS}) {
    const std::string file = tiff_file(noise(16, 32, 1), {.compression = compression});
    EXPECT_THAT(reading(with_tiff_tag(file, TIFFTAG_STRIPBYTECOUNTS, 100)),
                fails(ErrorKind::value, "TIFF data"));
  }
}

TEST_F(Tiff, RefusesHugeClaimsBeforeTakingMemory) {
  const std::string strips = tiff_file(noise(8, 8, 1), {.compression = COMPRESSION_LZW});
  const std::string tiles = tiff_file(noise(8, 8, 1), {.compression = COMPRESSION_LZW, .tile = 16});
  const std::int64_t peak = memory_info("cpu").peak;
  EXPECT_THAT(reading(with_tiff_tag(strips, TIFFTAG_IMAGEWIDTH, 1U << 31)),
              fails(ErrorKind::value, "2147483648 pixels wide and 8 high"));
  EXPECT_THAT(reading(with_tiff_tag(strips, TIFFTAG_IMAGELENGTH, 1U << 22)),
              fails(ErrorKind::value, "is missing"));
  EXPECT_THAT(reading(with_tiff_tag(strips, TIFFTAG_STRIPBYTECOUNTS, 1U << 31)),
              fails(ErrorKind::value, "cut off"));
  EXPECT_THAT(reading(with_tiff_tag(strips, TIFFTAG_SAMPLESPERPIXEL, 60000)),
              fails(ErrorKind::value, "60000 samples a pixel"));
  EXPECT_THAT(reading(with_tiff_tag(tiles, TIFFTAG_TILEWIDTH, 1U << 30)),
              fails(ErrorKind::value, "tiles 1073741824 pixels wide"));
  EXPECT_EQ(memory_info("cpu").peak, peak);
}

TEST_F(Tiff, TakesNoMemoryForPixelsThatTheFileLacks) {
  const auto peak_kilobytes = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
  };
  const auto before = peak_kilobytes();
  for (const int model : {PHOTOMETRIC_RGB, PHOTOMETRIC_CIELAB}) {
    std::string file = tiff_file(noise(2, 2, 3), {.model = model, .compression = COMPRESSION_LZW});
    for (const int tag : {TIFFTAG_IMAGEWIDTH, TIFFTAG_IMAGELENGTH, TIFFTAG_ROWSPERSTRIP}) {
      file = with_tiff_tag(file, tag, 12000);
    }
    EXPECT_THAT(reading(file), fails(ErrorKind::value, "TIFF data"));
  }
  // The pixels would take 432 MB. A sanitizer takes an eighth of each buffer for itself.
  EXPECT_LT(peak_kilobytes() - before, 300'000);
}

TEST_F(Tiff, ReadsABlockThatCompressesVeryWell) {
  if (TIFFIsCODECConfigured(COMPRESSION_LZMA) == 0) GTEST_SKIP() << "libtiff lacks LZMA";
  const Pixels blank = flat(768, 768, {0});
  const std::string file = tiff_file(
      blank, {.bits = 16, .compression = COMPRESSION_LZMA, .has_predictor = true, .tile = 768});
  ASSERT_LT(file.size(), 1000);
  EXPECT_TRUE(read_unchanged(file) == blank);
}

TEST_F(Tiff, SaysWhatItCannotRead) {
  const std::string file = tiff_file(noise(8, 8, 1), {.compression = COMPRESSION_LZW});
  EXPECT_THAT(reading(with_tiff_tag(with_tiff_tag(file, TIFFTAG_BITSPERSAMPLE, 32),
                                    TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP)),
              fails(ErrorKind::value, "32-bit floating-point"));
  EXPECT_THAT(reading(with_tiff_tag(file, TIFFTAG_COMPRESSION, 12345)),
              fails(ErrorKind::value, "compression, number 12345"));
  EXPECT_THAT(reading(with_tiff_tag(file, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB)),
              fails(ErrorKind::value, "need 3 samples"));
  EXPECT_THAT(reading(with_tiff_tag(file, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_CFA)),
              fails(ErrorKind::value, "unsupported TIFF data"));
}

}  // namespace
}  // namespace tercet::test
