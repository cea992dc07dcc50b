#include "folder/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

namespace tercet::cli {
namespace {

constexpr std::chrono::milliseconds kPause(100);
constexpr const char* kWipeLine = "\r\x1b[K";

}  // namespace

Progress::Progress(std::int64_t total, std::string unit)
    : total_(total), unit_(std::move(unit)), is_shown_(total > 0 && isatty(STDERR_FILENO) != 0) {
  if (is_shown_) show();
}

Progress::~Progress() {
  if (is_shown_) std::fputs(kWipeLine, stderr);
}

void Progress::advance() {
  ++done_;
  if (is_shown_ && Clock::now() - last_shown_ >= kPause) show();
}

void Progress::show() {
  last_shown_ = Clock::now();
  std::string line = fmt::format("{}{} of {} {}", kWipeLine, done_, total_, unit_);
  if (done_ > 0) {
    const auto left =
        std::chrono::ceil<std::chrono::seconds>((last_shown_ - start_) / done_ * (total_ - done_));
    line += fmt::format(", {}:{:02} left", left.count() / 60, left.count() % 60);
  }
  std::fputs(line.c_str(), stderr);
}

}  // namespace tercet::cli
