// What the files of an output folder were made from, kept in a hidden file there. A line is added
// once a file is whole, and describes that file too, so no crash or edit can make it vouch for
// another.
#pragma once

#include <filesystem>
#include <string>
#include <unordered_map>

namespace tercet::cli {

// Text that changes whenever the file does.
std::string stamp_of(const std::filesystem::path& file);

class Journal {
 public:
  explicit Journal(std::filesystem::path folder);

  // `name` is a file's path from the folder. `origin` is one line on all that it depends on.
  bool is_current(const std::string& name, const std::string& origin) const;
  void record(const std::string& name, const std::string& origin) const;

 private:
  std::string account_of(const std::string& name, const std::string& origin) const;

  std::filesystem::path folder_;
  std::unordered_map<std::string, std::string> accounts_;  // Of earlier runs, by printable name.
};

}  // namespace tercet::cli
