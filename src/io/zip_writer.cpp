// libzip does all its work in zip_close, and reaches both the inputs and the file by callbacks.
// Left to open the file itself, it would rename it into place without syncing it.
#include "io/zip_writer.hpp"

#include <array>
#include <cerrno>
#include <cstdint>
#include <exception>
#include <limits>
#include <new>
#include <tuple>
#include <vector>

#include "core/fail.hpp"
#include "io/file.hpp"
#include "io/zip_archive.hpp"

namespace tercet::impl {
namespace {

// 1 January 1980, the first date that the format has.
constexpr zip_uint16_t kDosDate = 1 << 5 | 1;

// zlib's default, and so NumPy's.
constexpr zip_uint32_t kDeflateLevel = 6;

constexpr std::size_t kLongestName = std::numeric_limits<std::uint16_t>::max();

// An end record that counts no entries. libzip will not write such an archive.
constexpr std::array<char, 22> kEmptyArchive{'P', 'K', 5, 6};

zip_int64_t report_size(void* data, std::int64_t size) {
  auto* status = static_cast<zip_stat_t*>(data);
  zip_stat_init(status);
  status->size = size;
  status->valid |= ZIP_STAT_SIZE;
  return sizeof *status;
}

// Answers libzip's commands for the bytes of one entry.
zip_int64_t serve(ByteSource* source, void* data, zip_uint64_t length, zip_source_cmd_t command) {
  switch (command) {
    case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_READABLE;
    case ZIP_SOURCE_STAT: return report_size(data, source->size());
    case ZIP_SOURCE_READ: return source->read_some({static_cast<std::byte*>(data), length});
    default: return 0;
  }
}

// Answers them for the archive, which reads as empty. The file's owner commits it or rolls it back.
zip_int64_t serve(std::FILE* file, void* data, zip_uint64_t length, zip_source_cmd_t command) {
  switch (command) {
    case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_STAT: return report_size(data, 0);
    case ZIP_SOURCE_WRITE:
      write_bytes(file, {static_cast<const std::byte*>(data), length});
      return length;
    case ZIP_SOURCE_SEEK_WRITE: {
      const auto* seek = static_cast<const zip_source_args_seek_t*>(data);
      if (fseeko(file, seek->offset, seek->whence) != 0) fail_with(errno);
      return 0;
    }
    case ZIP_SOURCE_TELL_WRITE: {
      const off_t position = ftello(file);
      if (position < 0) fail_with(errno);
      return position;
    }
    default: return 0;
  }
}

// An exception may not cross libzip's frames, so it waits in `failure` until libzip has returned.
template <class Subject>
struct Callback {
  Subject* subject;
  std::exception_ptr& failure;

  // This must outlive it.
  zip_source_t* make_source() { return zip_source_function_create(call, this, nullptr); }

  static zip_int64_t call(void* context, void* data, zip_uint64_t length,
                          zip_source_cmd_t command) noexcept {
    if (command == ZIP_SOURCE_ERROR) {
      zip_error_t error;
      zip_error_init_with_code(&error, ZIP_ER_CANCELLED);
      return zip_error_to_data(&error, data, length);
    }
    const Callback& self = *static_cast<Callback*>(context);
    try {
      return serve(self.subject, data, length, command);
    } catch (...) {
      if (!self.failure) self.failure = std::current_exception();
      return -1;
    }
  }
};

// Takes over a source that was just made, which is null if there was no memory for it.
void add_entry(zip_t* archive, const std::string& name, zip_source_t* source, bool compress) {
  if (source == nullptr) throw std::bad_alloc();
  const zip_int64_t index = zip_file_add(archive, name.c_str(), source, ZIP_FL_ENC_UTF_8);
  if (index < 0) {
    zip_source_free(source);
    if (zip_error_code_zip(zip_get_error(archive)) == ZIP_ER_INVAL) {
      fail(Fault::value, "name number {} is not UTF-8, or has a control character",
           zip_get_num_entries(archive, 0) + 1);
    }
  }
  if (index < 0 || zip_file_set_dostime(archive, index, 0, kDosDate, 0) != 0 ||
      zip_set_file_compression(archive, index, compress ? ZIP_CM_DEFLATE : ZIP_CM_STORE,
                               compress ? kDeflateLevel : 0) != 0) {
    fail_with(*zip_get_error(archive));
  }
}

}  // namespace

void write_zip(std::FILE* file, std::span<const ZipInput> inputs, bool compress) {
  if (inputs.empty()) return write_bytes(file, std::as_bytes(std::span(kEmptyArchive)));

  std::exception_ptr failure;
  Callback<std::FILE> output{file, failure};
  std::vector<Callback<ByteSource>> callbacks;
  for (const ZipInput& input : inputs) {
    // libzip would cut it short.
    if (input.name.size() > kLongestName) {
      fail(Fault::value, "name number {} is too long: an entry's name has at most {} bytes",
           callbacks.size() + 1, kLongestName);
    }
    callbacks.push_back({input.bytes.get(), failure});
  }

  ZipArchive archive = open_zip(output.make_source(), ZIP_CREATE | ZIP_TRUNCATE);
  for (std::size_t at = 0; at < inputs.size(); ++at) {
    add_entry(archive.get(), inputs[at].name, callbacks[at].make_source(), compress);
  }
  if (zip_close(archive.get()) == 0) std::ignore = archive.release();  // Closing has freed it.
  if (failure) std::rethrow_exception(failure);
  if (archive != nullptr) fail_with(*zip_get_error(archive.get()));
}

}  // namespace tercet::impl
