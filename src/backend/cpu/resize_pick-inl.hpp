// A resize that only picks pixels needs no arithmetic. Wide pixels are copied. Narrow ones are
// shuffled together 16 bytes at a time, whatever their dtype and channels. A row that repeats is
// copied, and a small image is taken as one row.
#if defined(TERCET_CPU_RESIZE_PICK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_RESIZE_PICK_INL
#undef TERCET_CPU_RESIZE_PICK_INL
#else
#define TERCET_CPU_RESIZE_PICK_INL
#endif

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <utility>
#include <vector>

#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/resize_table.hpp"
#include "backend/cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

class RowPicker {
 public:
  // All in bytes: where each pixel starts in the source, its size, and the source's.
  RowPicker(std::vector<std::int64_t> starts, std::int64_t pixel, std::int64_t source_size)
      : starts_(std::move(starts)), pixel_(pixel), size_(std::ssize(starts_) * pixel) {
    if (pixel >= kBlock || size_ < kBlock || source_size < kBlock) return;
    std::vector<std::int64_t> bytes(size_);
    for (std::int64_t at = 0; const std::int64_t start : starts_) {
      for (int byte = 0; byte < pixel; ++byte) bytes[at++] = start + byte;
    }
    blocks_ = divide_up(size_, kBlock);
    for (std::int64_t block = 0; block < blocks_; ++block) {
      cover(block, &bytes[std::min(block * kBlock, size_ - kBlock)], source_size - kBlock);
    }
  }

  std::int64_t size() const { return size_; }

  void pick(const std::uint8_t* source, std::uint8_t* target) const {
    if (blocks_ == 0) {
      if (pixel_ >= kLanes<std::uint8_t>) return copy<kLanes<std::uint8_t>>(source, target);
      return pixel_ >= kBlock ? copy<kBlock>(source, target) : copy<1>(source, target);
    }
    const std::int64_t layers = std::ssize(pieces_) / blocks_;
    if (layers == 1) return shuffle(source, target, 1);
    if (layers == 2) return shuffle(source, target, 2);
    if (layers == 3) return shuffle(source, target, 3);
    shuffle(source, target, layers);
  }

 private:
  static constexpr int kBlock = 16;
  static constexpr std::uint8_t kNoLane = 0x80;

  // What one block of the source gives to a block of the target.
  struct Piece {
    std::int64_t start;
    std::array<std::uint8_t, kBlock> lanes;
  };

  void cover(std::int64_t block, const std::int64_t* bytes, std::int64_t last_start) {
    static constexpr std::int64_t kCovered = std::numeric_limits<std::int64_t>::max();
    std::array<std::int64_t, kBlock> left;
    std::copy_n(bytes, kBlock, left.begin());
    for (std::int64_t at = block;; at += blocks_) {
      std::int64_t lowest = kCovered;
      for (const std::int64_t byte : left) lowest = std::min(lowest, byte);
      if (lowest == kCovered) return;
      Piece piece{};
      piece.lanes.fill(kNoLane);
      if (at >= std::ssize(pieces_)) pieces_.resize(pieces_.size() + blocks_, piece);
      piece.start = std::min(lowest, last_start);
      for (int lane = 0; lane < kBlock; ++lane) {
        const std::int64_t offset = left[lane] - piece.start;
        piece.lanes[lane] = offset < kBlock ? offset : kNoLane;
        left[lane] = offset < kBlock ? kCovered : left[lane];
      }
      pieces_[at] = piece;
    }
  }

  // In both of these, the last step overlaps the one before it.
  HWY_INLINE void shuffle(const std::uint8_t* source, std::uint8_t* target,
                          std::int64_t layers) const {
    const hn::Full128<std::uint8_t> tag;
    const std::int64_t blocks = blocks_, last = size_ - kBlock;
    const Piece* first = pieces_.data();
    for (std::int64_t at = 0; at < last + kBlock; at += kBlock, ++first) {
      auto bytes = hn::Zero(tag);
      for (std::int64_t layer = 0; layer < layers; ++layer) {
        const Piece& piece = first[layer * blocks];
        bytes = hn::Or(bytes, hn::TableLookupBytesOr0(hn::LoadU(tag, source + piece.start),
                                                      hn::LoadU(tag, piece.lanes.data())));
      }
      hn::StoreU(bytes, tag, target + std::min(at, last));
    }
  }

  template <int step>
  void copy(const std::uint8_t* source, std::uint8_t* target) const {
    const hn::CappedTag<std::uint8_t, step> tag;
    const std::int64_t last = pixel_ - step;
    for (const std::int64_t start : starts_) {
      for (std::int64_t at = 0; at < last; at += step) {
        hn::StoreU(hn::LoadU(tag, source + start + at), tag, target + at);
      }
      hn::StoreU(hn::LoadU(tag, source + start + last), tag, target + last);
      target += last + step;
    }
  }

  std::vector<std::int64_t> starts_;
  std::int64_t pixel_, size_;
  std::int64_t blocks_ = 0;
  std::vector<Piece> pieces_;  // [layer, block]
};

// For these columns, in this many rows at once.
inline RowPicker picker_for(const View& source, const ResizeAxis& down, const ResizeAxis& across,
                            int rows, Range columns) {
  const std::int64_t pixel = source.shape[3] * size_of(source.dtype);
  const std::int64_t pitch = source.shape[2] * pixel;
  std::vector<std::int64_t> starts;
  starts.reserve(std::int64_t{rows} * (columns.end - columns.begin));
  for (int y = 0; y < rows; ++y) {
    const std::int64_t row = rows == 1 ? 0 : first_tap(down, y) * pitch;
    for (int x = columns.begin; x < columns.end; ++x) {
      starts.push_back(row + first_tap(across, x) * pixel);
    }
  }
  return {std::move(starts), pixel, rows == 1 ? pitch : source.shape[1] * pitch};
}

inline void pick_pixels(const View& source, const View& target, const ResizeAxis& down,
                        const ResizeAxis& across) {
  constexpr std::int64_t kSmallImage = 2048, kManyImages = 32, kPanel = 8192;
  const std::int64_t images = target.shape[0], pixel = source.shape[3] * size_of(source.dtype);
  const bool is_small = images >= kManyImages && target.bytes() / images <= kSmallImage;
  const int rows = is_small ? down.bands.count : 1;
  const std::int64_t source_pitch = source.shape[2] * pixel, pitch = rows * target.shape[2] * pixel;
  const Divider by_height = divider_of(target.shape[1] / rows);
  const auto row_of = [&](std::int64_t line) {
    const Division place = divide(line, by_height);
    const int y = rows == 1 ? first_tap(down, static_cast<int>(place.remainder)) : 0;
    return source.data<std::uint8_t>() + (place.quotient * source.shape[1] + y) * source_pitch;
  };
  for_each_panel(across.bands.count, kPanel, [&](Range columns) {
    const RowPicker picker = picker_for(source, down, across, rows, columns);
    parallel_for(images * by_height.divisor, 2 * picker.size(), [&](auto begin, auto end) {
      std::uint8_t* to = target.data<std::uint8_t>() + begin * pitch + columns.begin * pixel;
      const std::uint8_t* previous = nullptr;
      for (std::int64_t line = begin; line < end; ++line, to += pitch) {
        const std::uint8_t* row = row_of(line);
        if (row == previous) {
          std::memcpy(to, to - pitch, picker.size());
        } else {
          picker.pick(row, to);
        }
        previous = row;
      }
    });
  });
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
