// Runs the real `tercet` command.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "io/scratch_folder.hpp"

namespace tercet::test {

struct Outcome {
  int status;  // Negative if a signal ended the command.
  std::string out;
  std::string err;
};

class CommandTest : public testing::Test {
 protected:
  // The command's working directory.
  const ScratchFolder& folder() const { return folder_; }

  // `settings` are NAME=value, and then perhaps a command that runs ours. TERCET_DEVICE is unset
  // unless they name it.
  Outcome run(const std::vector<std::string>& arguments,
              const std::vector<std::string>& settings = {}) const;

 private:
  ScratchFolder folder_;
};

// Checks the status, and that standard error is one line that has these words.
testing::AssertionResult failed_with(const Outcome& outcome, int status, const std::string& words);

}  // namespace tercet::test
