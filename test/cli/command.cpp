#include "cli/command.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace tercet::test {

Outcome CommandTest::run(const std::vector<std::string>& arguments,
                         const std::vector<std::string>& settings) const {
  std::vector<std::string> words{"env", "--unset=TERCET_DEVICE", "--chdir", folder_.path()};
  words.insert(words.end(), settings.begin(), settings.end());
  words.emplace_back(TERCET_COMMAND);
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });

  const ScratchFolder streams;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (streams / "out").c_str(),
                                   O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (streams / "err").c_str(),
                                   O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  const int error = posix_spawnp(&child, "env", &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category());

  int status = 0;
  if (waitpid(child, &status, 0) != child) throw std::system_error(errno, std::generic_category());
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
          .out = streams.read("out"),
          .err = streams.read("err")};
}

testing::AssertionResult failed_with(const Outcome& outcome, int status, const std::string& words) {
  const bool is_one_line =
      outcome.err.starts_with("tercet: ") && std::ranges::count(outcome.err, '\n') == 1;
  if (outcome.status == status && is_one_line && outcome.err.find(words) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "status " << outcome.status << ", after: " << outcome.err;
}

}  // namespace tercet::test
