// Marks the strongest Harris corners of a photo.
//
//   corners PHOTO OUTPUT
#include <iostream>

#include <tercet/tercet.hpp>

namespace tc = tercet;

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::cerr << "usage: corners PHOTO OUTPUT\n";
    return 2;
  }
  tc::Array photo = tc::read_image(argv[1]);
  const int white = static_cast<int>(tc::iinfo(photo.dtype()).max);
  const tc::Array gray = tc::mean(photo / white, {.axis = 0, .keepdims = true});

  const tc::Array sobel = tc::asarray<float>({-1, 0, 1, -2, 0, 2, -1, 0, 1}, {1, 3, 3});
  const tc::Array padded = tc::pad(gray, {{0, 0}, {1, 1}, {1, 1}}, {.mode = tc::PadMode::edge});
  const tc::Array gradient = tc::conv2d(padded, tc::stack({sobel, tc::matrix_transpose(sobel)}));
  const tc::Array xx = tc::gaussian_blur(gradient[0] * gradient[0], 1.5);
  const tc::Array xy = tc::gaussian_blur(gradient[0] * gradient[1], 1.5);
  const tc::Array yy = tc::gaussian_blur(gradient[1] * gradient[1], 1.5);
  const tc::Array response = xx * yy - xy * xy - 0.04 * tc::square(xx + yy);

  const tc::Array is_peak =
      response == tc::max_pool2d(response, {.kernel_size = 9, .stride = 1, .padding = 4});
  const auto [strengths, places] =
      tc::top_k(tc::reshape(tc::where(is_peak, response, 0), {-1}), 100);
  const tc::Array rows = tc::floor_divide(places, gray.shape()[2]),
                  columns = places % gray.shape()[2];

  tc::Array marks = tc::zeros(response.shape(), tc::uint8);
  marks.set({rows, columns}, 1);
  const tc::Array dots = tc::max_pool2d(marks, {.kernel_size = 5, .stride = 1, .padding = 2}) > 0;
  photo.set({tc::ellipsis, dots}, tc::asarray<int>({0, white, 0}, {3, 1}));
  tc::write_image(argv[2], photo);
  std::cout << "strongest: x " << columns[0].item<int>() << ", y " << rows[0].item<int>() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
