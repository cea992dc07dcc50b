// Fits a linear model to noisy samples by gradient descent, and saves it for NumPy.
//
//   regression OUTPUT.npz
#include <iostream>

#include <tercet/tercet.hpp>

namespace tc = tercet;

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: regression OUTPUT.npz\n";
    return 2;
  }
  constexpr int kSamples = 10'000;
  const tc::Array x = tc::random::normal({kSamples, 3}, {.seed = 1});
  const tc::Array noise = tc::random::normal({kSamples}, {.stddev = 0.1, .seed = 2});
  const tc::Array y = tc::matmul(x, tc::asarray<float>({2, -3, 0.5}, {3})) + 4 + noise;

  tc::Array weights = tc::zeros({3});
  tc::Array bias = tc::zeros({});
  for (int step = 0; step < 100; ++step) {
    const tc::Array residuals = tc::matmul(x, weights) + bias - y;
    weights -= 0.2 / kSamples * tc::matmul(residuals, x);
    bias -= 0.2 * tc::mean(residuals);
  }

  tc::save(argv[1], {{"weights", weights}, {"bias", bias}});
  std::cout << "weights: " << tc::to_string(weights, {.precision = 1})
            << "\nbias: " << tc::to_string(bias, {.precision = 1}) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
