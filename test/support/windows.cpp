#include "support/windows.hpp"

#include <algorithm>

namespace tercet::test {

std::ostream& operator<<(std::ostream& out, const WindowCase& given) {
  const auto pair = [](Size2 size) { return to_string({size.height, size.width}); };
  const auto& [size, stride, padding, dilation, ceil_mode] = given.window;
  return out << to_string(given.shape) << ", window " << pair(size) << ", stride " << pair(stride)
             << ", padding ((" << padding.top << ", " << padding.bottom << "), (" << padding.left
             << ", " << padding.right << ")), dilation " << pair(dilation)
             << (ceil_mode ? ", ceil mode" : "");
}

WindowCase random_window_case(Random& random) {
  constexpr Index kMostTaps = 200'000;
  const auto pair = [&](std::initializer_list<Index> choices) {
    const Index rows = random.pick(choices);
    return Size2{rows, random.one_in(2) ? rows : random.pick(choices)};
  };
  const auto ends = [&] {
    return Padding::Ends{random.pick({0, 0, 0, 1, 1, 2, 5}), random.pick({0, 0, 0, 1, 1, 2, 5})};
  };
  while (true) {
    const Shape shape{random.integer(1, 2), random.pick({1, 1, 3, 4, 5, 17}),
                      random.integer(1, random.pick({4, 16, 70})), random.width()};
    const Window window{.size = pair({1, 2, 2, 3, 3, 3, 4, 5, 7, 8, 11, 17}),
                        .stride = pair({1, 1, 1, 2, 2, 2, 3, 4, 5, 9}),
                        .padding = {ends(), ends()},
                        .dilation = pair({1, 1, 1, 1, 2, 3, 6}),
                        .ceil_mode = random.one_in(2)};
    const Size2 count = reference::count_windows({shape[2], shape[3]}, window);
    const Index taps = product(
        {shape[0], shape[1], count.height, count.width, window.size.height, window.size.width});
    if (taps > 0 && std::max(taps, product(shape)) <= kMostTaps) return {shape, window};
  }
}

std::vector<Window> common_windows() {
  return {{.size = 1},
          {.size = 2, .stride = 2},
          {.size = 3, .padding = 1},
          {.size = 3, .stride = 2},
          {.size = 3, .stride = 2, .padding = 1},
          {.size = 3, .stride = 2, .padding = 1, .ceil_mode = true},
          {.size = 3, .padding = 2, .dilation = 2},
          {.size = 7, .stride = 2, .padding = 3},
          {.size = 8, .stride = 4}};
}

}  // namespace tercet::test
