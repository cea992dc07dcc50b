#include <stdlib.h>

#include "inputs.h"

void check(tercet_status status) {
  if (status == TERCET_OK) return;
  fprintf(stderr, "%s\n", tercet_last_error());
  exit(EXIT_FAILURE);
}

tercet_array* new_input(void) {
  const float values[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const int64_t shape[] = {4, 4};
  tercet_array* x = NULL;
  check(tercet_asarray(values, sizeof values, shape, 2, TERCET_FLOAT32, NULL, &x));
  return x;
}

int main(void) {
  run_samples();
  return EXIT_SUCCESS;
}
