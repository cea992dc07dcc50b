#include "folder/journal.hpp"

#include <sys/stat.h>

#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include "status.hpp"
#include "text.hpp"

namespace tercet::cli {
namespace {

constexpr const char* kFileName = ".tercet-journal";

}  // namespace

std::string stamp_of(const std::filesystem::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) return "absent";
  // Copying can keep the time of the last write, but not that of the last change.
  return fmt::format("{} {}.{:09} {}.{:09}", status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

Journal::Journal(std::filesystem::path folder) : folder_(std::move(folder)) {
  std::ifstream lines(folder_ / kFileName);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t tab = line.find('\t');
    if (tab != std::string::npos) accounts_[line.substr(0, tab)] = line.substr(tab + 1);
  }
}

bool Journal::is_current(const std::string& name, const std::string& origin) const {
  const auto found = accounts_.find(printable(name));
  return found != accounts_.end() && found->second == account_of(name, origin);
}

void Journal::record(const std::string& name, const std::string& origin) const {
  std::ofstream lines(folder_ / kFileName, std::ios::app);
  // The line break comes first, to part this line from one that a full disk has cut short.
  lines << '\n' + printable(name) + '\t' + account_of(name, origin) << std::flush;
  if (!lines) {
    fail("cannot write '{}': {}", (folder_ / kFileName).native(),
         std::generic_category().message(errno));
  }
}

std::string Journal::account_of(const std::string& name, const std::string& origin) const {
  return stamp_of(folder_ / name) + '\t' + origin;
}

}  // namespace tercet::cli
