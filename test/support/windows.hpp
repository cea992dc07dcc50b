// Window geometry for the tests of unwrap and pooling.
#pragma once

#include <ostream>
#include <vector>

#include "reference/window.hpp"
#include "support/random.hpp"

namespace tercet::test {

using reference::Window;

struct WindowCase {
  Shape shape;  // [N, C, H, W]
  Window window;
};

std::ostream& operator<<(std::ostream& out, const WindowCase& given);

// Any window that fits its padded image.
WindowCase random_window_case(Random& random);

// The windows that networks use, which kernels are likely to have paths of their own for.
std::vector<Window> common_windows();

}  // namespace tercet::test
