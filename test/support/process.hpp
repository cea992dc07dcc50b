// Runs part of a test in another process. Its failures count as the test's.
#pragma once

#include <functional>

namespace tercet::test {

// The program starts afresh with the variable set, so the library reads it for the first time.
void expect_with_variable(const char* name, const char* value, const std::function<void()>& body);

// A child that hangs is ended by an alarm.
void expect_in_forked_child(const std::function<void()>& body);

}  // namespace tercet::test
