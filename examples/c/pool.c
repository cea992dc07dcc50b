/* Pools a small image through the C ABI.
 *
 *   cc -std=c99 pool.c $(pkg-config --cflags --libs tercet) -o pool && ./pool */
#include <stdio.h>
#include <stdlib.h>
#include <tercet/c/tercet.h>

static void check(tercet_status status) {
  if (status == TERCET_OK) return;
  fprintf(stderr, "%s\n", tercet_last_error());
  exit(EXIT_FAILURE);
}

int main(void) {
  const float pixels[3][4] = {{3, 1, 4, 1}, {5, 9, 2, 6}, {5, 3, 5, 8}};
  const int64_t shape[] = {3, 4};
  tercet_array* image = NULL;
  check(tercet_asarray(pixels, sizeof pixels, shape, 2, TERCET_FLOAT32, NULL, &image));

  tercet_max_pool_options options;
  check(tercet_max_pool_options_init(&options, sizeof options));
  options.stride = (tercet_size2){1, 1};
  tercet_array* pooled = NULL;
  check(tercet_max_pool2d(image, (tercet_size2){2, 2}, &options, &pooled));

  float maxima[2][3];
  check(tercet_to_host(pooled, maxima, sizeof maxima));
  for (int y = 0; y < 2; ++y) printf("%g %g %g\n", maxima[y][0], maxima[y][1], maxima[y][2]);

  /* A call that fails writes no result, so there is nothing more to release. */
  tercet_array* unwritten = NULL;
  if (tercet_max_pool2d(image, (tercet_size2){5, 5}, NULL, &unwritten) == TERCET_ERROR_VALUE) {
    puts(tercet_last_error());
  }

  tercet_array_release(pooled);
  tercet_array_release(image);
  return EXIT_SUCCESS;
}
