/* GNU OpenMP hangs in the child of a process that has used it. Here the library is first loaded in
 * such a child, so it cannot have seen the fork. Takes the library's path. */
#include <dlfcn.h>
#include <omp.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"
#include "tercet/c/matmul.h"
#include "tercet/c/tercet.h"

enum { kSide = 1024, kThreads = 4, kHangSeconds = 120 };

static void use_openmp(void) {
  int threads = 0;
  omp_set_num_threads(kThreads);
#pragma omp parallel reduction(+ : threads)
  threads += 1;
  CHECK(threads == kThreads);
}

/* ISO C has no cast from an object pointer to a function pointer. */
static void find(void* library, const char* name, void* function) {
  void* address = dlsym(library, name);
  CHECK(address != NULL);
  memcpy(function, (const void*)&address, sizeof address);
}

static void blur_a_flat_image(void* library) {
  static uint8_t pixels[kSide * kSide];
  static uint8_t blurred[kSide * kSide];
  const int64_t shape[] = {kSide, kSide};
  tercet_status (*asarray)(const void*, size_t, const int64_t*, int32_t, tercet_dtype,
                           const tercet_device*, tercet_array**) = NULL;
  tercet_status (*blur)(const tercet_array*, double, const tercet_gaussian_blur_options*,
                        tercet_array**) = NULL;
  tercet_status (*to_host)(const tercet_array*, void*, size_t) = NULL;
  tercet_array* image = NULL;
  tercet_array* result = NULL;

  find(library, "tercet_asarray", (void*)&asarray);
  find(library, "tercet_gaussian_blur", (void*)&blur);
  find(library, "tercet_to_host", (void*)&to_host);
  memset(pixels, 9, sizeof pixels);
  CHECK(asarray(pixels, sizeof pixels, shape, 2, TERCET_UINT8, NULL, &image) == TERCET_OK);
  CHECK(blur(image, 2, NULL, &result) == TERCET_OK);
  CHECK(to_host(result, blurred, sizeof blurred) == TERCET_OK);
  CHECK(memcmp(blurred, pixels, sizeof pixels) == 0);
}

/* This also loads OpenBLAS for the first time. */
static void square_a_flat_matrix(void* library) {
  static float values[kSide * kSide];
  const int64_t shape[] = {kSide, kSide};
  tercet_status (*asarray)(const void*, size_t, const int64_t*, int32_t, tercet_dtype,
                           const tercet_device*, tercet_array**) = NULL;
  tercet_status (*matmul)(const tercet_array*, const tercet_array*, tercet_array**) = NULL;
  tercet_status (*to_host)(const tercet_array*, void*, size_t) = NULL;
  tercet_array* matrix = NULL;
  tercet_array* square = NULL;

  find(library, "tercet_asarray", (void*)&asarray);
  find(library, "tercet_matmul", (void*)&matmul);
  find(library, "tercet_to_host", (void*)&to_host);
  for (int at = 0; at < kSide * kSide; ++at) values[at] = 1;
  CHECK(asarray(values, sizeof values, shape, 2, TERCET_FLOAT32, NULL, &matrix) == TERCET_OK);
  CHECK(matmul(matrix, matrix, &square) == TERCET_OK);
  CHECK(to_host(square, values, sizeof values) == TERCET_OK);
  CHECK(values[0] == kSide && values[kSide * kSide - 1] == kSide);
}

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  use_openmp();
  const pid_t child = fork();
  if (child == 0) {
    alarm(kHangSeconds);
    void* library = dlopen(argv[1], RTLD_NOW);
    CHECK(library != NULL);
    if (library != NULL) {
      blur_a_flat_image(library);
      square_a_flat_matrix(library);
    }
    _exit(failures == 0 ? 0 : 1);
  }
  int status = -1;
  CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
  return failures == 0 ? 0 : 1;
}
