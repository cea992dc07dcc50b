#include "folder/read_ahead.hpp"

#include <algorithm>
#include <system_error>
#include <thread>
#include <utility>

#include "folder/background.hpp"

namespace tercet::cli {
namespace {

// A GPU finds features several times as fast as one core decodes.
constexpr std::size_t kMostPhotos = 8;

// Of files, which keeps huge photos from filling the memory together.
constexpr std::uintmax_t kMostBytes = 64 << 20;

}  // namespace

ReadAhead::ReadAhead(std::vector<std::filesystem::path> paths, const ReadImageOptions& options)
    : paths_(std::move(paths)), options_(options) {
  start_more();
}

Array ReadAhead::next() {
  std::future<Array> photo = std::move(pending_.front().photo);
  pending_.pop_front();
  photo.wait();
  start_more();
  return photo.get();
}

void ReadAhead::start_more() {
  const std::size_t depth =
      std::clamp<std::size_t>(std::thread::hardware_concurrency() / 2, 2, kMostPhotos);
  std::uintmax_t bytes = 0;
  for (const Pending& each : pending_) bytes += each.file_size;
  for (; started_ < paths_.size() && pending_.size() < depth; ++started_) {
    std::error_code error;
    std::uintmax_t size = file_size(paths_[started_], error);
    if (error) size = 0;
    bytes += size;
    if (bytes > kMostBytes && !pending_.empty()) return;
    const auto read = [path = paths_[started_], options = options_] {
      return read_image(path, options);
    };
    pending_.push_back({.photo = in_background(read), .file_size = size});
  }
}

}  // namespace tercet::cli
