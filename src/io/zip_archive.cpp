#include "io/zip_archive.hpp"

#include <cerrno>
#include <new>
#include <string>

#include "core/fail.hpp"
#include "io/file.hpp"

namespace tercet::impl {
namespace {

// libzip keeps the text in the error itself, so this asks one that it can clean up.
std::string text_of(int code) {
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const std::unique_ptr<zip_error_t, decltype(&zip_error_fini)> owner(&error, zip_error_fini);
  return zip_error_strerror(&error);
}

}  // namespace

ZipArchive open_zip(zip_source_t* source, int flags) {
  if (source == nullptr) throw std::bad_alloc();
  zip_error_t error;
  zip_error_init(&error);
  ZipArchive archive(zip_open_from_source(source, flags, &error));
  if (archive == nullptr) {
    zip_source_free(source);
    fail_with(error);
  }
  return archive;
}

void fail_with(const zip_error_t& error) {
  const int code = zip_error_code_zip(&error);
  switch (code) {
    case ZIP_ER_MEMORY: fail_with(ENOMEM);
    case ZIP_ER_NOZIP: fail_on_data("it is cut off or damaged: it has no list of entries");
    case ZIP_ER_CRC: fail(Fault::value, "it is damaged: its checksum does not match");
    case ZIP_ER_ZLIB: fail_on_data("it is damaged: its data does not decompress");
    case ZIP_ER_SEEK: fail(Fault::value, "it is damaged: it points outside the file");
    default: break;
  }
  const int cause = zip_error_code_system(&error);
  if (zip_error_system_type(&error) == ZIP_ET_SYS && cause != 0) fail_with(cause);
  fail_on_data(fmt::format("the archive is not valid (libzip: {})", text_of(code)));
}

}  // namespace tercet::impl
