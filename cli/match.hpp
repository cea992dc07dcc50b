// `tercet match`: of two photos or feature files, or of a whole folder.
#pragma once

#include <string>
#include <vector>

#include "finder.hpp"
#include "pair/alignment.hpp"
#include "status.hpp"

namespace tercet::cli {

// A path that is not given is empty.
struct MatchCommand {
  std::string a, b;
  std::string out, draw;
  bool json = false;
  FindOptions find;
  AlignOptions align;

  // The options that were given and that some forms of the command have no use for, by name.
  std::vector<std::string> given_for_photos, given_for_homography;
};

Status run_match(const MatchCommand& command, Device device);

}  // namespace tercet::cli
