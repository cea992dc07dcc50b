// examples/c/pool.c, through the C++ API.
#include <cstdio>
#include <tercet/pool.hpp>

int main() {
  try {
    const auto image = tercet::asarray<float>({3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8}, {3, 4});
    const auto maxima = max_pool2d(image, {.kernel_size = 2, .stride = 1}).to_vector<float>();
    for (const int row : {0, 3}) {
      std::printf("%g %g %g\n", maxima[row], maxima[row + 1], maxima[row + 2]);
    }
    max_pool2d(image, {.kernel_size = 5});
  } catch (const std::exception& error) {
    std::puts(error.what());
  }
}
