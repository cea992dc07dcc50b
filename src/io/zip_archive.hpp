// What reading and writing share of libzip: ownership of an archive, and errors as exceptions.
#pragma once

#include <zip.h>

#include <memory>

namespace tercet::impl {

struct ZipDiscarder {
  void operator()(zip_t* archive) const { zip_discard(archive); }
};
using ZipArchive = std::unique_ptr<zip_t, ZipDiscarder>;

// Takes over a source that was just made, which is null if there was no memory for it.
ZipArchive open_zip(zip_source_t* source, int flags);

[[noreturn]] void fail_with(const zip_error_t& error);

}  // namespace tercet::impl
