/* Assertions for the C programs, which count their failures and go on. */
#ifndef TERCET_TEST_C_CHECK_H
#define TERCET_TEST_C_CHECK_H

#include <stdio.h>

static int failures = 0;

static inline void check(int holds, const char* condition, const char* file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
  ++failures;
}

#define CHECK(condition) check((condition) != 0, #condition, __FILE__, __LINE__)

#endif
