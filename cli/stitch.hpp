// `tercet stitch`: two photos as one.
#pragma once

#include <string>

#include "finder.hpp"
#include "pair/alignment.hpp"
#include "status.hpp"

namespace tercet::cli {

struct StitchCommand {
  std::string a, b, out;
  FindOptions find;
  AlignOptions align;
};

Status run_stitch(const StitchCommand& command, Device device);

}  // namespace tercet::cli
