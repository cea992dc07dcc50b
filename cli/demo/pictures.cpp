#include "demo/pictures.hpp"

#include <algorithm>
#include <vector>

#include "plane.hpp"
#include "tercet/view.hpp"

namespace tercet::cli {
namespace {

constexpr std::uint8_t kPaper = 245;

}  // namespace

Array draw_mosaic(const Array& patches, Size2 window, std::int64_t columns) {
  const std::int64_t rows = patches.shape()[1] / columns;
  const std::int64_t gap = divide_up(std::min(window.height, window.width), 10);
  const Size2 cell{window.height + gap, window.width + gap};
  const Size2 size{rows * cell.height + gap, columns * cell.width + gap};

  std::vector<std::uint8_t> mosaic(3 * area(size), kPaper);
  const auto values = patches.to_vector<std::uint8_t>();
  const std::uint8_t* source = values.data();
  for (std::int64_t channel = 0; channel < 3; ++channel) {
    for (std::int64_t patch = 0; patch < rows * columns; ++patch) {
      const std::int64_t top = patch / columns * cell.height + gap;
      const std::int64_t left = patch % columns * cell.width + gap;
      for (std::int64_t y = top; y < top + window.height; ++y, source += window.width) {
        std::copy_n(source, window.width, &mosaic[(channel * size.height + y) * size.width + left]);
      }
    }
  }
  return asarray(mosaic, {3, size.height, size.width}, patches.device());
}

Array enlarge(const Array& picture, Size2 block) {
  const Size2 size = plane_size(picture);
  const Array blocks = broadcast_to(reshape(picture, {3, size.height, 1, size.width, 1}),
                                    {3, size.height, block.height, size.width, block.width});
  return reshape(blocks, {3, size.height * block.height, size.width * block.width});
}

}  // namespace tercet::cli
