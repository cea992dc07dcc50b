#include "io/tiff_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdarg>
#include <initializer_list>
#include <new>
#include <string_view>

#include "backend/common/shared_library.hpp"
#include "core/fail.hpp"
#include "io/file.hpp"

namespace tercet::impl {
namespace {

TiffFile::Channel& channel_of(void* pointer) { return *static_cast<TiffFile::Channel*>(pointer); }

tmsize_t on_read(thandle_t handle, void* bytes, tmsize_t wanted) {
  TiffFile::Channel& channel = channel_of(handle);
  const tmsize_t count = std::fread(bytes, 1, wanted, channel.file);
  if (count < wanted) channel.is_cut_off = true;
  if (std::ferror(channel.file) != 0) channel.error_number = errno;
  return count;
}

tmsize_t on_write(thandle_t handle, void* bytes, tmsize_t wanted) {
  TiffFile::Channel& channel = channel_of(handle);
  const tmsize_t count = std::fwrite(bytes, 1, wanted, channel.file);
  if (count < wanted) channel.error_number = errno;
  return count;
}

toff_t on_seek(thandle_t handle, toff_t offset, int origin) {
  TiffFile::Channel& channel = channel_of(handle);
  if (fseeko(channel.file, static_cast<off_t>(offset), origin) == 0) return ftello(channel.file);
  // Seeking writes out what is buffered.
  if (std::ferror(channel.file) != 0) channel.error_number = errno;
  return static_cast<toff_t>(-1);
}

toff_t on_size(thandle_t handle) {
  struct stat status{};
  return fstat(fileno(channel_of(handle).file), &status) == 0 ? status.st_size : 0;
}

int on_close(thandle_t /*handle*/) { return 0; }

// A handler that returns this keeps the message from the global ones, which would print it.
constexpr int kHandled = 1;

bool has_any(std::string_view text, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(
      phrases, [&](std::string_view words) { return text.find(words) != std::string_view::npos; });
}

using Message = decltype(TiffFile::Channel::first_error);

// libtiff goes on without a tag for which it has no memory, even one that the pixels depend on.
[[gnu::format(printf, 2, 0)]] Message hear(TiffFile::Channel& channel, const char* format,
                                           std::va_list arguments) {
  if (errno == ENOMEM && has_any(format, {"memory", "alloc", "No space"})) {
    channel.error_number = ENOMEM;
  }
  Message text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  return text;
}

[[gnu::format(printf, 4, 0)]] int on_error(TIFF* /*tiff*/, void* handle, const char* /*module*/,
                                           const char* format, std::va_list arguments) {
  TiffFile::Channel& channel = channel_of(handle);
  const Message text = hear(channel, format, arguments);
  if (channel.first_error.front() == '\0') channel.first_error = text;
  return kHandled;
}

// Most warnings are of unknown or sloppy tags, but the JPEG and fax decoders only warn when their
// data ends too soon.
[[gnu::format(printf, 4, 0)]] int on_warning(TIFF* /*tiff*/, void* handle, const char* /*module*/,
                                             const char* format, std::va_list arguments) {
  TiffFile::Channel& channel = channel_of(handle);
  const Message text = hear(channel, format, arguments);
  channel.lacks_pixel_tag |=
      has_any(text.data(), {"ColorMap", "Colormap", "ExtraSamples", "JPEGTables",
                            "ReferenceBlackWhite", "YCbCrCoefficients"});
  if (channel.first_error.front() == '\0' &&
      has_any(text.data(), {"premature end", "Premature end", "Premature EOF"})) {
    channel.first_error = text;
  }
  return kHandled;
}

TIFF* open(TiffFile::Channel& channel, const char* mode) {
  const Libtiff& library = libtiff();
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(
      library.TIFFOpenOptionsAlloc(), library.TIFFOpenOptionsFree);
  if (options == nullptr) throw std::bad_alloc();
  library.TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, &channel);
  library.TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, &channel);
  // Not mapped: a file that shrinks meanwhile would end the process.
  return library.TIFFClientOpenExt("image", mode, &channel, on_read, on_write, on_seek, on_close,
                                   on_size, nullptr, nullptr, options.get());
}

// Closing a file that is open for writing would finish its image, which crashes if that is only
// half set up.
void close_as_it_is(TIFF* tiff) {
  libtiff().TIFFSetMode(tiff, O_RDONLY);
  libtiff().TIFFClose(tiff);
}

}  // namespace

const Libtiff& libtiff() {
  static const Libtiff functions = [] {
    const SharedLibrary library("libtiff 4.5 or later, which TIFF files need", {"libtiff.so.6"});
#define TERCET_FIND(name) library.find<decltype(::name)>(#name),
    return Libtiff{TERCET_LIBTIFF_FUNCTIONS(TERCET_FIND)};
#undef TERCET_FIND
  }();
  return functions;
}

TiffFile::TiffFile(std::FILE* file, const char* mode)
    : channel_{.file = file}, handle_(open(channel_, mode), close_as_it_is) {
  check_directory(handle_ != nullptr);
  skip_previews();
}

// libtiff does without a tag whose value makes no sense or lies past the end, as viewers do.
void TiffFile::check_directory(bool was_read) {
  if (was_read) {
    channel_.first_error.front() = '\0';
    channel_.is_cut_off &= channel_.lacks_pixel_tag;
  }
  check(was_read);
}

void TiffFile::skip_previews() {
  constexpr int kMostPreviews = 64;
  constexpr std::uint32_t kLesser = FILETYPE_REDUCEDIMAGE | FILETYPE_MASK;
  for (int skipped = 0; (get<std::uint32_t>(TIFFTAG_SUBFILETYPE) & kLesser) != 0; ++skipped) {
    const bool has_next = skipped < kMostPreviews && libtiff().TIFFReadDirectory(handle()) != 0;
    if (!has_next) {
      check(true);
      fail(Fault::value,
           "its pages are only previews, as in a camera's raw file (DNG, NEF); convert it first");
    }
    check_directory(true);
  }
}

std::span<const std::uint16_t> TiffFile::extra_samples() const {
  std::uint16_t count = 0;
  const std::uint16_t* kinds = nullptr;
  libtiff().TIFFGetFieldDefaulted(handle(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
  return {kinds, count};
}

void TiffFile::check(bool succeeded) const {
  if (channel_.error_number != 0) fail_with(channel_.error_number);
  if (channel_.is_cut_off) fail_cut_off();
  if (channel_.first_error.front() != '\0') {
    fail_on_data(fmt::format("invalid or unsupported TIFF data ({})", channel_.first_error.data()));
  }
  if (!succeeded) fail_on_data("invalid or unsupported TIFF data");
}

}  // namespace tercet::impl
