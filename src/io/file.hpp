// Opening and replacing files. Errors give the cause alone; the caller adds the file's name.
#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

namespace tercet::impl {

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

// Refuses all but regular files, since a pipe or a device could keep the caller waiting for ever.
File open_for_reading(const std::filesystem::path& path);

// Up to `count` bytes from the start of a newly opened file, which is left at its start.
std::string peek(std::FILE* file, std::size_t count);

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

}  // namespace tercet::impl
