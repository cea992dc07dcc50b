#include "support/process.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <optional>
#include <string>

namespace tercet::test {
namespace {

constexpr unsigned kHangSeconds = 120;

class VariableScope {
 public:
  VariableScope(const char* name, const char* value) : name_(name) {
    if (const char* old = std::getenv(name)) previous_ = old;
    setenv(name, value, 1);
  }
  VariableScope(const VariableScope&) = delete;
  VariableScope& operator=(const VariableScope&) = delete;
  ~VariableScope() { previous_ ? setenv(name_, previous_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> previous_;
};

[[noreturn]] void run_and_exit(const std::function<void()>& body) {
  alarm(kHangSeconds);
  try {
    body();
  } catch (const std::exception& error) {
    ADD_FAILURE() << error.what();
  }
  const testing::TestResult& result =
      *testing::UnitTest::GetInstance()->current_test_info()->result();
  for (int part = 0; part < result.total_part_count(); ++part) {
    std::cerr << result.GetTestPartResult(part);
  }
  std::_Exit(result.Failed() ? 1 : 0);
}

}  // namespace

void expect_with_variable(const char* name, const char* value, const std::function<void()>& body) {
  const VariableScope scope(name, value);
  EXPECT_EXIT(run_and_exit(body), testing::ExitedWithCode(0), "") << name << '=' << value;
}

void expect_in_forked_child(const std::function<void()>& body) {
  std::fflush(nullptr);
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) run_and_exit(body);
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0) << (WIFSIGNALED(status) ? "the child hung or crashed" : "the child failed");
}

}  // namespace tercet::test
