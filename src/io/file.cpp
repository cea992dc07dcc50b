#include "io/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <system_error>

#include "core/fail.hpp"

namespace tercet::impl {
namespace {

void check_regular(const struct stat& status) {
  if (S_ISDIR(status.st_mode)) fail(Fault::value, "it is a folder");
  if (!S_ISREG(status.st_mode)) fail(Fault::value, "it is not a regular file");
}

}  // namespace

void fail_with(int error_number) {
  if (error_number == ENOMEM) fail(Fault::memory, "the host is out of memory");
  throw Error(Fault::runtime, std::generic_category().message(error_number));
}

// errno is only a hint, since malloc may set it and then succeed.
void fail_on_data(std::string_view complaint) {
  if (errno == ENOMEM) fail(Fault::memory, "the host is short of memory, or else {}", complaint);
  fail(Fault::value, "{}", complaint);
}

File open_for_reading(const std::filesystem::path& path) {
  // Without O_NONBLOCK, even opening a pipe waits for a writer.
  const int descriptor = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  if (descriptor < 0) fail_with(errno);
  File file(fdopen(descriptor, "rb"));
  if (file == nullptr) {
    const int cause = errno;
    close(descriptor);
    fail_with(cause);
  }
  struct stat status{};
  if (fstat(descriptor, &status) != 0) fail_with(errno);
  check_regular(status);
  return file;
}

std::string peek(std::FILE* file, std::size_t count) {
  std::string head(count, '\0');
  head.resize(std::fread(head.data(), 1, count, file));
  if (std::ferror(file) != 0 || std::fseek(file, 0, SEEK_SET) != 0) fail_with(errno);
  return head;
}

std::int64_t length_of(std::FILE* file) {
  struct stat status{};
  if (fstat(fileno(file), &status) != 0) fail_with(errno);
  return status.st_size;
}

std::size_t FileBytes::read_some(std::span<std::byte> buffer) {
  const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), file_);
  if (std::ferror(file_) != 0) fail_with(errno);
  return count;
}

void write_bytes(std::FILE* file, std::span<const std::byte> bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file) != bytes.size()) fail_with(errno);
}

PendingFile::PendingFile(const std::filesystem::path& destination) {
  // Resolved, so that a link to a file stays a link.
  std::error_code error;
  destination_ = std::filesystem::weakly_canonical(destination, error);
  if (error) fail_with(error.value());

  struct stat old{};
  const bool is_replacing = stat(destination_.c_str(), &old) == 0;
  if (is_replacing) {
    check_regular(old);
    // Renaming asks only the folder's permission, and would replace a read-only file.
    if (faccessat(AT_FDCWD, destination_.c_str(), W_OK, AT_EACCESS) != 0) fail_with(errno);
  }

  static std::atomic<std::uint64_t> serial = 0;
  while (file_ == nullptr) {
    temporary_ = destination_.parent_path() / fmt::format(".tercet-{}-{}", getpid(), serial++);
    file_.reset(std::fopen(temporary_.c_str(), "wbxe"));
    if (file_ == nullptr && errno != EEXIST) fail_with(errno);
  }
  // Some file systems have no permissions, which is no reason to fail.
  if (is_replacing) fchmod(fileno(stream()), old.st_mode & ACCESSPERMS);
}

PendingFile::~PendingFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void PendingFile::commit() {
  // Without fsync, a power cut could keep the rename and lose the bytes.
  if (std::fflush(stream()) != 0 || fsync(fileno(stream())) != 0) fail_with(errno);
  if (std::fclose(file_.release()) != 0) fail_with(errno);
  if (std::rename(temporary_.c_str(), destination_.c_str()) != 0) fail_with(errno);
  temporary_.clear();
}

}  // namespace tercet::impl
