// How a TIFF file lays out its samples: in strips or tiles, here both called blocks, that hold
// either all samples of their pixels or one of each.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#include <span>

#include "io/raster.hpp"
#include "io/tiff_file.hpp"

namespace tercet::impl {

struct TiffLayout {
  std::int64_t height, width;
  std::int64_t block_height, block_width;
  int samples, bits;
  bool is_tiled, is_planar;
};

// Zeros that take memory only once they are written to, since a file may claim more than it holds.
template <class Value>
class LazyBuffer {
 public:
  explicit LazyBuffer(std::size_t count)
      : values_(static_cast<Value*>(std::calloc(count, sizeof(Value))), std::free) {
    if (values_ == nullptr) throw std::bad_alloc();
  }

  Value* data() const { return values_.get(); }

 private:
  std::unique_ptr<Value, void (*)(void*)> values_;
};

// Refuses a file that claims too much, or whose blocks are not all there. It takes no memory.
TiffLayout checked_layout(const TiffFile& file, std::int64_t max_pixels);

// Refuses a file whose first block does not decode, with no more memory than its data fills.
void check_first_block(const TiffFile& file, const TiffLayout& layout);

// The chosen samples of each pixel, with the values that the file has. They are of 1 to 16 bits.
Raster read_samples(const TiffFile& file, const TiffLayout& layout, std::span<const int> chosen);

}  // namespace tercet::impl
