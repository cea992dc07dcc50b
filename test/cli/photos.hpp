// Commands that work on parts of the shipped photo.
#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "tercet/image.hpp"
#include "tercet/index.hpp"

namespace tercet::test {

inline Array coffee() {
  static const Array photo = read_image(TERCET_PHOTO, {.device = "cpu"});
  return photo;
}

inline Array part(std::int64_t top, std::int64_t left, Size2 size = {120, 160}) {
  return coffee()[{ellipsis, Slice{top, top + size.height}, Slice{left, left + size.width}}];
}

class PhotoTest : public CommandTest {
 protected:
  // As PNG, whatever the name.
  void put(const std::string& name, const Array& photo = part(160, 260)) const {
    create_directories((folder() / name).parent_path());
    write_image(folder() / ".png.png", photo);
    rename(folder() / ".png.png", folder() / name);
  }

  // The paths of the files in a folder and its sub-folders, hidden ones too.
  std::vector<std::string> files_in(const std::string& name) const {
    std::set<std::string> found;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder() / name)) {
      if (entry.is_regular_file()) found.insert(entry.path().lexically_relative(folder() / name));
    }
    return {found.begin(), found.end()};
  }

  // `runner` is a command that runs the rest of its arguments.
  Outcome on_cpu(const std::vector<std::string>& arguments,
                 std::vector<std::string> runner = {}) const {
    runner.insert(runner.begin(), "TERCET_DEVICE=cpu");
    return run(arguments, runner);
  }
};

}  // namespace tercet::test
