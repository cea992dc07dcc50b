// `tercet sift`: a feature file for each of many photos.
#pragma once

#include <string>
#include <vector>

#include "finder.hpp"
#include "status.hpp"

namespace tercet::cli {

struct SiftCommand {
  std::vector<std::string> inputs;
  std::string out;
  std::string format = "npz";
  bool draw = false;
  FindOptions find;
};

Status run_sift(const SiftCommand& command, Device device);

}  // namespace tercet::cli
