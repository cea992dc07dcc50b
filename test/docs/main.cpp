#include <exception>

#include "inputs.hpp"

int main() {
  try {
    samples::run();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
