// libtiff, with errors as exceptions. It is loaded when the first TIFF file is opened: it brings a
// dozen codecs' libraries with it, one of them under the GPL, and most programs never need it.
#pragma once

#include <tiffio.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <type_traits>

namespace tercet::impl {

// clang-format off
#define TERCET_LIBTIFF_FUNCTIONS(ROW)       \
  ROW(TIFFClientOpenExt)                    \
  ROW(TIFFClose)                            \
  ROW(TIFFGetFieldDefaulted)                \
  ROW(TIFFGetStrileByteCount)               \
  ROW(TIFFGetStrileOffset)                  \
  ROW(TIFFIsCODECConfigured)                \
  ROW(TIFFIsTiled)                          \
  ROW(TIFFOpenOptionsAlloc)                 \
  ROW(TIFFOpenOptionsFree)                  \
  ROW(TIFFOpenOptionsSetErrorHandlerExtR)   \
  ROW(TIFFOpenOptionsSetWarningHandlerExtR) \
  ROW(TIFFReadDirectory)                    \
  ROW(TIFFReadEncodedStrip)                 \
  ROW(TIFFReadEncodedTile)                  \
  ROW(TIFFReadRGBAImageOriented)            \
  ROW(TIFFSetField)                         \
  ROW(TIFFSetMode)                          \
  ROW(TIFFVStripSize)                       \
  ROW(TIFFVTileSize)                        \
  ROW(TIFFWriteDirectory)                   \
  ROW(TIFFWriteEncodedStrip)
// clang-format on

struct Libtiff {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define TERCET_DECLARE(name) std::add_pointer_t<decltype(::name)> name;
  TERCET_LIBTIFF_FUNCTIONS(TERCET_DECLARE)  // NOLINT(readability-identifier-naming)
#undef TERCET_DECLARE
};

const Libtiff& libtiff();

// The first image of a file that is neither a preview nor a mask.
class TiffFile {
 public:
  // What libtiff's callbacks share. They may not throw, so they leave word here.
  struct Channel {
    std::FILE* file;
    bool is_cut_off = false;
    bool lacks_pixel_tag = false;  // libtiff has complained of one that the pixels depend on.
    int error_number = 0;
    std::array<char, 256> first_error = {};
  };

  // `mode` is libtiff's. The file stays open afterwards.
  TiffFile(std::FILE* file, const char* mode);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  TIFF* handle() const { return handle_.get(); }
  std::FILE* stream() const { return channel_.file; }

  // Value is the type that libtiff has for the tag. `absent` is for one that has no default.
  template <class Value>
  Value get(std::uint32_t tag, Value absent = 0) const {
    libtiff().TIFFGetFieldDefaulted(handle(), tag, &absent);
    return absent;
  }

  template <class... Values>
  void set(std::uint32_t tag, Values... values) {
    check(libtiff().TIFFSetField(handle(), tag, values...) != 0);
  }

  // What each of the samples after the colors means.
  std::span<const std::uint16_t> extra_samples() const;

  // Also throws if libtiff reported an error and went on, making up the pixels.
  void check(bool succeeded) const;

 private:
  void check_directory(bool was_read);
  void skip_previews();

  Channel channel_;
  std::unique_ptr<TIFF, void (*)(TIFF*)> handle_;
};

}  // namespace tercet::impl
