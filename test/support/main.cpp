#include <gtest/gtest.h>

int main(int argc, char** argv) {
  // A death test starts the program afresh, so it sees a library that nothing has used yet.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  testing::InitGoogleTest(&argc, argv);
  if (RUN_ALL_TESTS() != 0) return 1;

  const testing::UnitTest& run = *testing::UnitTest::GetInstance();
  // A filter that a renamed test has left empty must not pass.
  if (run.test_to_run_count() == 0) return 1;
  return run.skipped_test_count() == run.test_to_run_count() ? TERCET_SKIP_STATUS : 0;
}
