#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace tercet::cli {

// One line on standard error, if that is a terminal. It is wiped at the end.
class Progress {
 public:
  Progress(std::int64_t total, std::string unit);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void advance();

 private:
  using Clock = std::chrono::steady_clock;

  void show();

  std::int64_t total_;
  std::string unit_;
  bool is_shown_;
  std::int64_t done_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_shown_ = start_;
};

}  // namespace tercet::cli
