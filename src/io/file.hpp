// Opening and replacing files. Errors give the cause alone; naming_file adds the file's name.
#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "core/fail.hpp"
#include "io/byte_source.hpp"

namespace tercet::impl {

// Bounds what a compressed file can hold. At best, deflate spends 2 bits on a run of 258 bytes.
inline constexpr std::uint64_t kGreatestDeflateRatio = 1032;

[[noreturn]] void fail_with(int error_number);
[[noreturn]] inline void fail_cut_off() { fail(Fault::value, "the file is cut off"); }

// For what a library says of the data, if it says the same when malloc fails.
[[noreturn]] void fail_on_data(std::string_view complaint);

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

// Refuses all but regular files, since a pipe or a device could keep the caller waiting for ever.
File open_for_reading(const std::filesystem::path& path);

// Up to `count` bytes from the start of a newly opened file, which is left at its start.
std::string peek(std::FILE* file, std::size_t count);

std::int64_t length_of(std::FILE* file);

// The bytes of a file that is at its start.
class FileBytes final : public ByteSource {
 public:
  explicit FileBytes(std::FILE* file) : file_(file) {}

  std::int64_t size() const override { return length_of(file_); }
  std::size_t read_some(std::span<std::byte> buffer) override;

 private:
  std::FILE* file_;
};

void write_bytes(std::FILE* file, std::span<const std::byte> bytes);

inline void write_text(std::FILE* file, std::string_view text) {
  write_bytes(file, std::as_bytes(std::span(text)));
}

// A file that is written under a hidden name beside its destination. Until commit() succeeds the
// destination is untouched, and destroying this leaves nothing behind.
class PendingFile {
 public:
  explicit PendingFile(const std::filesystem::path& destination);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  std::FILE* stream() const { return file_.get(); }
  void commit();

 private:
  std::filesystem::path destination_;
  std::filesystem::path temporary_;  // Empty once committed.
  File file_;
};

// Puts the file's name before the cause of any failure.
template <class Body>
auto naming_file(std::string_view verb, const std::filesystem::path& path, const Body& body) {
  errno = 0;  // For fail_on_data.
  try {
    return body();
  } catch (const Error& error) {
    fail(error.fault(), "cannot {} '{}': {}", verb, path.native(), error.what());
  }
}

}  // namespace tercet::impl
