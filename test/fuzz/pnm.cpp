// PNM images.
#include "harness.hpp"

using namespace tercet;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size > 0 && data[0] != 'P') return -1;  // Other libraries parse the other formats.
  for (const ImageMode mode : {ImageMode::unchanged, ImageMode::gray, ImageMode::rgb}) {
    fuzz::expect_read_or_refused({data, size}, [&](const auto& path) {
      const Array image = read_image(path, {.mode = mode});
      fuzz::require(image.ndim() == 3 && !fuzz::bytes_of(image).empty(), "not an image");
    });
  }
  return 0;
}
