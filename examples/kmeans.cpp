// Reduces a photo to a few colours with k-means.
//
//   kmeans PHOTO OUTPUT [COLOURS]
#include <iostream>
#include <string>

#include <tercet/tercet.hpp>

namespace tc = tercet;

namespace {

// For each of [N, 3] pixels, which of [K, 3] centres is nearest.
tc::Array nearest(const tc::Array& pixels, const tc::Array& centres) {
  // |p - c|^2, less the |p|^2 that all centres share.
  const tc::Array distances =
      tc::vecdot(centres, centres) - 2 * tc::matmul(pixels, tc::matrix_transpose(centres));
  return tc::argmin(distances, {.axis = 1});
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) {
    std::cerr << "usage: kmeans PHOTO OUTPUT [COLOURS]\n";
    return 2;
  }
  const int count = argc > 3 ? std::stoi(argv[3]) : 8;
  const tc::Array photo = tc::read_image(argv[1]);
  const tc::Array pixels =
      tc::astype(tc::matrix_transpose(tc::reshape(photo, {3, -1})), tc::float32);

  tc::Array centres = pixels[tc::random::integers({count}, {.high = pixels.shape()[0], .seed = 1})];
  for (int round = 0; round < 20; ++round) {
    const tc::Array members =
        tc::astype(tc::expand_dims(tc::arange(count), 1) == nearest(pixels, centres), tc::float32);
    const tc::Array sizes = tc::sum(members, {.axis = 1, .keepdims = true});
    centres = tc::where(sizes > 0, tc::matmul(members, pixels) / sizes, centres);
  }

  const tc::Array palette = tc::astype(tc::round(centres), photo.dtype());
  const tc::Array painted = palette[nearest(pixels, centres)];
  tc::write_image(argv[2], tc::reshape(tc::matrix_transpose(painted), photo.shape()));
  std::cout << palette
            << "\nerror: " << tc::sqrt(tc::mean(tc::square(painted - pixels))).item<float>()
            << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
