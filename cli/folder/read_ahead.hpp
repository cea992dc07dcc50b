#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <future>
#include <vector>

#include "tercet/image.hpp"

namespace tercet::cli {

// Decodes the next few photos on other threads, while the caller works on one.
class ReadAhead {
 public:
  ReadAhead(std::vector<std::filesystem::path> paths, const ReadImageOptions& options);

  // Gives each photo in turn, or throws what reading it threw.
  Array next();

 private:
  struct Pending {
    std::future<Array> photo;
    std::uintmax_t file_size;
  };

  void start_more();

  std::vector<std::filesystem::path> paths_;
  ReadImageOptions options_;
  std::size_t started_ = 0;
  std::deque<Pending> pending_;
};

}  // namespace tercet::cli
