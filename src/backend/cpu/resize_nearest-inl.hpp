// A resize that only picks pixels needs no arithmetic. A row is shuffled together 16 bytes at a
// time, whatever its dtype, and a row that repeats is copied.
#if defined(TERCET_CPU_RESIZE_NEAREST_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_RESIZE_NEAREST_INL
#undef TERCET_CPU_RESIZE_NEAREST_INL
#else
#define TERCET_CPU_RESIZE_NEAREST_INL
#endif

#include <array>
#include <cstring>
#include <span>
#include <vector>

#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/simd-inl.hpp"
#include "backend/portable/resize.h"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

class RowPicker {
 public:
  RowPicker(const ResizeAxis& across, DType dtype) : dtype_(dtype), columns_(across.bands.count) {
    for (int x = 0; x < across.bands.count; ++x) columns_[x] = first_tap(across, x);
    const auto size = static_cast<int>(size_of(dtype));
    const int step = kBlock / size, last_start = across.bands.length - 2 * step;
    for (; last_start >= 0 && shuffled_ + step <= across.bands.count; shuffled_ += step) {
      const int start = least(columns_[shuffled_], last_start);
      if (columns_[shuffled_ + step - 1] - start >= 2 * step) break;
      Block& block = blocks_.emplace_back();
      block.start = std::int64_t{start} * size;
      block.lanes.fill(kNoLane);
      for (int lane = 0; lane < kBlock; ++lane) {
        const int from = (columns_[shuffled_ + lane / size] - start) * size + lane % size;
        block.lanes[from / kBlock * kBlock + lane] = from % kBlock;
      }
    }
  }

  void pick(const std::uint8_t* source, std::uint8_t* target) const {
    const hn::Full128<std::uint8_t> tag;
    std::uint8_t* to = target;
    for (const Block& block : blocks_) {
      const auto from = [&, first = source + block.start](int half) {
        return hn::TableLookupBytesOr0(hn::LoadU(tag, first + half),
                                       hn::LoadU(tag, &block.lanes[half]));
      };
      hn::StoreU(hn::Or(from(0), from(kBlock)), tag, to);
      to += kBlock;
    }
    visit_word(dtype_, [&]<class Word>() {
      for (const std::int64_t column : std::span(columns_).subspan(shuffled_)) {
        std::memcpy(to, source + column * sizeof(Word), sizeof(Word));
        to += sizeof(Word);
      }
    });
  }

 private:
  static constexpr int kBlock = 16;
  static constexpr std::uint8_t kNoLane = 0x80;

  // Comes from two neighbouring blocks of the source, with a table of lanes for each.
  struct Block {
    std::int64_t start;
    std::array<std::uint8_t, 2 * kBlock> lanes;
  };

  DType dtype_;
  std::vector<int> columns_;
  std::vector<Block> blocks_;
  int shuffled_ = 0;  // The columns that the blocks hold.
};

inline void pick_pixels(const View& source, const View& target, const ResizeAxis& down,
                        const ResizeAxis& across) {
  const RowPicker picker(across, source.dtype);
  const std::int64_t source_pitch = source.shape[2] * size_of(source.dtype);
  const std::int64_t pitch = target.shape[2] * size_of(source.dtype);
  const Divider by_height = divider_of(target.shape[1]);
  parallel_for(target.shape[0] * target.shape[1], 2 * pitch, [&](auto begin, auto end) {
    std::int64_t previous = -1;
    for (std::int64_t line = begin; line < end; ++line) {
      const Division place = divide(line, by_height);
      const std::int64_t row =
          place.quotient * source.shape[1] + first_tap(down, static_cast<int>(place.remainder));
      std::uint8_t* to = target.data<std::uint8_t>() + line * pitch;
      if (row == previous) {
        std::memcpy(to, to - pitch, pitch);
      } else {
        picker.pick(source.data<std::uint8_t>() + row * source_pitch, to);
      }
      previous = row;
    }
  });
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
